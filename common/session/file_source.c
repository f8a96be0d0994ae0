/* The source for files: all frames at once, or played with a timeline. */
#include "base/clock.h"
#include "base/util.h"
#include "frame_file.h"
#include "session/operations.h"
#include <sys/timerfd.h>
#include <unistd.h>

/* Longer intervals are played faster than they were recorded. */
#define LONGEST_SHOW_NS NS_PER_S
#define SHORTEST_SHOW_NS (100 * NS_PER_MS)
#define AT_ONCE 1
#define NEVER 0

struct file_source {
	struct source base;
	struct frame_file frame_file;
	bool is_finishing;
	/* While it is played: */
	uint64_t shown_end_ns;
	uint64_t back_from_ns; /* if not 0, the next frame is the last that ends before this */
	bool has_sought;
};

static void wake_after(const struct file_source *file, uint64_t ns)
{
	timerfd_settime(file->base.ready_fd, 0, &(struct itimerspec){ .it_value = timespec_of(ns) },
			NULL);
}

static int read_next(struct source *source, struct frame **frame, struct error *err)
{
	struct file_source *file = (struct file_source *)source;
	size_t known = source->warnings.count;
	int rc;

	*frame = NULL;
	rc = file->is_finishing && !file->frame_file.first
		     ? 0
		     : frame_file_read(&file->frame_file, frame, err);
	for (size_t i = known; *frame && i < source->warnings.count; i++)
		notes_add(&(*frame)->notes, .text = source->warnings.items[i]);
	return rc ?: *frame ? 0 : SOURCE_ENDED;
}

static void go_to(struct file_source *file, uint64_t ns)
{
	frame_file_seek(&file->frame_file,
			(struct moment){ MOMENT_ELAPSED, ns - file->frame_file.origin_ns });
}

static int read_wanted(struct file_source *file, struct frame **frame, struct error *err)
{
	int rc = 0;

	if (!file->back_from_ns)
		rc = frame_file_read(&file->frame_file, frame, err);
	if (!rc && !*frame && file->has_sought)
		file->back_from_ns = file->base.timeline.end_ns + 1;
	if (!rc && !*frame && file->back_from_ns)
		rc = frame_file_read_back(&file->frame_file, file->back_from_ns, frame, err);
	if (!*frame)
		go_to(file, file->shown_end_ns);
	file->back_from_ns = 0;
	file->has_sought = false;
	return rc;
}

/* The warnings come first, because the screen has room for one note. */
static int add_warnings(struct frame *frame, const struct strings *warnings)
{
	struct notes notes = { 0 };

	array_for_each(warning, warnings)
		notes_add(&notes, .text = *warning);
	notes_add_all(&notes, &frame->notes);
	notes_free(&frame->notes);
	frame->notes = notes;
	return 0;
}

static int play_next(struct source *source, struct frame **frame, struct error *err)
{
	struct file_source *file = (struct file_source *)source;
	uint64_t expirations;
	int rc;

	*frame = NULL;
	if (file->is_finishing)
		return SOURCE_ENDED;
	if (read(source->ready_fd, &expirations, sizeof(expirations)) < 0)
		return 0;
	rc = read_wanted(file, frame, err);
	source->timeline.is_playing &= *frame && (*frame)->end_ns < source->timeline.end_ns;
	if (!*frame)
		return rc;
	file->shown_end_ns = (*frame)->end_ns;
	/* Its recorder may still be running. */
	source->timeline.end_ns = MAX(source->timeline.end_ns, file->shown_end_ns);
	if (source->timeline.is_playing)
		wake_after(file, CLAMP((*frame)->interval_ns, SHORTEST_SHOW_NS, LONGEST_SHOW_NS));
	return add_warnings(*frame, &source->warnings) < 0 ? error_no_memory(err) : 0;
}

static void play(struct source *source, bool is_playing)
{
	struct file_source *file = (struct file_source *)source;

	if (is_playing == source->timeline.is_playing)
		return;
	source->timeline.is_playing = is_playing;
	if (is_playing && file->shown_end_ns >= source->timeline.end_ns)
		go_to(file, source->timeline.start_ns);
	wake_after(file, is_playing || file->has_sought || file->is_finishing ? AT_ONCE : NEVER);
}

static void step(struct source *source, int direction)
{
	struct file_source *file = (struct file_source *)source;

	source->timeline.is_playing = false;
	file->back_from_ns = direction < 0 ? file->shown_end_ns : 0;
	wake_after(file, AT_ONCE);
}

static void seek(struct source *source, struct moment moment)
{
	struct file_source *file = (struct file_source *)source;

	if (moment.kind == MOMENT_ELAPSED)
		moment.ns = MAX(moment.ns, source->timeline.start_ns - source->timeline.origin_ns);
	frame_file_seek(&file->frame_file, moment);
	file->has_sought = true;
	wake_after(file, AT_ONCE);
}

static void finish(struct source *source)
{
	struct file_source *file = (struct file_source *)source;

	file->is_finishing = true;
	wake_after(file, AT_ONCE);
}

static void close_file(struct source *source)
{
	frame_file_close(&((struct file_source *)source)->frame_file);
	strings_free(&source->warnings);
	close(source->ready_fd);
	free(source);
}

/* Reading on from the last frame also finds out whether the tail is whole. */
static int find_end(struct file_source *file, struct error *err)
{
	struct frame_file *frame_file = &file->frame_file;
	struct frame *frame = NULL;
	uint64_t before_ns = UINT64_MAX;
	int rc = 0;

	if (frame_file->span.to.kind) {
		frame_file_seek(frame_file, frame_file->span.to);
		rc = recording_read(frame_file->recording, &frame, err);
		before_ns = frame ? frame->end_ns + 1 : before_ns;
		frame_free(frame);
	}
	for (rc = rc ?: frame_file_read_back(frame_file, before_ns, &frame, err); !rc && frame;
	     rc = frame_file_read(frame_file, &frame, err)) {
		file->base.timeline.end_ns = MAX(file->base.timeline.end_ns, frame->end_ns);
		frame_free(frame);
	}
	return rc;
}

/* Else the front end would wait for ever for its first frame. */
static int check_start(struct file_source *file, struct error *err)
{
	struct frame *frame;
	int rc;

	go_to(file, file->base.timeline.start_ns);
	rc = frame_file_read(&file->frame_file, &frame, err);
	if (!rc && !frame)
		rc = error_set(err, -EBADMSG, "%s cannot be played: its times do not ascend",
			       file->frame_file.name);
	frame_free(frame);
	return rc;
}

static int start_playing(struct file_source *file, struct error *err)
{
	static const struct player_operations operations = { play, step, seek };
	const struct frame *first = file->frame_file.first;
	int rc;

	file->base.next = play_next;
	file->base.player = &operations;
	file->base.timeline =
		(struct timeline){ file->frame_file.origin_ns, first->end_ns - first->interval_ns,
				   first->end_ns, true };
	rc = frame_file_make_seekable(&file->frame_file, err) ?: check_start(file, err);
	if (rc < 0)
		return rc;
	go_to(file, file->base.timeline.start_ns);
	rc = find_end(file, err);
	go_to(file, file->base.timeline.start_ns);
	return rc;
}

int source_open_file(struct source **out, const struct file_options *options, struct error *err)
{
	struct file_source *file = calloc(1, sizeof(*file));
	int rc;

	if (!file)
		return error_no_memory(err);
	file->base = (struct source){ read_next, finish, close_file,
				      .ready_fd = timerfd_create(CLOCK_MONOTONIC,
								 TFD_CLOEXEC | TFD_NONBLOCK) };
	rc = frame_file_open(&file->frame_file, options, &file->base.warnings, err);
	if (!rc && file->base.ready_fd < 0)
		rc = error_set(err, -EMFILE, "cannot make a timer");
	if (!rc)
		array_for_each(warning, &file->base.warnings)
			notes_add(&file->frame_file.first->notes, .text = *warning);
	if (!rc && options->is_played)
		rc = start_playing(file, err);
	if (rc < 0) {
		close_file(&file->base);
		return rc;
	}
	/* Unless it is played, nobody reads the timer, which so stays ready. */
	wake_after(file, AT_ONCE);
	*out = &file->base;
	return 0;
}
