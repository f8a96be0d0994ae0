/*
 * A library to preload, which makes one allocation fail, in any thread or library.
 *
 *   SCARCE_LOG    a file that gets a line for the failure: a hash of the call stack, and the
 *                 program's own frames in it, for addr2line
 *   SCARCE_AT     the number of the allocation, from 1. Without it, the first one whose call stack
 *                 is not in the log yet, which also works where no two runs are alike
 *   SCARCE_LASTS  if not empty, every later allocation fails too
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	DEPTH = 8,
	SEEN_SLOTS = 1 << 16
};

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

struct stack {
	uint64_t hash;
	int depth;
	void *frames[DEPTH];
	bool is_in_program[DEPTH];
};

static bool is_armed, lasts;
static atomic_bool has_failed;
static atomic_long count;
static long chosen;
static pid_t owner;
static int log_fd;
static uint64_t seen[SEEN_SLOTS];

static uint64_t *slot_of(uint64_t hash)
{
	size_t at = hash % SEEN_SLOTS;

	while (seen[at] && seen[at] != hash)
		at = (at + 1) % SEEN_SLOTS;
	return &seen[at];
}

/* Of the offsets within objects, which are the same in every run. */
static struct stack current_stack(void)
{
	struct stack stack = { 1 };

	stack.depth = backtrace(stack.frames, DEPTH);
	for (int i = 0; i < stack.depth; i++) {
		struct dl_find_object object;

		if (_dl_find_object(stack.frames[i], &object))
			continue;
		stack.frames[i] = (void *)((char *)stack.frames[i] - (char *)object.dlfo_map_start);
		stack.is_in_program[i] = !*object.dlfo_link_map->l_name;
		stack.hash = (stack.hash ^ (uintptr_t)stack.frames[i]) * 0x9e3779b97f4a7c15ULL;
		stack.hash ^= stack.hash >> 32;
	}
	return stack;
}

static void log_stack(const struct stack *stack)
{
	char line[32 * (DEPTH + 1)];
	int length = sprintf(line, "%" PRIx64, stack->hash);

	for (int i = 0; i < stack->depth; i++)
		if (stack->is_in_program[i])
			length += sprintf(line + length, " %p", (char *)stack->frames[i] - 1);
	line[length++] = '\n';
	if (write(log_fd, line, (size_t)length) != length)
		abort();
}

static bool is_to_fail(void)
{
	struct stack stack;

	if (has_failed)
		return lasts;
	if (!is_armed || (chosen && ++count != chosen))
		return false;
	stack = current_stack();
	if ((!chosen && *slot_of(stack.hash)) || getpid() != owner ||
	    atomic_exchange(&has_failed, true))
		return false;
	log_stack(&stack);
	return true;
}

static void *failure(void)
{
	errno = ENOMEM;
	return NULL;
}

void *malloc(size_t size)
{
	return is_to_fail() ? failure() : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return is_to_fail() ? failure() : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return size && is_to_fail() ? failure() : __libc_realloc(ptr, size);
}

/* It runs after those of the program's own libraries, which can only abort. */
__attribute__((constructor)) static void arm(void)
{
	const char *path = getenv("SCARCE_LOG"), *number = getenv("SCARCE_AT"),
		   *lasting = getenv("SCARCE_LASTS");
	FILE *log = path ? fopen(path, "a+e") : NULL;
	char line[32 * (DEPTH + 1)];

	/* A command that numatop starts is left alone. */
	unsetenv("LD_PRELOAD");
	if (!log)
		abort();
	chosen = strtol(number ?: "", NULL, 10);
	while (!chosen && fgets(line, sizeof(line), log)) {
		uint64_t hash = strtoull(line, NULL, 16);

		*slot_of(hash) = hash;
	}
	log_fd = fileno(log);
	lasts = lasting && *lasting;
	owner = getpid();
	/* The first one loads the unwinder, which allocates. */
	current_stack();
	is_armed = true;
}
