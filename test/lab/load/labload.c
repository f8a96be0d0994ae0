/*
 * Makes an exact number of loads from node 0 and from a second node, and announces them to the
 * stand-in PMU. Runs only in a lab guest. The options are in ../README.md.
 */
#include <fcntl.h>
#include <limits.h>
#include <numaif.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support.h"

#define LOADS_PER_BATCH 1000L
#define BUFFER_SIZE (4L << 20)
#define BUFFER_SPACING 0x100000000UL
#define CACHE_LINE 64
#define MAX_NODE 31
#define ANY_CPU (-1)
#define WORKLOAD_MAGIC 0x4e554d414c414221ULL /* as in ../module/activity.c */

enum side {
	NODE0,
	NODE1,
	SIDE_COUNT
};

struct options {
	int cpu;
	long batches; /* 0: until killed */
	long node1_percent;
	int node1;
	long threads; /* 0: the main thread does the work */
	const char *name;
	const char *start_fifo;
};

struct workload {
	const char *buffer[SIDE_COUNT];
	long batches_left[SIDE_COUNT];
	long batches_done[SIDE_COUNT];
	long turn_batches; /* how many the next call of run_turn() makes */
};

/*
 * Loads from @address, puts the magic number beside the address and the count, and waits until
 * the module has zeroed the count. The wait keeps touching the page, to fault it back in if NUMA
 * balancing or a migration unmaps it. The spin hint makes QEMU go on to the next CPU.
 */
static __attribute__((noinline)) void run_batch(const char *address)
{
#if defined(__x86_64__)
	__asm__ volatile(
		"	mov %[address], %%r14\n"
		"	xor %%r13d, %%r13d\n"
		"1:	movzbl (%%r14), %%eax\n"
		"	inc %%r13\n"
		"	cmp %[loads], %%r13\n"
		"	jne 1b\n"
		"	mov %[magic], %%r15\n"
		"2:	pause\n"
		"	movzbl (%%r14), %%eax\n"
		"	test %%r13, %%r13\n"
		"	jnz 2b\n"
		"	xor %%r15d, %%r15d\n"
		:
		: [address] "r"(address), [loads] "r"(LOADS_PER_BATCH), [magic] "r"(WORKLOAD_MAGIC)
		: "rax", "r13", "r14", "r15", "cc", "memory");
#elif defined(__aarch64__)
	__asm__ volatile(
		"	mov x27, %[address]\n"
		"	mov x26, #0\n"
		"1:	ldrb w9, [x27]\n"
		"	add x26, x26, #1\n"
		"	cmp x26, %[loads]\n"
		"	b.ne 1b\n"
		"	mov x28, %[magic]\n"
		"2:	yield\n"
		"	ldrb w9, [x27]\n"
		"	cbnz x26, 2b\n"
		"	mov x28, #0\n"
		:
		: [address] "r"(address), [loads] "r"(LOADS_PER_BATCH), [magic] "r"(WORKLOAD_MAGIC)
		: "x9", "x26", "x27", "x28", "cc", "memory");
#else
#error "the lab has x86-64 and arm64 guests only"
#endif
}

/* Draws without replacement: exact totals, and no pattern to alias with a sampling period. */
static void *run_turn(void *argument)
{
	struct workload *work = argument;

	for (long i = 0; i < work->turn_batches; i++) {
		long left = work->batches_left[NODE0] + work->batches_left[NODE1];
		enum side side = random() % left < work->batches_left[NODE1] ? NODE1 : NODE0;
		long line = random() % (BUFFER_SIZE / CACHE_LINE);

		run_batch(work->buffer[side] + line * CACHE_LINE);
		work->batches_left[side]--;
		work->batches_done[side]++;
	}
	return NULL;
}

static void run_turn_in_thread(struct workload *work)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run_turn, work);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	pthread_join(thread, NULL);
}

static void run_round(struct workload *work, const struct options *options, long batches)
{
	work->batches_left[NODE1] = batches * options->node1_percent / 100;
	work->batches_left[NODE0] = batches - work->batches_left[NODE1];
	if (!options->threads) {
		work->turn_batches = batches;
		run_turn(work);
	}
	for (long threads_left = options->threads; threads_left > 0; threads_left--) {
		work->turn_batches = batches / threads_left;
		batches -= work->turn_batches;
		run_turn_in_thread(work);
	}
}

/* The signals are polled: a tick inside a handler could take one batch twice. */
static void run_until_killed(struct workload *work, const struct options *options)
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
	errx(EXIT_USAGE, "usage: labload [-c CPU] [-b BATCHES] [-r NODE1_PERCENT] [-N NODE] "
			 "[-t THREADS] [-n NAME] [-w FIFO]");
}

static struct options parse_options(int argc, char **argv)
{
	struct options options = { .cpu = ANY_CPU, .batches = 1000, .node1 = 1 };
	int letter;

	while ((letter = getopt(argc, argv, "c:b:r:N:t:n:w:")) != -1) {
		if (letter == 'c')
			options.cpu = parse_cpu(optarg);
		else if (letter == 'b')
			options.batches = parse_number("BATCHES", optarg, 0, INT_MAX);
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
		else
			usage();
	}
	if (optind != argc)
		usage();
	return options;
}

int main(int argc, char **argv)
{
	const struct options options = parse_options(argc, argv);
	struct workload work = { 0 };

	if (options.name)
		prctl(PR_SET_NAME, options.name);
	if (access("/sys/module/fakepmu", F_OK) < 0)
		errx(EXIT_FAILURE, "needs a lab guest with the stand-in PMU");
	if (options.cpu != ANY_CPU)
		pin_to_cpu(options.cpu);
	/* An unused side gets no buffer, as its node may have no memory. */
	if (options.node1_percent < 100)
		work.buffer[NODE0] = map_buffer(NODE0, 0);
	if (options.node1_percent > 0)
		work.buffer[NODE1] = map_buffer(NODE1, options.node1);
	if (options.start_fifo)
		wait_for_fifo(options.start_fifo);

	if (options.batches)
		run_round(&work, &options, options.batches);
	else
		run_until_killed(&work, &options);
	printf("node0=%ld node1=%ld\n", work.batches_done[NODE0] * LOADS_PER_BATCH,
	       work.batches_done[NODE1] * LOADS_PER_BATCH);
	return EXIT_SUCCESS;
}
