/* Which sampler serves a wish on this machine, and why none does. */
#ifndef NUMATOP_LIVE_SAMPLING_SAMPLER_CHOICE_H
#define NUMATOP_LIVE_SAMPLING_SAMPLER_CHOICE_H
#include "live/sampling/stream_set.h"

#define NO_SOURCES "No latencies, data sources or contended lines: "

struct stream_choice sampler_choose(const struct stream_set_options *options,
				    struct frame_request request);
/* Why @set gives no memory samples, or only the software sampler's; "" for the hardware's. */
void sampler_explain_absence(const struct stream_set *set, char *text, size_t size);
#endif
