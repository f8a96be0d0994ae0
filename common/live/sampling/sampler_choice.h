/* Which sampler serves a request on this machine, and why none does. */
#ifndef NUMATOP_LIVE_SAMPLING_SAMPLER_CHOICE_H
#define NUMATOP_LIVE_SAMPLING_SAMPLER_CHOICE_H
#include "live/sampling/stream_set.h"

struct stream_choice sampler_choose(const struct stream_set_options *options,
				    struct frame_request request);
/* Why @set gives no memory samples, or only the software sampler's; else a zeroed note. */
struct note sampler_explain_absence(const struct stream_set *set);
#endif
