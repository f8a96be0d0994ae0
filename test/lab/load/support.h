/* What the lab's workloads have in common. A function that fails prints why and exits. */
#ifndef LAB_LOAD_SUPPORT_H
#define LAB_LOAD_SUPPORT_H
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#define EXIT_USAGE 2

static inline long parse_number(const char *what, const char *text, long min, long max)
{
	char *end;
	long value;

	errno = 0;
	value = strtol(text, &end, 10);
	if (errno || end == text || *end || value < min || value > max)
		errx(EXIT_USAGE, "%s must be between %ld and %ld, not '%s'", what, min, max, text);
	return value;
}

static inline int parse_cpu(const char *text)
{
	return (int)parse_number("CPU", text, 0, CPU_SETSIZE - 1);
}

static inline void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set) < 0)
		err(EXIT_FAILURE, "cannot run on CPU %d", cpu);
}
#endif
