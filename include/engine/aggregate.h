/* Adds samples to a profile. No I/O: the caller supplies mappings and page locations. */
#ifndef NUMATOP_ENGINE_AGGREGATE_H
#define NUMATOP_ENGINE_AGGREGATE_H
#include "engine/address_space.h"
#include "engine/unwind.h"
#include "frame/frame.h"
#include "frame/request.h"

struct sample {
	struct task_key process; /* PID 0 for a task that is not known */
	pid_t tid;
	int event; /* enum sampled_event, or enum counter */
	int cpu_node, memory_node;
	bool is_guest;
	uint64_t period; /* 0 counts as 1 */
	uint64_t ip;
	const uint64_t *chain; /* as the kernel wrote it */
	size_t chain_length;
	struct memory_access access;
	const uint64_t *registers;	/* of a timer's sample, or NULL */
	const struct user_stack *stack; /* or NULL; it may have only the registers */
	uint32_t object_number;		/* as in a hist_entry */
	bool is_followed;		/* its process is one whose objects are wanted */
	bool is_touch;			/* a page fault, and no access */
	bool is_first_on_page;
	bool is_for_lines; /* it adds to no share, as its event has not the sampler's filter */
};

#define PEER_LINES 256

/* A line that another chip's cache is known to have served. */
struct peer_line {
	uint64_t line;
	int credit; /* how many loads of it may yet be put down to that cache without proof */
};

/* Entries that wait to be added together, which is faster. A zeroed one is empty. */
struct backlog {
	struct hist_entry entries[MAX_WARMED];
	struct profile_latency latencies[MAX_WARMED];
	size_t entry_count, latency_count;
	/* The last sample's process, which the next one usually shares. Not if its id is 0. */
	struct task_key process;
	uint32_t process_index;
	struct peer_line peer_lines[PEER_LINES]; /* by a hash of the line */
};

struct aggregator {
	struct profile *profile;
	uint64_t interval; /* any number but 0 that differs from the last profile's */
	struct frame_request request;
	uint64_t page_bytes;
	uint32_t line_bytes; /* for the profiles that a live profiler begins */
	bool mistakes_guests, omits_latencies;
	/* A process's first mapping stands for all, which makes far fewer entries. */
	bool merges_areas;
	bool has_several_nodes;
	bool doubts_local; /* the hardware's "local" covers several nodes */
	struct unwinder unwinder;
	struct backlog *backlog; /* the profile lacks it until aggregate_backlog() */
};

/* A guest's addresses mean nothing in the process that runs it. */
static inline bool sample_may_be_guests(const struct aggregator *aggregator,
					const struct sample *sample,
					const struct address_space *space)
{
	return sample->is_guest ||
	       (sample->event >= SAMPLED_LOAD && aggregator->mistakes_guests && space->runs_guest);
}

/* The mappings in @space remember their areas. It may be empty, but not NULL. */
void aggregate(const struct aggregator *aggregator, const struct sample *sample,
	       struct address_space *space);
/* Once the profile names its sampler: says which of @needs it meets, and notes what it cannot. */
void aggregate_describe(struct frame *frame, unsigned int needs);
void aggregate_backlog(const struct aggregator *aggregator);
/* Lists every mapping of @space among the areas, sampled or not. */
void aggregate_areas(const struct aggregator *aggregator, struct task_key process,
		     struct address_space *space);
#endif
