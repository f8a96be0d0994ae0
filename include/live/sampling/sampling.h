/* Memory sampling, while somebody needs it: what is sampled, and the way from rings to profiles. */
#ifndef NUMATOP_LIVE_SAMPLING_SAMPLING_H
#define NUMATOP_LIVE_SAMPLING_SAMPLING_H
#include "live/ending.h"
#include "live/lookup/symbolizer.h"
#include "live/sampling/stream_set.h"

struct sampling;

/* Borrows what its arguments point to. */
int sampling_open(struct sampling **out, const struct stream_set_options *options,
		  struct symbolizer *symbolizer, struct error *err);
/* Accepts NULL. False if its thread is stuck, and so may still use the symbolizer. */
bool sampling_close(struct sampling *sampling);

/* Starts, stops or changes the sampling. Returns whether more is wanted than before. */
bool sampling_request(struct sampling *sampling, struct frame_request request);
/* Call it after the first request, while the command still waits to exec. */
void sampling_expect_command(struct sampling *sampling);
/* After CPUs have come or gone. */
void sampling_reopen(struct sampling *sampling);
/* Drains the streams if it is time. Returns by when to call it again, or UINT64_MAX. */
uint64_t sampling_poll(struct sampling *sampling, bool rings_are_filling);

/* To end an interval: flush before the tasks are exported, and end it after. */
void sampling_flush(struct sampling *sampling);
void sampling_end_interval(struct sampling *sampling, struct frame *frame,
			   const struct ending *ending);
#endif
