/* Adds records, in their order, to one frame after another. */
#ifndef NUMATOP_PERF_DATA_TALLY_H
#define NUMATOP_PERF_DATA_TALLY_H
#include "reader.h"
#include "source/aggregate.h"
#include "task_table.h"

/* Zero it, and set the reader. */
struct tally {
	struct reader *reader;
	struct frame *frame;
	struct task_table tasks;
	struct aggregator aggregator;
	struct backlog backlog;
	struct sample sample; /* reused, since zeroing one each time costs a tenth of the run */
	struct address_space no_mappings;
	const char *sampler_name; /* of the last memory sample */
	uint64_t latest_ns;	  /* of a sample */
	struct {
		uint64_t in_rings, by_perf, by_hardware, reported;
	} lost;
	bool was_throttled, has_vague_locals, saw_damage;
	int failure; /* 0, -ENOMEM, or -E2BIG with `passed` set */
	struct limit passed;
};

/* Begins a frame. Returns 0 or -ENOMEM. */
int tally_begin(struct tally *tally);
/* These are queued_fn. The second learns of tasks and mappings, but counts nothing. */
void tally_add(void *context, const struct queued *item);
void tally_pass(void *context, const struct queued *item);
/* Completes the frame, but for its times, and hands it over. Returns 0 or -errno. */
int tally_end(struct tally *tally, struct frame **frame, struct error *err);
void tally_free(struct tally *tally);

/* The losses that no frame has reported yet. */
uint64_t tally_new_losses(const struct tally *tally);
#endif
