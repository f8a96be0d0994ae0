/*
 * Two threads or processes contend for one cache line, and announce that to the modelled PMU.
 * Runs only in a lab guest. The options are in ../README.md.
 */
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "batch.h"
#include "support.h"

#define CACHE_LINE 64
#define FIRST_CPU 0
/* Well-known addresses, which tests can look for. */
#define FIRST_MAPPING 0x300000000UL
#define SECOND_MAPPING 0x400000000UL

struct options {
	bool same_counter;
	bool processes;
	long batches; /* of each worker; 0: until killed */
	long batch_size;
	int second_cpu;
};

struct worker {
	const char *name;
	void (*bump)(const struct worker *worker, bool store);
	int cpu, other_cpu;
	uint64_t *line;
	size_t counter; /* its index in the line */
	long batches, batch_size;
};

_Alignas(CACHE_LINE) uint64_t shared_counters[CACHE_LINE / sizeof(uint64_t)];

static UNSEEN void bump(const struct worker *worker, bool store)
{
	uint64_t *counter = &worker->line[worker->counter];

	if (store)
		batch_store(counter, worker->batch_size);
	else
		batch_load_modified(counter, worker->other_cpu, worker->batch_size);
}

static PROFILED void bump_first(const struct worker *worker, bool store)
{
	bump(worker, store);
}

static PROFILED void bump_second(const struct worker *worker, bool store)
{
	bump(worker, store);
}

/* Each pair is a store batch and a load batch, in random order so as not to alias with a period. */
static PROFILED void *run_worker(void *argument)
{
	const struct worker *worker = argument;
	unsigned int seed = worker->cpu;
	bool store = false;

	pin_to_cpu(worker->cpu);
	printf("%s pid=%d tid=%d line=%p offset=%zu\n", worker->name, getpid(), gettid(),
	       (void *)worker->line, worker->counter * sizeof(*worker->line));
	fflush(stdout);
	for (long done = 0; !worker->batches || done < worker->batches; done++) {
		store = done % 2 ? !store : rand_r(&seed) > RAND_MAX / 2;
		worker->bump(worker, store);
	}
	return NULL;
}

static void run_threads(struct worker *first, struct worker *second)
{
	pthread_t thread;

	/* Until it is written, this may be the zero page, with another physical address. */
	memset(shared_counters, 1, sizeof(shared_counters));
	first->line = second->line = shared_counters;
	errno = pthread_create(&thread, NULL, run_worker, second);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	run_worker(first);
	pthread_join(thread, NULL);
}

static uint64_t *map_line(int fd, uintptr_t address)
{
	void *line = mmap((void *)address, CACHE_LINE, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0);

	if (line == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map the shared memory");
	return line;
}

static void die_with(pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		exit(EXIT_FAILURE);
}

static void run_processes(struct worker *first, struct worker *second)
{
	int status, fd = memfd_create("labshare", 0);
	pid_t child, parent = getpid();

	if (fd < 0 || ftruncate(fd, getpagesize()) < 0)
		err(EXIT_FAILURE, "cannot create the shared memory");
	child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "cannot start a process");
	if (child == 0) {
		die_with(parent);
		second->line = map_line(fd, SECOND_MAPPING);
		run_worker(second);
		exit(EXIT_SUCCESS);
	}
	first->line = map_line(fd, FIRST_MAPPING);
	run_worker(first);
	if (waitpid(child, &status, 0) < 0 || status != 0)
		errx(EXIT_FAILURE, "the second process failed");
}

static _Noreturn void usage(void)
{
	errx(EXIT_USAGE, "usage: labshare false|true [-p] [-b BATCHES] [-s SIZE] [-c SECOND_CPU]");
}

static struct options parse_options(int argc, char **argv)
{
	struct options options = { .batches = 1000,
				   .batch_size = DEFAULT_BATCH_SIZE,
				   .second_cpu = 2 };
	int letter;

	while ((letter = getopt(argc, argv, "pb:s:c:")) != -1) {
		if (letter == 'p')
			options.processes = true;
		else if (letter == 'b')
			options.batches = parse_number("BATCHES", optarg, 0, INT_MAX);
		else if (letter == 's')
			options.batch_size = parse_number("SIZE", optarg, 1, MAX_BATCH_SIZE);
		else if (letter == 'c')
			options.second_cpu = parse_cpu(optarg);
		else
			usage();
	}
	if (optind != argc - 1)
		usage();
	options.same_counter = strcmp(argv[optind], "true") == 0;
	if (!options.same_counter && strcmp(argv[optind], "false") != 0)
		usage();
	return options;
}

int main(int argc, char **argv)
{
	const struct options options = parse_options(argc, argv);
	struct worker first = {
		.name = "first",
		.bump = bump_first,
		.cpu = FIRST_CPU,
		.other_cpu = options.second_cpu,
		.batches = options.batches,
		.batch_size = options.batch_size,
	};
	struct worker second = {
		.name = "second",
		.bump = bump_second,
		.cpu = options.second_cpu,
		.other_cpu = FIRST_CPU,
		.counter = options.same_counter ? 0 : 1,
		.batches = options.batches,
		.batch_size = options.batch_size,
	};

	require_modelled_pmu();
	if (options.processes)
		run_processes(&first, &second);
	else
		run_threads(&first, &second);
	return EXIT_SUCCESS;
}
