/* The sample streams of all CPUs, or of all watched threads, and the periods that they share. */
#ifndef NUMATOP_LIVE_SAMPLING_STREAM_SET_H
#define NUMATOP_LIVE_SAMPLING_STREAM_SET_H
#include "engine/tasks.h"
#include "live/counting/rate_limits.h"
#include "live/sampling/sample_stream.h"
#include "live/sampling/timers.h"

struct stream_set_options {
	const struct machine *machine;
	struct tasks *tasks;
	const struct live_options *live;
	int epoll_fd;
};

struct stream_choice {
	const struct sampler *sampler; /* or NULL */
	unsigned int counter;	       /* a COUNTER_BIT, or 0 */
	bool with_chains, with_data_mappings, with_lines;
	bool with_stacks, with_stack_registers;
	uint64_t shortest_fault_period;
	bool has_chosen; /* processes, whose timers run faster */
};

/* Zero it and set the options. */
struct stream_set {
	struct stream_set_options options;
	struct stream_choice choice;
	struct sampler_plan plan; /* of the first CPU; other kinds of core differ in codes alone */
	struct rate_limits rate_limits;
	struct idmap streams; /* by CPU, or by thread and core PMU */
	struct tuning tunings[STREAM_EVENTS];
	struct timers timers;
	int turn; /* of the two events that alternate, if any do */
	uint64_t turn_ends_ns;
	uint64_t events_version;
	int refusal; /* why some or all are missing, as -errno */
};

/* Replaces the streams, which should have been drained. An empty choice leaves none. */
void stream_set_open(struct stream_set *set, struct stream_choice choice);
void stream_set_close(struct stream_set *set);

/* Also retunes them, and follows the watched threads. Returns how many samples were read. */
uint64_t stream_set_drain(struct stream_set *set, const struct stream_sink *sink);
/* Whether threads have come or gone since the last drain, where each has its own stream. */
bool stream_set_is_behind(const struct stream_set *set);
#endif
