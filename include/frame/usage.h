/* CPU time and counter sums, with how completely and how exactly they are known. */
#ifndef NUMATOP_FRAME_USAGE_H
#define NUMATOP_FRAME_USAGE_H
#include "frame/field.h"

#include <stdint.h>

/* In the order in which they get hardware counters when not all fit. */
enum counter {
	COUNTER_RMA,
	COUNTER_LMA,
	COUNTER_INSTRUCTIONS,
	COUNTER_CYCLES,
	COUNTERS
};

#define COUNTER_BIT(counter) (1U << (counter))

/* The share of a task's CPU time that a count must cover. With less, it would be too low. */
#define ENOUGH_FOR_A_COUNT 0.95

enum usage_flag {
	USAGE_SAMPLED_TIME = 1 << 0,   /* from timer samples, not from context switches */
	USAGE_SAMPLED_COUNTS = 1 << 1, /* shared out by samples, or scaled up */
	USAGE_GUESSED_NODE = 1 << 2,   /* the sum is right, but its split by node is an estimate */
	USAGE_FROM_PROC = 1 << 3,      /* time that /proc told us of */
};

/* clang-format off */
#define USAGE_FIELDS(FIELD) \
	FIELD(1, uint64_t, cpu_ns, SUM) \
	/* Its likely share of the time that could not be attributed on the CPUs where it ran. */ \
	FIELD(2, uint64_t, doubt_ns, SUM) \
	/* The part in which the counters really ran: less than covered_ns if they took turns. */ \
	FIELD(11, uint64_t, counting_ns, SUM) \
	FIELD(13, uint64_t, samples, SUM) /* of any event, where those are all that is known */ \
	FIELD(14, uint64_t, moves, SUM) /* of its threads, from another node to here */ \
	FIELD(12, uint32_t, flags, OR)
/* clang-format on */

struct usage {
	USAGE_FIELDS(FIELD_DECLARE)
	uint64_t counts[COUNTERS];
	uint64_t covered_ns[COUNTERS]; /* the part of cpu_ns that each count stands for */
};

void usage_add(struct usage *sum, const struct usage *more);
/* The times and counts of @usage, times @part / @whole. */
struct usage usage_share(const struct usage *usage, uint64_t part, uint64_t whole);
/* Takes @part of *@whole out of both *@rest and *@whole. The parts add up without loss. */
struct usage usage_split(struct usage *rest, uint64_t part, uint64_t *whole);
#endif
