#include "repeat.h"

#include "recording/recording.h"
#include <err.h>
#include <poll.h>

struct player *open_file(const struct file_options *options)
{
	static struct strings warnings;
	struct player *player;
	struct error error;

	if (player_open(&player, options, &warnings, &error) < 0)
		errx(1, "%s", error.text);
	return player;
}

struct frame *next_frame(struct player *player)
{
	struct frame *frame = NULL;
	struct error error;

	poll(&(struct pollfd){ player_fd(player), POLLIN }, 1, -1);
	if (player_next(player, &frame, &error) || !frame)
		errx(1, "no frame");
	return frame;
}

static void start_later(struct frame *frame, uint64_t later_ns)
{
	array_for_each(process, &frame->processes)
		process->key.start_ns += later_ns;
	array_for_each(thread, &frame->threads)
		thread->key.start_ns += later_ns;
	for (size_t i = 0; frame->profile && i < frame->profile->processes.count; i++)
		frame->profile->processes.items[i].key.start_ns += later_ns;
}

uint64_t repeat_interval(const char *from, const char *to, struct repetition repetition)
{
	struct file_options options = { from };
	struct player *player = open_file(&options);
	struct frame *frame = next_frame(player);
	struct recording_writer writer = { 0 };
	FILE *out = fopen(to, "w");
	struct error error;
	uint64_t size;

	if (!out)
		err(1, "%s", to);
	frame->end_ns = frame->interval_ns = repetition.interval_ns;
	for (; frame->end_ns <= repetition.total_ns; frame->end_ns += frame->interval_ns) {
		if (recording_pack(&writer, frame, &error) < 0)
			errx(1, "%s", error.text);
		recording_write(&writer, out);
		start_later(frame, repetition.renews_tasks ? frame->interval_ns : 0);
	}
	recording_write_end(&writer, out);
	size = (uint64_t)ftell(out);
	if (fclose(out))
		err(1, "%s", to);
	recording_writer_free(&writer);
	frame_free(frame);
	player_close(player);
	return size;
}
