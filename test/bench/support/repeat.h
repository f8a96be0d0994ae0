/* Makes a long recording out of one real interval. A failure ends the program. */
#ifndef NUMATOP_TEST_BENCH_REPEAT_H
#define NUMATOP_TEST_BENCH_REPEAT_H
#include "session/player.h"

struct repetition {
	uint64_t interval_ns, total_ns;
	bool renews_tasks; /* each interval's tasks are others than those of the last */
};

struct player *open_file(const struct file_options *options);
struct frame *next_frame(struct player *player);
/* Repeats the first interval of @from. Returns the size of @to. */
uint64_t repeat_interval(const char *from, const char *to, struct repetition repetition);
#endif
