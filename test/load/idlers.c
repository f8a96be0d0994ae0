/* idlers COUNT: forks so many processes that sleep, and prints "ready". They die with it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	pid_t parent = getpid();

	for (long i = 0; i < count; i++) {
		pid_t child = fork();

		if (child < 0) {
			perror("idlers: fork");
			return 2;
		}
		if (!child) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			if (getppid() == parent)
				pause();
			_exit(0);
		}
	}
	puts("ready");
	fflush(stdout);
	pause();
	return 0;
}
