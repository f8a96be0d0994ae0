/* CPU time and counter sums, with how completely and how exactly they are known. */
#ifndef NUMATOP_FRAME_USAGE_H
#define NUMATOP_FRAME_USAGE_H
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

struct usage {
	uint64_t cpu_ns;
	/* Its likely share of the time that could not be attributed on the CPUs where it ran. */
	uint64_t doubt_ns;
	uint64_t counts[COUNTERS];
	/* The part of cpu_ns that each count stands for. */
	uint64_t covered_ns[COUNTERS];
	/* The part in which the counters really ran: less than that if they were multiplexed. */
	uint64_t counting_ns;
	uint64_t samples; /* of any event, where those are all that is known */
	uint64_t moves;	  /* of its threads, from another node to here */
	uint32_t flags;
};

void usage_add(struct usage *sum, const struct usage *more);
/* Every field of @usage times @part / @whole. */
struct usage usage_share(const struct usage *usage, uint64_t part, uint64_t whole);
/* Takes @part of *@whole out of both *@rest and *@whole. The parts add up without loss. */
struct usage usage_split(struct usage *rest, uint64_t part, uint64_t *whole);
#endif
