/* Tells those who make a frame that no other will follow it. */
#ifndef NUMATOP_LIVE_ENDING_H
#define NUMATOP_LIVE_ENDING_H
#include <stdatomic.h>

struct ending {
	atomic_bool is_rushed; /* the front end may set it at any time */
};
#endif
