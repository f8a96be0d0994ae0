/* Decodes the queued records of a file for the engine, and completes one frame after another. */
#ifndef NUMATOP_PERFDATA_FRAMES_H
#define NUMATOP_PERFDATA_FRAMES_H
#include "engine/aggregate.h"
#include "engine/intake.h"
#include "reader.h"

/* Whose the last sample was. The next is usually the same thread's, on the same CPU. */
struct sample_owner {
	pid_t pid, tid;
	int cpu;
	struct usage *usage; /* NULL once any other record has come */
	struct address_space *space;
};

/* Zero it, and set the reader. It must not move. */
struct frame_builder {
	struct reader *reader;
	struct tasks tasks;
	struct intake intake;
	struct maps_table maps;
	struct aggregator aggregator;
	struct backlog backlog;
	struct sample_owner owner;
	struct sample sample;	  /* reused, since zeroing one each time costs a tenth of the run */
	struct user_stack stack;  /* of that sample */
	const char *sampler_name; /* of the last memory sample */
	uint64_t samples;	  /* in this frame */
	uint64_t latest_ns;	  /* of a sample */
	bool has_vague_locals, saw_damage;
	struct limit passed; /* for which the file is refused */
};

void builder_begin(struct frame_builder *builder);
/* These are queued_fn. The second learns of tasks and mappings, but counts nothing. */
void builder_add(void *context, const struct queued *item);
void builder_pass(void *context, const struct queued *item);
/* The losses that no frame has reported yet. */
uint64_t builder_new_losses(struct frame_builder *builder);
/* Completes @frame, but for its times. Returns 0 or -errno. */
int builder_end(struct frame_builder *builder, struct frame *frame, struct error *err);
void builder_free(struct frame_builder *builder);
#endif
