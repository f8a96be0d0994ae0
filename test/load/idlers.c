/*
 * idlers COUNT [threads]: starts so many processes, or threads, that sleep, and prints "ready".
 * They die with it.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define STACK_BYTES (128UL << 10)

static bool start_process(void)
{
	pid_t parent = getpid(), child = fork();

	if (child)
		return child > 0;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() == parent)
		pause();
	_exit(0);
}

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

static bool start_thread(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	return !(errno = pthread_create(&thread, &attributes, sleep_on, NULL));
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	for (long i = 0; i < count; i++) {
		if (!(argc > 2 ? start_thread() : start_process())) {
			perror("idlers");
			return 2;
		}
	}
	puts("ready");
	fflush(stdout);
	pause();
	return 0;
}
