/* The ways in which pattern.c uses a buffer. Each call does a few tens of microseconds of one. */
#ifndef NUMATOP_TEST_PATTERNS_H
#define NUMATOP_TEST_PATTERNS_H
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define LINE_WORDS 8
#define STEPS 1024
#define STREAM_WORDS 65536
#define HOT_WORDS 2048
/* Makes the compiler work the value out, and keeps it from reasoning about it. */
#define KEEP(value) __asm__ volatile("" : "+r"(value))

struct buffer {
	uint64_t *words;
	size_t count;
};

/* One thread's place in one buffer. */
struct cursor {
	uint64_t random, at;
	void **link;
};

struct pattern {
	const char *name;
	void (*run)(const struct buffer *buffer, struct cursor *cursor);
	void (*prepare)(const struct buffer *buffer);
};

static inline uint64_t next_random(uint64_t *state)
{
	return *state = *state * 6364136223846793005 + 1442695040888963407;
}

static inline uint64_t pick(uint64_t random, uint64_t count)
{
	return (random >> 32) * count >> 32;
}

static uint64_t *next_stretch(const struct buffer *buffer, struct cursor *cursor)
{
	cursor->at += STREAM_WORDS;
	if (cursor->at + STREAM_WORDS > buffer->count)
		cursor->at = 0;
	return buffer->words + cursor->at;
}

/* One cycle through all the lines, in random order. */
static void link_lines(const struct buffer *buffer)
{
	uint64_t random = 1, *words = buffer->words;

	for (size_t at = 0; at < buffer->count; at += LINE_WORDS)
		words[at] = (uintptr_t)&words[at];
	for (size_t line = buffer->count / LINE_WORDS - 1; line; line--) {
		uint64_t *other = &words[pick(next_random(&random), line) * LINE_WORDS],
			 link = *other;

		*other = words[line * LINE_WORDS];
		words[line * LINE_WORDS] = link;
	}
}

static void **first_link(const struct buffer *buffer, struct cursor *cursor)
{
	return cursor->link
		       ?: (void **)&buffer->words[pick(next_random(&cursor->random),
						       buffer->count / LINE_WORDS) *
						  LINE_WORDS];
}

static void run_chase(const struct buffer *buffer, struct cursor *cursor)
{
	void **link = first_link(buffer, cursor);

	for (int step = 0; step < STEPS; step++)
		link = *link;
	cursor->link = link;
}

static void run_sum(const struct buffer *buffer, struct cursor *cursor)
{
	const uint64_t *words = next_stretch(buffer, cursor);
	uint64_t sum = 0;

	for (int i = 0; i < STREAM_WORDS; i++) {
		sum += words[i];
		KEEP(sum);
	}
}

static void run_memcpy(const struct buffer *buffer, struct cursor *cursor)
{
	char *bytes = (char *)next_stretch(buffer, cursor);
	size_t size = 1024, half = STREAM_WORDS * sizeof(uint64_t) / 2;

	KEEP(size);
	for (size_t at = 0; at < half; at += size)
		memcpy(bytes + half + at, bytes + at, size);
}

static void run_vector(const struct buffer *buffer, struct cursor *cursor)
{
	typedef uint64_t vector __attribute__((vector_size(16)));
	const vector *vectors = (const vector *)next_stretch(buffer, cursor);
	vector sum = { 0 };

	for (size_t i = 0; i < STREAM_WORDS / 2; i++)
		sum += vectors[i];
	cursor->random += sum[0] + sum[1];
}

/* @statement uses `word`, a random one. */
#define AT_RANDOM(name, statement)                                                                 \
	static void name(const struct buffer *buffer, struct cursor *cursor)                       \
	{                                                                                          \
		uint64_t *words = buffer->words, count = buffer->count;                            \
		uint64_t random = cursor->random, sum = 0;                                         \
                                                                                                   \
		for (int step = 0; step < 4 * STEPS; step++) {                                     \
			uint64_t *word = &words[pick(next_random(&random), count)];                \
                                                                                                   \
			statement;                                                                 \
		}                                                                                  \
		cursor->random = random;                                                           \
		cursor->at += sum;                                                                 \
	}

AT_RANDOM(run_read, sum += *word)
AT_RANDOM(run_store, *(volatile uint64_t *)word = random)
AT_RANDOM(run_atomic, __atomic_fetch_add(word, 1, __ATOMIC_SEQ_CST))
AT_RANDOM(run_hash, if (*word == random) cursor->link = (void **)word)

static uint64_t *hot_words(void)
{
	static _Thread_local uint64_t *words;

	return words = words
			       ?: memset(malloc(HOT_WORDS * sizeof(*words)), 1,
					 HOT_WORDS * sizeof(*words));
}

/* Sixteen reads of a small heap block, which stays in the cache, for each cold one. */
static void run_mixed(const struct buffer *buffer, struct cursor *cursor)
{
	const volatile uint64_t *hot = hot_words();
	void **link = first_link(buffer, cursor);

	for (int step = 0; step < STEPS; step++) {
		uint64_t sum = 0, at = (uintptr_t)link;

		for (int i = 0; i < 16; i++)
			sum += hot[(at + (uint64_t)i) % HOT_WORDS];
		KEEP(sum);
		link = *link;
	}
	cursor->link = link;
}

static void run_stack(const struct buffer *buffer, struct cursor *cursor)
{
	volatile uint64_t sum = 0;

	(void)buffer;
	for (int step = 0; step < 32 * STEPS; step++)
		sum += cursor->at;
}

#ifdef __x86_64__
#include "patterns_x86.h"
#endif

static const struct pattern patterns[] = {
	{ "chase", run_chase, link_lines },
	{ "sum", run_sum, NULL },
	{ "memcpy", run_memcpy, NULL },
	{ "vector", run_vector, NULL },
	{ "read", run_read, NULL },
	{ "store", run_store, NULL },
	{ "atomic", run_atomic, NULL },
	{ "hash", run_hash, NULL },
	{ "mixed", run_mixed, link_lines },
	{ "stack", run_stack, NULL },
#ifdef __x86_64__
	{ "movsb", run_movsb, NULL },
	{ "slot", run_slot, point_at_hot_words },
	{ "hidden-slot", run_hidden_slot, point_at_hot_words },
	{ "gather", run_gather, NULL },
	{ "jit", run_jit, link_lines },
#endif
	{ NULL, NULL, NULL },
};
#endif
