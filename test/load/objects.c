/*
 * objects MODE: makes objects in every way that there is, and spends a known time in each.
 * The sizes and the names of the functions are what the tests expect.
 */
#include "chase.h"
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define TURN_S 0.1
#define NODES 100000
/* PR_SET_VMA and its PR_SET_VMA_ANON_NAME, which older headers lack. */
#define SET_VMA 0x53564d41

static void *global_table[4 * MIB / sizeof(void *)];
static void *volatile kept;

#define MAKER(name, expression)                                                                    \
	static NAMED void *name(void)                                                              \
	{                                                                                          \
		void *block = expression;                                                          \
                                                                                                   \
		kept = block;                                                                      \
		return block;                                                                      \
	}

static inline __attribute__((always_inline)) void *call_memalign(size_t bytes)
{
	void *block = NULL;

	return posix_memalign(&block, 2 * MIB, bytes) ? NULL : block;
}

#define MAP(bytes, flags) mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | (flags), -1, 0)
MAKER(make_plain, malloc(16 * MIB))
MAKER(make_cleared, calloc(8, MIB))
MAKER(make_grown, realloc(kept, 4 * MIB))
MAKER(make_aligned, call_memalign(32 * MIB))
MAKER(make_mapping, MAP(2 * MIB, MAP_PRIVATE))
MAKER(make_segment, MAP(8 * MIB, MAP_SHARED))
MAKER(make_break, sbrk(MIB))
MAKER(make_successor, malloc(16 * MIB))

static NAMED void *fill(void *block, size_t bytes)
{
	if (!block || block == MAP_FAILED)
		errx(1, "out of memory");
	link_block(block, bytes);
	return block;
}

static NAMED void *fill_other(void *block, size_t bytes)
{
	link_block(block, bytes);
	return block;
}

static NAMED void walk(void *block, double seconds)
{
	chase_for(block, seconds);
}

static void every_kind(void)
{
	walk(fill(make_plain(), 16 * MIB), TURN_S);
	walk(fill(make_cleared(), 8 * MIB), TURN_S);
	kept = malloc(100);
	walk(fill(make_grown(), 4 * MIB), TURN_S);
	walk(fill(make_aligned(), 32 * MIB), TURN_S);
	walk(fill(make_mapping(), 2 * MIB), TURN_S);
	walk(fill(make_segment(), 8 * MIB), TURN_S);
	walk(fill(make_break(), MIB), TURN_S);
	walk(fill_other(global_table, sizeof(global_table)), TURN_S);
}

/* The second gets the memory of the first, and three times its time. */
static void reuse(void)
{
	uintptr_t first;
	void *block;

	/* From here on, the C library keeps such blocks in its heap. */
	free(make_plain());
	block = fill(make_plain(), 16 * MIB);
	first = (uintptr_t)block;
	walk(block, 2 * TURN_S);
	free(block);
	block = make_successor();
	puts((uintptr_t)block == first ? "same" : "other");
	walk(block = fill(block, 16 * MIB), 6 * TURN_S);
	free(block);
}

static void *run_thread(void *unused)
{
	walk(fill_other(make_cleared(), 8 * MIB), 2 * TURN_S);
	return unused;
}

/* The child uses what the parent made, and a thread of the child makes its own. */
static void family(void)
{
	void *block = fill(make_plain(), 16 * MIB);
	pthread_t thread;

	if (fork()) {
		wait(NULL);
		return;
	}
	prctl(PR_SET_NAME, "child");
	pthread_create(&thread, NULL, run_thread, NULL);
	walk(block, 2 * TURN_S);
	pthread_join(thread, NULL);
}

static void named(void)
{
	void *block = make_mapping();

	puts(prctl(SET_VMA, 0, block, 2 * MIB, "arena") ? "unsupported" : "named");
	walk(fill(block, 2 * MIB), 3 * TURN_S);
}

static void huge(void)
{
	void *block = make_aligned();

	madvise(block, 32 * MIB, MADV_HUGEPAGE);
	walk(fill_other(block, 32 * MIB), 3 * TURN_S);
}

/* It waits for a byte before it touches the second. */
static void late(void)
{
	void *first = fill(make_plain(), 16 * MIB), *second = make_aligned();

	puts("ready");
	fflush(stdout);
	getchar();
	fill_other(second, 32 * MIB);
	walk(first, 3 * TURN_S);
	walk(second, 3 * TURN_S);
}

/* Far more large blocks than a tracker can hold. */
static void flood(void)
{
	for (int i = 0; i < 140000; i++)
		kept = malloc(33000);
}

static NAMED void **make_scratch(void)
{
	return kept = malloc(48);
}

static NAMED void **make_link(void)
{
	return kept = malloc(40);
}

/* After a loop that only allocates and frees, a list takes the same memory. */
static void change_of_habit(void)
{
	static void **nodes[NODES];

	for (int round = 0; round <= 40; round++) {
		for (int i = 0; i < NODES; i++) {
			free(nodes[i]);
			nodes[i] = round < 40 ? make_scratch() : make_link();
		}
	}
	for (int i = 0; i < NODES; i++)
		*nodes[i] = nodes[(i + CHASE_STRIDE) % NODES];
	walk(nodes[0], 5 * TURN_S);
}

static NAMED void *preallocate_table(void)
{
	return kept = malloc(16 * MIB);
}

static NAMED void borrow(void)
{
	void *block = fill(preallocate_table(), 16 * MIB);

	walk(block, TURN_S);
	free(block);
	STAY_ON_STACK;
}

/* Bursts of blocks that overflow the ring come before and after the two that count. */
static void bursts(void)
{
	static void *blocks[NODES];
	void *first = fill(make_plain(), 16 * MIB), *second;

	for (int i = 0; i < NODES; i++)
		free(kept = malloc(40000));
	second = fill(make_cleared(), 8 * MIB);
	for (int i = 0; i < NODES / 2; i++) {
		blocks[i] = malloc(33000);
		if (i % 5000 == 0)
			usleep(60000);
	}
	for (int i = 0; i < NODES / 2; i++)
		free(blocks[i]);
	walk(first, 2 * TURN_S);
	walk(second, 2 * TURN_S);
	borrow();
	borrow();
}

static void *use_own_stack(void *unused)
{
	void *words[2 * MIB / sizeof(void *)];

	walk(fill(words, sizeof(words)), 2 * TURN_S);
	return unused;
}

static void deep_stack(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 4 * MIB);
	pthread_create(&thread, &attributes, use_own_stack, NULL);
	pthread_join(thread, NULL);
}

/* As some libraries of coroutines end their stacks. */
static NAMED void allocate_above_garbage(void)
{
	void *volatile *return_address = (void **)__builtin_frame_address(0) + 1;
	void *real = *return_address;

	*return_address = (void *)0xdeaddeaddeadUL;
	kept = malloc(100);
	*return_address = real;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = { { "kinds", every_kind },
		      { "reuse", reuse },
		      { "family", family },
		      { "named", named },
		      { "huge", huge },
		      { "late", late },
		      { "flood", flood },
		      { "habit", change_of_habit },
		      { "bursts", bursts },
		      { "stack", deep_stack },
		      { "garbage", allocate_above_garbage } };

	for (size_t i = 0; argc == 2 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			modes[i].run();
			return 0;
		}
	}
	errx(2, "no such mode");
}
