/*
 * bench-slowdown compute|chase PAIRS COMMAND...: how much longer the same work takes while COMMAND,
 * a numatop, is running. Prints the median of the pairs and its 95%
 * interval, and the command's own CPU use.
 */
#include "../load/patterns.h"
#include "base/clock.h"
#include "base/util.h"
#include <err.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough for the timers to settle at their rates. */
#define SETTLING_NS (600 * NS_PER_MS)
#define MEASURED_NS (200 * NS_PER_MS)
#define BUFFER_BYTES (256 * MIB)
enum {
	MOST_PAIRS = 1000
};

static void run_compute(const struct buffer *buffer, struct cursor *cursor)
{
	uint64_t random = cursor->random;

	(void)buffer;
	for (int step = 0; step < 32 * STEPS; step++) {
		next_random(&random);
		KEEP(random);
	}
	cursor->random = random;
}

/* By the wall clock, so that the interrupts count. */
static double ns_per_step(const struct pattern *work, const struct buffer *buffer,
			  uint64_t length_ns)
{
	static struct cursor cursor;
	uint64_t began_ns = monotonic_ns(), steps = 0, now_ns;

	do {
		work->run(buffer, &cursor);
		steps++;
	} while ((now_ns = monotonic_ns()) < began_ns + length_ns);
	return (double)(now_ns - began_ns) / (double)steps;
}

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static uint64_t cpu_ns_of(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : clock_ns(clock);
}

static double measure_pair(const struct pattern *work, const struct buffer *buffer, char **command,
			   uint64_t *own_ns)
{
	double before = ns_per_step(work, buffer, MEASURED_NS / 2), with, after;
	uint64_t cpu_ns;
	pid_t pid;

	run_on(0);
	if (posix_spawnp(&pid, command[0], NULL, NULL, command, environ))
		errx(1, "cannot run %s", command[0]);
	run_on(1);
	ns_per_step(work, buffer, SETTLING_NS);
	cpu_ns = cpu_ns_of(pid);
	with = ns_per_step(work, buffer, MEASURED_NS);
	*own_ns += cpu_ns_of(pid) - cpu_ns;
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	ns_per_step(work, buffer, MEASURED_NS / 4);
	after = ns_per_step(work, buffer, MEASURED_NS / 2);
	return 100 * (2 * with / (before + after) - 1);
}

static int compare_doubles(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

int main(int argc, char **argv)
{
	struct buffer buffer = { aligned_alloc(2 * MIB, BUFFER_BYTES),
				 BUFFER_BYTES / sizeof(uint64_t) };
	long pairs = argc > 3 ? strtol(argv[2], NULL, 10) : 0, reach = lround(sqrt((double)pairs));
	struct pattern work = patterns[0];
	double slowdowns[MOST_PAIRS];
	uint64_t own_ns = 0;

	if (pairs < 9 || pairs > MOST_PAIRS || !buffer.words)
		errx(2, "usage: bench-slowdown compute|chase PAIRS COMMAND...");
	madvise(buffer.words, BUFFER_BYTES, MADV_HUGEPAGE);
	work.prepare(&buffer);
	if (!strcmp(argv[1], "compute"))
		work.run = run_compute;
	run_on(1);
	for (long i = 0; i < pairs; i++)
		slowdowns[i] = measure_pair(&work, &buffer, argv + 3, &own_ns);
	qsort(slowdowns, (size_t)pairs, sizeof(*slowdowns), compare_doubles);
	printf("%.2f%% slower (%.2f to %.2f); own CPU %.2f%% of a core\n", slowdowns[pairs / 2],
	       slowdowns[pairs / 2 - reach], slowdowns[pairs / 2 + reach],
	       100.0 * (double)own_ns / (double)(MEASURED_NS * (uint64_t)pairs));
	free(buffer.words);
	return 0;
}
