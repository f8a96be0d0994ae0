#include "session/player.h"

#include "base/clock.h"
#include "base/util.h"
#include "frame_file.h"
#include <sys/timerfd.h>
#include <unistd.h>

/* Longer intervals are played faster than they were recorded. */
#define MAX_SHOW_NS NS_PER_S
#define MIN_SHOW_NS (100 * NS_PER_MS)
#define AT_ONCE 1
#define NEVER 0

struct player {
	struct frame_file file;
	int timer_fd;
	bool is_played, is_finishing;
	/* While it is played: */
	struct timeline timeline;
	uint64_t shown_end_ns;
	uint64_t back_from_ns; /* if not 0, the next frame is the last that ends before this */
	bool has_sought;
	struct frame_file scan;
	struct frame *scanned;
	struct strings scan_warnings; /* the replay gives them again when it gets there */
};

static void wake_after(const struct player *player, uint64_t ns)
{
	timerfd_settime(player->timer_fd, 0, &(struct itimerspec){ .it_value = timespec_of(ns) },
			NULL);
}

static void add_warnings(struct notes *notes, const struct strings *warnings, size_t first)
{
	for (size_t i = first; i < warnings->count; i++)
		notes_add(notes, .text = warnings->items[i]);
}

static int read_next(struct player *player, struct frame **frame, struct error *err)
{
	size_t known = player->file.warnings->count;
	int rc;

	if (player->is_finishing && !player->file.first)
		return SOURCE_ENDED;
	rc = frame_file_read(&player->file, frame, err);
	if (!*frame)
		return rc ?: SOURCE_ENDED;
	add_warnings(&(*frame)->notes, player->file.warnings, known);
	return 0;
}

static void go_to(struct player *player, uint64_t ns)
{
	frame_file_seek(&player->file,
			(struct moment){ MOMENT_ELAPSED, ns - player->file.origin_ns });
}

static int read_wanted(struct player *player, struct frame **frame, struct error *err)
{
	int rc = 0;

	if (!player->back_from_ns)
		rc = frame_file_read(&player->file, frame, err);
	if (!rc && !*frame && player->has_sought)
		player->back_from_ns = player->timeline.end_ns + 1;
	if (!rc && !*frame && player->back_from_ns)
		rc = frame_file_read_back(&player->file, player->back_from_ns, frame, err);
	if (!*frame)
		go_to(player, player->shown_end_ns);
	player->back_from_ns = 0;
	player->has_sought = false;
	return rc;
}

/* The screen has room for one note. */
static void put_warnings_first(struct frame *frame, const struct strings *warnings)
{
	struct notes notes = { 0 };

	add_warnings(&notes, warnings, 0);
	notes_add_all(&notes, &frame->notes);
	notes_free(&frame->notes);
	frame->notes = notes;
}

static int play_next(struct player *player, struct frame **frame, struct error *err)
{
	struct timeline *timeline = &player->timeline;
	uint64_t expirations;
	int rc;

	if (player->is_finishing)
		return SOURCE_ENDED;
	if (read(player->timer_fd, &expirations, sizeof(expirations)) < 0)
		return 0;
	rc = read_wanted(player, frame, err);
	timeline->is_playing &= *frame && (*frame)->end_ns < timeline->end_ns;
	if (!*frame)
		return rc;
	player->shown_end_ns = (*frame)->end_ns;
	/* Its recorder may still be running. */
	timeline->end_ns = MAX(timeline->end_ns, player->shown_end_ns);
	if (timeline->is_playing)
		wake_after(player, CLAMP((*frame)->interval_ns, MIN_SHOW_NS, MAX_SHOW_NS));
	put_warnings_first(*frame, player->file.warnings);
	return 0;
}

int player_next(struct player *player, struct frame **frame, struct error *err)
{
	*frame = NULL;
	return player->is_played ? play_next(player, frame, err) : read_next(player, frame, err);
}

int player_fd(const struct player *player)
{
	return player->timer_fd;
}

const struct timeline *player_timeline(const struct player *player)
{
	return player->is_played ? &player->timeline : NULL;
}

void player_play(struct player *player, bool is_playing)
{
	if (is_playing == player->timeline.is_playing)
		return;
	player->timeline.is_playing = is_playing;
	if (is_playing && player->shown_end_ns >= player->timeline.end_ns)
		go_to(player, player->timeline.start_ns);
	wake_after(player,
		   is_playing || player->has_sought || player->is_finishing ? AT_ONCE : NEVER);
}

void player_step(struct player *player, int direction)
{
	player->timeline.is_playing = false;
	player->back_from_ns = direction < 0 ? player->shown_end_ns : 0;
	wake_after(player, AT_ONCE);
}

void player_seek(struct player *player, struct moment moment)
{
	if (moment.kind == MOMENT_ELAPSED)
		moment.ns = MAX(moment.ns, player->timeline.start_ns - player->timeline.origin_ns);
	frame_file_seek(&player->file, moment);
	player->has_sought = true;
	wake_after(player, AT_ONCE);
}

const struct frame *player_scan(struct player *player)
{
	struct error err;

	frame_free(player->scanned);
	frame_file_read(&player->scan, &player->scanned, &err);
	return player->scanned && player->scanned->end_ns <= player->timeline.end_ns
		       ? player->scanned
		       : NULL;
}

void player_finish(struct player *player)
{
	player->is_finishing = true;
	wake_after(player, AT_ONCE);
}

void player_close(struct player *player)
{
	if (!player)
		return;
	frame_free(player->scanned);
	if (player->scan.recording)
		frame_file_close(&player->scan);
	strings_free(&player->scan_warnings);
	frame_file_close(&player->file);
	close(player->timer_fd);
	free(player);
}

/* Reading on from the last frame also finds out whether the tail is whole. */
static int find_end(struct player *player, struct error *err)
{
	struct frame_file *file = &player->file;
	struct frame *frame = NULL;
	uint64_t before_ns = UINT64_MAX;
	int rc;

	if (file->range.to.kind) {
		frame_file_seek(file, file->range.to);
		rc = recording_read(file->recording, &frame, err);
		if (rc < 0)
			return rc;
		if (frame)
			before_ns = frame->end_ns + 1;
		frame_free(frame);
	}
	for (rc = frame_file_read_back(file, before_ns, &frame, err); !rc && frame;
	     rc = frame_file_read(file, &frame, err)) {
		player->timeline.end_ns = MAX(player->timeline.end_ns, frame->end_ns);
		frame_free(frame);
	}
	return rc;
}

/* Without a first frame, the front end would wait for ever. */
static int check_start(struct player *player, struct error *err)
{
	struct frame *frame;
	int rc;

	go_to(player, player->timeline.start_ns);
	rc = frame_file_read(&player->file, &frame, err);
	if (!rc && !frame)
		rc = error_set(err, -EBADMSG, "%s cannot be played: its times do not ascend",
			       player->file.name);
	frame_free(frame);
	return rc;
}

static int start_playing(struct player *player, struct error *err)
{
	const struct frame *first = player->file.first;
	int rc;

	player->is_played = true;
	player->timeline =
		(struct timeline){ player->file.origin_ns, first->end_ns - first->interval_ns,
				   first->end_ns, true };
	rc = frame_file_make_seekable(&player->file, err) ?: check_start(player, err);
	if (rc < 0)
		return rc;
	go_to(player, player->timeline.start_ns);
	rc = find_end(player, err);
	go_to(player, player->timeline.start_ns);
	frame_file_clone(&player->scan, &player->file, &player->scan_warnings);
	return rc;
}

int player_open(struct player **out, const struct file_options *options, struct strings *warnings,
		struct error *err)
{
	struct player *player = ecalloc(1, sizeof(*player));
	int rc;

	player->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	rc = frame_file_open(&player->file, options, warnings, err);
	if (!rc && player->timer_fd < 0)
		rc = error_set(err, -EMFILE, "cannot make a timer");
	if (!rc)
		add_warnings(&player->file.first->notes, warnings, 0);
	if (!rc && options->is_played)
		rc = start_playing(player, err);
	if (rc < 0) {
		player_close(player);
		return rc;
	}
	/* Unless it is played, nobody reads the timer, which so stays ready. */
	wake_after(player, AT_ONCE);
	*out = player;
	return 0;
}
