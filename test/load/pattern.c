/*
 * pattern [OPTION...] NAME SECONDS: uses two mappings in one way, with a known split.
 *
 * They are at 0x100000000 and 0x200000000. It prints "ready", and at the end the share of its time
 * that went to the second. With 0 seconds it runs until it is killed.
 *
 * -r PERCENT   of the work goes to the second (default 50)
 * -m MIB,MIB   their sizes (default 256,256)
 * -a MIB       use only so much of each; the rest is resident and cold
 * -e           use only as much of each as makes their use per byte equal
 * -N NODE,NODE bind them there; with -u, only until they are filled
 * -f           keep moving the second from one of those nodes to the other
 * -b           keep hopping to the next CPU that its affinity allows, as a busy scheduler might
 * -H           the second is of 2 MiB hugetlb pages
 * -s           small pages
 * -t THREADS   (default 1)
 * -n NAME      the process's
 * -w           after "ready", wait for SIGUSR1
 */
#include "patterns.h"
#include <err.h>
#include <numaif.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define MIB (1UL << 20)
#define FLIP_NS 170000000
#define ADDRESS_OF(side) ((void *)((1UL + (side)) << 32))
enum {
	ROUND = 100,
	MOST_THREADS = 1024
};

struct job {
	const struct pattern *pattern;
	struct buffer buffers[2];
	unsigned long mib[2];
	int nodes[2];
	long percent, threads;
	double used_mib;
	bool equalises, flips, hops, is_hugetlb, unbinds, has_small_pages, waits;
	double end;
	_Atomic uint64_t spent_ns[2], seeds;
};

static uint64_t now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void prepare(struct job *job, int side)
{
	struct buffer *buffer = &job->buffers[side];
	size_t bytes = job->mib[side] * MIB;
	long share = side ? job->percent : 100 - job->percent;
	unsigned long mask = job->nodes[side] < 0 ? 0 : 1UL << job->nodes[side];

	buffer->words = mmap(ADDRESS_OF(side), bytes, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE |
				     (side && job->is_hugetlb ? MAP_HUGETLB : 0),
			     -1, 0);
	if (buffer->words == MAP_FAILED)
		err(1, "mmap");
	madvise(buffer->words, bytes, job->has_small_pages ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
	if (mask && mbind(buffer->words, bytes, MPOL_BIND, &mask, 8 * sizeof(mask), 0))
		err(1, "mbind");
	for (size_t at = 0; at < bytes; at += 4096)
		buffer->words[at / sizeof(uint64_t)] = 0;
	buffer->count =
		(job->equalises && share ? bytes / 100 * (size_t)share / 65536 * 65536 : bytes) /
		sizeof(uint64_t);
	if (job->used_mib > 0)
		buffer->count = (size_t)(job->used_mib * MIB) / sizeof(uint64_t);
	if (job->pattern->prepare)
		job->pattern->prepare(buffer);
	if (job->unbinds)
		mbind(buffer->words, bytes, MPOL_DEFAULT, NULL, 0, 0);
}

static void hop(void)
{
	cpu_set_t allowed, next, now;
	int cpu = sched_getcpu();

	sched_getaffinity(0, sizeof(allowed), &allowed);
	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed));
	CPU_ZERO(&next);
	CPU_SET(cpu, &next);
	sched_setaffinity(0, sizeof(next), &next);
	/* Unless somebody has pinned it meanwhile. */
	if (!sched_getaffinity(0, sizeof(now), &now) && CPU_EQUAL(&now, &next))
		sched_setaffinity(0, sizeof(allowed), &allowed);
}

/* In shuffled rounds, so that the split is exact and yet does not fall into step with a timer. */
static void *work(void *argument)
{
	struct job *job = argument;
	struct cursor cursors[2] = { { .random = 1 + job->seeds++ },
				     { .random = 1 + job->seeds++ } };
	uint64_t shuffle = job->seeds++ + 1, before_ns = now_ns(CLOCK_MONOTONIC), hopped_ns = 0;

	while ((double)before_ns < job->end) {
		uint64_t for_second = (uint64_t)job->percent;
		unsigned long mask = job->flips ? 1UL << job->nodes[before_ns / FLIP_NS % 2] : 0;

		if (mask)
			mbind(job->buffers[1].words, job->mib[1] * MIB, MPOL_BIND, &mask,
			      8 * sizeof(mask), MPOL_MF_MOVE);
		for (uint64_t left = ROUND; left; left--) {
			int side = pick(next_random(&shuffle), left) < for_second;
			uint64_t after_ns;

			if (job->hops && before_ns - hopped_ns > FLIP_NS) {
				hop();
				hopped_ns = before_ns;
			}
			job->pattern->run(&job->buffers[side], &cursors[side]);
			for_second -= (uint64_t)side;
			after_ns = now_ns(CLOCK_MONOTONIC);
			job->spent_ns[side] += after_ns - before_ns;
			before_ns = after_ns;
		}
	}
	return NULL;
}

static void parse(struct job *job, int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "r:m:a:befHN:ust:n:w")) != -1;) {
		if (option == 'r')
			job->percent = strtol(optarg, NULL, 10);
		else if (option == 't')
			job->threads = strtol(optarg, NULL, 10);
		else if (option == 'a')
			job->used_mib = strtod(optarg, NULL);
		else if (option == 'n')
			prctl(PR_SET_NAME, optarg);
		else if (option == '?' ||
			 (option == 'm' &&
			  sscanf(optarg, "%lu,%lu", &job->mib[0], &job->mib[1]) != 2) ||
			 (option == 'N' &&
			  sscanf(optarg, "%d,%d", &job->nodes[0], &job->nodes[1]) != 2))
			errx(2, "bad option");
		job->equalises |= option == 'e';
		job->flips |= option == 'f';
		job->hops |= option == 'b';
		job->is_hugetlb |= option == 'H';
		job->unbinds |= option == 'u';
		job->has_small_pages |= option == 's';
		job->waits |= option == 'w';
	}
	for (const struct pattern *pattern = patterns; pattern->name && optind + 2 == argc;
	     pattern++)
		if (!strcmp(pattern->name, argv[optind]))
			job->pattern = pattern;
	if (!job->pattern || job->threads < 1 || job->threads > MOST_THREADS)
		errx(2, "usage: pattern [OPTION...] NAME SECONDS");
}

int main(int argc, char **argv)
{
	struct job job = { .mib = { 256, 256 }, .nodes = { -1, -1 }, .percent = 50, .threads = 1 };
	pthread_t threads[MOST_THREADS] = { 0 };
	sigset_t go;
	double seconds;

	parse(&job, argc, argv);
	prepare(&job, 0);
	prepare(&job, 1);
	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	puts("ready");
	fflush(stdout);
	if (job.waits)
		sigwaitinfo(&go, NULL);
	seconds = strtod(argv[optind + 1], NULL);
	job.end = (double)now_ns(CLOCK_MONOTONIC) + 1e9 * (seconds ?: 1e9);
	for (long i = 1; i < job.threads; i++)
		if (pthread_create(&threads[i], NULL, work, &job))
			errx(1, "cannot start a thread");
	work(&job);
	for (long i = 1; i < job.threads; i++)
		pthread_join(threads[i], NULL);
	printf("second %.1f\n",
	       100.0 * (double)job.spent_ns[1] / (double)(job.spent_ns[0] + job.spent_ns[1]));
	return 0;
}
