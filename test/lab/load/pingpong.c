/* pingpong CPU: two threads on that CPU yield to each other until killed: a switch storm. */
#include <pthread.h>
#include <sched.h>

#include "support.h"

static void *yield_for_ever(void *unused)
{
	while (sched_yield() == 0)
		;
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t partner;

	if (argc != 2)
		errx(EXIT_USAGE, "usage: pingpong CPU");
	pin_to_cpu(parse_cpu(argv[1]));
	errno = pthread_create(&partner, NULL, yield_for_ever, NULL);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	yield_for_ever(NULL);
	return EXIT_FAILURE;
}
