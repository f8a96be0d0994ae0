/*
 * bench-slowdown compute|chase|triad|fork|pipe PAIRS COMMAND...: how much longer the same work
 * takes while the perf events of COMMAND, a numatop, are on. They are switched on and off from
 * here, because only short pairs cancel a virtual machine's drift. Prints the median and its 95%
 * interval; and the ratio of the sums, which is noisier but includes costs that hit few pairs.
 */
#include "../load/patterns.h"
#include "base/clock.h"
#include "base/sysroot.h"
#include "base/util.h"
#include "perf/event.h"
#include <err.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough for the timers to settle at their rates. */
#define SETTLING_NS (600 * NS_PER_MS)
#define MEASURED_NS (20 * NS_PER_MS)
#define OWN_CPU_NS (5 * NS_PER_S)
#define BUFFER_BYTES (256 * MIB)
#define TRIAD_LENGTH (8UL << 20)
#define TRIAD_SLICE 16384
enum {
	MAX_PAIRS = 10000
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

/* A step is a slice of three arrays of 64 MiB, so that a turn has many. */
static void run_triad(const struct buffer *buffer, struct cursor *cursor)
{
	size_t start = cursor->at;
	double *a = (double *)buffer->words, *b = a + TRIAD_LENGTH, *c = b + TRIAD_LENGTH;

	for (size_t i = start; i < start + TRIAD_SLICE; i++)
		a[i] = b[i] + 3 * c[i];
	cursor->at = (start + TRIAD_SLICE) % TRIAD_LENGTH;
}

/* Unwritten, the arrays would all be the zero page. */
static struct pattern triad_over(const struct buffer *buffer)
{
	for (size_t i = 0; i < 3 * TRIAD_LENGTH; i++)
		((double *)buffer->words)[i] = 1;
	return (struct pattern){ "triad", run_triad };
}

static void run_fork(const struct buffer *buffer, struct cursor *cursor)
{
	pid_t child = fork();

	(void)buffer, (void)cursor;
	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
}

/* perf bench sched pipe, if that is the work. It writes once for each round trip. */
static pid_t pipe_pid;

static uint64_t round_trips(void)
{
	char path[64], text[512] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/io", pipe_pid);
	file = fopen(path, "r");
	if (!file || !fread(text, 1, sizeof(text) - 1, file) || fclose(file) ||
	    !strstr(text, "syscw:"))
		errx(1, "cannot read %s", path);
	return strtoull(strstr(text, "syscw:") + strlen("syscw:"), NULL, 10);
}

static double ns_per_round_trip(uint64_t length_ns)
{
	uint64_t before = round_trips(), began_ns = monotonic_ns(), trips;

	usleep((useconds_t)(length_ns / NS_PER_US));
	trips = round_trips() - before;
	return (double)(monotonic_ns() - began_ns) / (double)MAX(trips, 1);
}

/* By the wall clock, so that the interrupts count. */
static double ns_per_step(const struct pattern *work, const struct buffer *buffer,
			  uint64_t length_ns)
{
	static struct cursor cursor;
	uint64_t began_ns = monotonic_ns(), steps = 0, now_ns;

	if (pipe_pid)
		return ns_per_round_trip(length_ns);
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

static void borrow_events(struct ids *events, pid_t pid)
{
	int pidfd = pidfd_open(pid, 0);
	struct ids all = { 0 };
	struct sysroot root;
	struct error error;
	uint64_t id;

	if (sysroot_open(&root, NULL, &error) < 0 ||
	    sysroot_list_ids(&root, &all, "", "proc/%d/fd", pid) < 0)
		errx(1, "cannot list the command's descriptors");
	array_for_each(theirs, &all) {
		int fd = pidfd_getfd(pidfd, *theirs, 0);

		if (event_id(fd, &id) < 0)
			close(fd);
		else
			array_append(events, fd);
	}
	if (!events->count)
		errx(1, "the command has no perf events");
	array_free(&all);
}

static double measure(const struct pattern *work, const struct buffer *buffer,
		      const struct ids *events, bool are_on)
{
	array_for_each(fd, events)
		(are_on ? event_enable : event_disable)(*fd);
	return ns_per_step(work, buffer, MEASURED_NS);
}

static pid_t start_on(int cpu, char **command)
{
	pid_t pid;

	run_on(cpu);
	if (posix_spawnp(&pid, command[0], NULL, NULL, command, environ))
		errx(1, "cannot run %s", command[0]);
	return pid;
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
	double slowdowns[MAX_PAIRS], rates[2] = { 0 };
	struct ids events = { 0 };
	uint64_t own_ns;
	pid_t pid;

	if (pairs < 9 || pairs > MAX_PAIRS || !buffer.words)
		errx(2, "usage: bench-slowdown compute|chase|triad|fork|pipe PAIRS COMMAND...");
	madvise(buffer.words, BUFFER_BYTES, MADV_HUGEPAGE);
	if (!strcmp(argv[1], "chase"))
		work.prepare(&buffer);
	else if (!strcmp(argv[1], "triad"))
		work = triad_over(&buffer);
	else if (!strcmp(argv[1], "pipe"))
		pipe_pid = start_on(
			1, (char *[]){ "sh", "-c",
				       "exec perf bench sched pipe -T -l 2000000000 >/dev/null",
				       NULL });
	else
		work.run = strcmp(argv[1], "fork") ? run_compute : run_fork;
	pid = start_on(0, argv + 3);
	run_on(!pipe_pid);
	ns_per_step(&work, &buffer, SETTLING_NS);
	own_ns = cpu_ns_of(pid);
	ns_per_step(&work, &buffer, OWN_CPU_NS);
	own_ns = cpu_ns_of(pid) - own_ns;
	borrow_events(&events, pid);
	for (long i = 0; i < pairs; i++) {
		double times[2];

		times[i % 2] = measure(&work, &buffer, &events, i % 2);
		times[!(i % 2)] = measure(&work, &buffer, &events, !(i % 2));
		slowdowns[i] = 100 * (times[1] / times[0] - 1);
		rates[0] += 1 / times[0];
		rates[1] += 1 / times[1];
	}
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	if (pipe_pid)
		kill(pipe_pid, SIGKILL);
	array_free(&events);
	qsort(slowdowns, (size_t)pairs, sizeof(*slowdowns), compare_doubles);
	printf("%.2f%% slower (%.2f to %.2f), %.2f%% in sum; own CPU %.2f%% of a core\n",
	       slowdowns[pairs / 2], slowdowns[pairs / 2 - reach], slowdowns[pairs / 2 + reach],
	       100 * (rates[0] / rates[1] - 1), 100.0 * (double)own_ns / OWN_CPU_NS);
	free(buffer.words);
	return 0;
}
