/*
 * ticker NAME [THREAD_NAME...]
 *
 * Takes NAME, starts a thread for each further name, and prints "ready". All wake 100 times a
 * second, so they run in every interval at next to no cost. SIGUSR1 makes its name "renamed".
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#define TICK_US 10000

static void *tick(void *unused)
{
	for (;;)
		usleep(TICK_US);
	return unused;
}

int main(int argc, char **argv)
{
	sigset_t rename;

	if (argc < 2) {
		fputs("usage: ticker NAME [THREAD_NAME...]\n", stderr);
		return 2;
	}
	sigemptyset(&rename);
	sigaddset(&rename, SIGUSR1);
	sigprocmask(SIG_BLOCK, &rename, NULL);
	for (int i = 2; i < argc; i++) {
		pthread_t thread;

		/* A thread starts with its creator's name. */
		prctl(PR_SET_NAME, argv[i]);
		if (pthread_create(&thread, NULL, tick, NULL))
			return 2;
	}
	prctl(PR_SET_NAME, argv[1]);
	puts("ready");
	fflush(stdout);
	for (;;)
		if (sigtimedwait(&rename, NULL, &(struct timespec){ 0, TICK_US * 1000L }) > 0)
			prctl(PR_SET_NAME, "renamed");
}
