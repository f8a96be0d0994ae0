/* bench-seek RECORDING DAY: repeats its first interval to fill a day, and times seeks in that. */
#include "base/clock.h"
#include "base/util.h"
#include "support/repeat.h"
#include <err.h>

#define DAY_NS (86400 * NS_PER_S)
#define INTERVAL_NS NS_PER_S
enum {
	SEEKS = 200
};

int main(int argc, char **argv)
{
	struct file_options options;
	struct player *player;
	struct frame *frame;
	uint64_t size, began_ns, worst_ns = 0;

	if (argc != 3)
		errx(2, "give a recording and an output");
	size = repeat_interval(argv[1], argv[2], (struct repetition){ INTERVAL_NS, DAY_NS });
	printf("a day of one-second intervals takes %llu MiB\n", (unsigned long long)(size / MIB));
	options = (struct file_options){ argv[2], .is_played = true };
	began_ns = monotonic_ns();
	player = open_file(&options);
	printf("it opens in %.1f ms\n", 1e3 * seconds_of(monotonic_ns() - began_ns));
	for (uint64_t i = 0; i < SEEKS; i++) {
		uint64_t wanted_ns = i * 7919 % SEEKS * (DAY_NS / SEEKS);

		began_ns = monotonic_ns();
		player_seek(player, (struct moment){ MOMENT_ELAPSED, wanted_ns });
		frame = next_frame(player);
		worst_ns = MAX(worst_ns, monotonic_ns() - began_ns);
		if (frame->end_ns != wanted_ns + INTERVAL_NS)
			errx(1, "a seek went astray");
		frame_free(frame);
	}
	printf("the slowest of %d seeks takes %.1f ms (target: under 100)\n", SEEKS,
	       1e3 * seconds_of(worst_ns));
	player_close(player);
	return 0;
}
