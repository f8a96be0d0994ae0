/* bench-seek RECORDING DAY: repeats its first interval to fill a day, and times seeks in that. */
#include "base/clock.h"
#include "base/util.h"
#include "recording/recording.h"
#include "session/player.h"
#include <err.h>
#include <poll.h>

#define DAY_NS (86400 * NS_PER_S)
#define INTERVAL_NS NS_PER_S
enum {
	SEEKS = 200
};

static struct frame *next_frame(struct player *player)
{
	struct frame *frame = NULL;
	struct error error;

	poll(&(struct pollfd){ player_fd(player), POLLIN }, 1, -1);
	if (player_next(player, &frame, &error) || !frame)
		errx(1, "no frame");
	return frame;
}

static struct player *open_file(const struct file_options *options)
{
	static struct strings warnings;
	struct player *player;
	struct error error;

	if (player_open(&player, options, &warnings, &error) < 0)
		errx(1, "%s", error.text);
	return player;
}

static void write_day(struct frame *frame, const char *path)
{
	struct recording_writer writer = { 0 };
	FILE *out = fopen(path, "w");
	struct error error;

	if (!out)
		err(1, "%s", path);
	frame->interval_ns = INTERVAL_NS;
	for (frame->end_ns = INTERVAL_NS; frame->end_ns <= DAY_NS; frame->end_ns += INTERVAL_NS) {
		if (recording_pack(&writer, frame, &error) < 0)
			errx(1, "%s", error.text);
		recording_write(&writer, out);
	}
	recording_write_end(&writer, out);
	printf("a day of one-second intervals takes %llu MiB\n",
	       (unsigned long long)ftell(out) / MIB);
	if (fclose(out))
		err(1, "%s", path);
	recording_writer_free(&writer);
}

int main(int argc, char **argv)
{
	struct file_options options = { argc == 3 ? argv[1] : "" };
	struct player *player = open_file(&options);
	struct frame *frame = next_frame(player);
	uint64_t began_ns, worst_ns = 0;

	write_day(frame, argv[2]);
	frame_free(frame);
	player_close(player);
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
