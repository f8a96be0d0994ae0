/* Adds records, in their order, to one frame after another. */
#ifndef NUMATOP_PERFDATA_FRAMES_H
#define NUMATOP_PERFDATA_FRAMES_H
#include "engine/aggregate.h"
#include "reader.h"
#include "task_table.h"

/* Zero it, and set the reader. */
struct frame_builder {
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
int builder_begin(struct frame_builder *builder);
/* These are queued_fn. The second learns of tasks and mappings, but counts nothing. */
void builder_add(void *context, const struct queued *item);
void builder_pass(void *context, const struct queued *item);
/* Completes the frame, but for its times, and hands it over. Returns 0 or -errno. */
int builder_end(struct frame_builder *builder, struct frame **frame, struct error *err);
void builder_free(struct frame_builder *builder);

/* The losses that no frame has reported yet. */
uint64_t builder_new_losses(const struct frame_builder *builder);
#endif
