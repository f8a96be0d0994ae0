/* Where the replay of a file stands. Times are by the clock of the frames' end_ns. */
#ifndef NUMATOP_FRAME_TIMELINE_H
#define NUMATOP_FRAME_TIMELINE_H
#include <stdbool.h>
#include <stdint.h>

struct timeline {
	uint64_t origin_ns;	   /* the file's start, from which people count */
	uint64_t start_ns, end_ns; /* of what may be shown */
	bool is_playing;
};
#endif
