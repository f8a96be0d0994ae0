#ifndef NUMATOP_FRAME_TASK_KEY_H
#define NUMATOP_FRAME_TASK_KEY_H
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The id of a row that sums tasks which could not be told apart. */
#define NO_TASK (-1)

/* Ids are reused, so the start time is part of a task's identity. */
struct task_key {
	pid_t id;
	uint64_t start_ns;
};

static inline bool task_key_equal(struct task_key a, struct task_key b)
{
	return a.id == b.id && a.start_ns == b.start_ns;
}

/* A sum of exited processes. The command's row, which has no id either, has no start time. */
static inline bool task_key_is_coalesced(struct task_key key)
{
	return key.id == NO_TASK && key.start_ns;
}

/* For hash tables. Ids take 23 bits with -1, which leaves 41 for the start: 0.3 ms steps for 18
 * years. */
static inline uint64_t task_key_number(struct task_key key)
{
	return key.start_ns >> 18 << 23 | ((uint64_t)key.id & 0x7fffff);
}
#endif
