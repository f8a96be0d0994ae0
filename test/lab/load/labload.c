/*
 * Makes an exact number of loads from node 0 and from a second node, and announces them to the
 * modelled PMU. Runs only in a lab guest. The options are in ../README.md.
 */
#include <fcntl.h>
#include <limits.h>
#include <numaif.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "batch.h"
#include "support.h"

#define BUFFER_SIZE (4L << 20)
#define BUFFER_SPACING 0x100000000UL
#define CACHE_LINE 64
#define MAX_NODE 31
#define ANY_CPU (-1)

enum side {
	NODE0,
	NODE1,
	SIDE_COUNT
};

struct options {
	int cpu;
	long batches; /* 0: until killed */
	long batch_size;
	long node1_percent;
	int node1;
	long threads; /* 0: the main thread does the work */
	const char *name;
	const char *start_fifo;
	bool jit;
	bool loses_main_thread;
};

typedef void (*load_fn)(const char *address, long count);

struct workload {
	load_fn load[SIDE_COUNT];
	const char *buffer[SIDE_COUNT];
	long batch_size;
	long batches_left[SIDE_COUNT];
	long batches_done[SIDE_COUNT];
	long turn_batches; /* how many the next call of run_batches() makes */
};

/* The names hold for a CPU of node 0. */
static PROFILED void load_local(const char *address, long count)
{
	batch_load(address, count);
}

static PROFILED void load_remote(const char *address, long count)
{
	batch_load(address, count);
}

/* It refers to nothing outside itself, so a copy runs anywhere. The linker marks its bounds. */
static PROFILED __attribute__((used, section("jit_template"))) void load_jitted(const char *address,
										long count)
{
	batch_load(address, count);
}
extern const char __start_jit_template[], __stop_jit_template[];

static void write_perf_map(const void *code, size_t size)
{
	char path[PATH_MAX];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map || fprintf(map, "%lx %zx jitted loop\n", (unsigned long)code, size) < 0 ||
	    fclose(map) != 0)
		err(EXIT_FAILURE, "cannot write %s", path);
}

/* Does what a JIT compiler does, as far as a profiler can tell. */
static load_fn jit_compile(void)
{
	size_t size = (uintptr_t)__stop_jit_template - (uintptr_t)__start_jit_template;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map memory for code");
	memcpy(code, __start_jit_template, size);
	__builtin___clear_cache(code, code + size);
	write_perf_map(code, size);
	return (load_fn)code;
}

/* Draws without replacement: exact totals, and no pattern to alias with a sampling period. */
static PROFILED void *run_batches(void *argument)
{
	struct workload *work = argument;

	for (long i = 0; i < work->turn_batches; i++) {
		long left = work->batches_left[NODE0] + work->batches_left[NODE1];
		enum side side = random() % left < work->batches_left[NODE1] ? NODE1 : NODE0;
		long line = random() % (BUFFER_SIZE / CACHE_LINE);

		work->load[side](work->buffer[side] + line * CACHE_LINE, work->batch_size);
		work->batches_left[side]--;
		work->batches_done[side]++;
	}
	return NULL;
}

static void run_turn_in_thread(struct workload *work)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run_batches, work);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	pthread_join(thread, NULL);
}

static UNSEEN void run_round(struct workload *work, const struct options *options, long batches)
{
	work->batches_left[NODE1] = batches * options->node1_percent / 100;
	work->batches_left[NODE0] = batches - work->batches_left[NODE1];
	if (!options->threads) {
		work->turn_batches = batches;
		run_batches(work);
	}
	for (long threads_left = options->threads; threads_left > 0; threads_left--) {
		work->turn_batches = batches / threads_left;
		batches -= work->turn_batches;
		run_turn_in_thread(work);
	}
}

/* The signals are polled: a tick inside a handler could take one batch twice. */
static UNSEEN void run_until_killed(struct workload *work, const struct options *options)
{
	const long round_batches = options->node1_percent % 5 ? 100 : 20;
	const struct timespec no_wait = { 0 };
	sigset_t stop_signals;

	sigemptyset(&stop_signals);
	sigaddset(&stop_signals, SIGINT);
	sigaddset(&stop_signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop_signals, NULL);
	while (sigtimedwait(&stop_signals, NULL, &no_wait) < 0)
		run_round(work, options, round_batches);
}

/* Each side has its own well-known address, which tests can look for. */
static const char *map_buffer(enum side side, int node)
{
	unsigned long node_mask = 1UL << node;
	char *buffer = mmap((void *)(BUFFER_SPACING * (side + 1)), BUFFER_SIZE,
			    PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (buffer == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map a buffer");
	if (mbind(buffer, BUFFER_SIZE, MPOL_BIND, &node_mask, sizeof(node_mask) * CHAR_BIT, 0) < 0)
		err(EXIT_FAILURE, "cannot take memory from node %d", node);
	memset(buffer, 1, BUFFER_SIZE);
	return buffer;
}

static void wait_for_fifo(const char *path)
{
	int fd = open(path, O_RDONLY);
	char line[PIPE_BUF];

	if (fd < 0 || read(fd, line, sizeof(line)) < 0)
		err(EXIT_FAILURE, "cannot read %s", path);
	close(fd);
}

static _Noreturn void usage(void)
{
	errx(EXIT_USAGE, "usage: labload [-c CPU] [-b BATCHES] [-s SIZE] [-r NODE1_PERCENT] "
			 "[-N NODE] [-t THREADS] [-n NAME] [-w FIFO] [-j] [-x]");
}

static struct options parse_options(int argc, char **argv)
{
	struct options options = {
		.cpu = ANY_CPU, .batches = 1000, .batch_size = DEFAULT_BATCH_SIZE, .node1 = 1
	};
	int letter;

	while ((letter = getopt(argc, argv, "c:b:s:r:N:t:n:w:jx")) != -1) {
		if (letter == 'c')
			options.cpu = parse_cpu(optarg);
		else if (letter == 'b')
			options.batches = parse_number("BATCHES", optarg, 0, INT_MAX);
		else if (letter == 's')
			options.batch_size = parse_number("SIZE", optarg, 1, MAX_BATCH_SIZE);
		else if (letter == 'r')
			options.node1_percent = parse_number("NODE1_PERCENT", optarg, 0, 100);
		else if (letter == 'N')
			options.node1 = (int)parse_number("NODE", optarg, 0, MAX_NODE);
		else if (letter == 't')
			options.threads = parse_number("THREADS", optarg, 1, INT_MAX);
		else if (letter == 'n')
			options.name = optarg;
		else if (letter == 'w')
			options.start_fifo = optarg;
		else if (letter == 'j')
			options.jit = true;
		else if (letter == 'x')
			options.loses_main_thread = true;
		else
			usage();
	}
	if (optind != argc)
		usage();
	return options;
}

static UNSEEN void run(const struct options *options)
{
	struct workload work = { .load = { [NODE0] = load_local, [NODE1] = load_remote },
				 .batch_size = options->batch_size };

	/* An unused side gets no buffer, as its node may have no memory. */
	if (options->node1_percent < 100)
		work.buffer[NODE0] = map_buffer(NODE0, 0);
	if (options->node1_percent > 0)
		work.buffer[NODE1] = map_buffer(NODE1, options->node1);
	if (options->jit)
		work.load[NODE0] = work.load[NODE1] = jit_compile();
	if (options->start_fifo)
		wait_for_fifo(options->start_fifo);

	if (options->batches)
		run_round(&work, options, options->batches);
	else
		run_until_killed(&work, options);
	printf("node0=%ld node1=%ld\n", work.batches_done[NODE0] * work.batch_size,
	       work.batches_done[NODE1] * work.batch_size);
}

static void *run_as_heir(void *options)
{
	run(options);
	exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	static struct options options;
	pthread_t heir;

	options = parse_options(argc, argv);
	if (options.name)
		prctl(PR_SET_NAME, options.name);
	require_modelled_pmu();
	if (options.cpu != ANY_CPU)
		pin_to_cpu(options.cpu);
	if (options.loses_main_thread) {
		errno = pthread_create(&heir, NULL, run_as_heir, &options);
		if (errno)
			err(EXIT_FAILURE, "cannot start a thread");
		/* Not pthread_exit(), which needs libgcc_s. */
		syscall(SYS_exit, 0);
	}
	run(&options);
	return EXIT_SUCCESS;
}
