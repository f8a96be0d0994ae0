/* Takes what the sample streams deliver through the engine's intake, and into a batch. */
#ifndef NUMATOP_LIVE_SAMPLING_FEED_H
#define NUMATOP_LIVE_SAMPLING_FEED_H
#include "batch.h"
#include "engine/intake.h"
#include "live/sampling/sample_stream.h"

/* Zero it, and set the intake and the options. */
struct sample_feed {
	struct intake intake;
	const struct live_options *live;
	struct batch batch;
	/* Its owner keeps these current: */
	uint64_t drained_ns;
	unsigned int counter; /* the COUNTER_BIT whose overflows are sampled */
	pid_t focus;
	bool wants_stacks; /* or objects */
	/* In this interval: */
	size_t processes;
	bool had_collisions;
	struct user_stack stack; /* of the sample at hand */
};

/* It borrows @feed. */
struct stream_sink sample_feed_sink(struct sample_feed *feed);
/* The same for the streams of page faults. */
struct stream_sink sample_feed_fault_sink(struct sample_feed *feed);
/* Gives @frame the losses and notes since the last call. */
void sample_feed_end_interval(struct sample_feed *feed, struct frame *frame);
#endif
