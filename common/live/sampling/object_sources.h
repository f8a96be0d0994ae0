/* What tells of objects, beside the memory samples: page faults, and a command's allocations. */
#ifndef NUMATOP_LIVE_SAMPLING_OBJECT_SOURCES_H
#define NUMATOP_LIVE_SAMPLING_OBJECT_SOURCES_H
#include "allocations.h"
#include "feed.h"
#include "live/sampling/stream_set.h"

/*
 * The dense streams see the few faults of huge pages, but a burst of small ones fills their rings
 * within a millisecond. The sparse ones last through that, even if the collector has to wait.
 */
enum {
	DENSE_FAULTS,
	SPARSE_FAULTS,
	FAULT_SETS
};

struct object_sources {
	struct sample_feed *feed;
	struct stream_sink sink;
	struct stream_set faults[FAULT_SETS];
	struct allocation_reader allocations;
	bool has_trace; /* whose clock is not ours */
	int64_t trace_offset_ns;
};

/* Borrows @feed, and what @options points to. */
void object_sources_init(struct object_sources *sources, const struct stream_set_options *options,
			 struct sample_feed *feed);
void object_sources_close(struct object_sources *sources);
/* @sampler is the one whose samples get objects, or NULL if none does. */
void object_sources_request(struct object_sources *sources, const struct sampler *sampler);
void object_sources_reopen(struct object_sources *sources);

/* These add to the feed's batch. */
void object_sources_drain_faults(struct object_sources *sources);
void object_sources_drain_allocations(struct object_sources *sources);
/* Tells @frame, which has a profile, what it has of objects and what it lacks. */
void object_sources_describe(struct object_sources *sources, struct frame *frame);
#endif
