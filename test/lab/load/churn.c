/* Forks short-lived children on one CPU at a steady rate, until killed. */
#include <stdint.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

#define NS_PER_SECOND 1000000000L
#define CHILD_LIFE_NS 1000000L

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void sleep_until(int64_t ns)
{
	const struct timespec until = { ns / NS_PER_SECOND, ns % NS_PER_SECOND };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* Waits for the child, so that a rate the guest cannot reach does not pile up processes. */
static void run_child(void)
{
	pid_t child = fork();

	if (child < 0)
		err(EXIT_FAILURE, "cannot fork");
	if (child == 0) {
		const int64_t end = now_ns() + CHILD_LIFE_NS;

		while (now_ns() < end)
			continue;
		_exit(EXIT_SUCCESS);
	}
	waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
	int64_t interval;

	if (argc != 3)
		errx(EXIT_USAGE, "usage: churn CPU PER_SECOND");
	interval = NS_PER_SECOND / parse_number("PER_SECOND", argv[2], 1, NS_PER_SECOND);
	pin_to_cpu(parse_cpu(argv[1]));
	for (int64_t next = now_ns();; next += interval) {
		sleep_until(next);
		run_child();
	}
}
