/* numatop serve */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/sink.h"
#include "base/text_stream.h"
#include "base/util.h"
#include "output/exporter.h"
#include "output/http.h"
#include "session/player.h"
#include "textfile.h"
#include "unattended.h"
#include <string.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define DEFAULT_EXPIRY_NS (120 * NS_PER_S)
#define MIN_SHOW_NS (10 * NS_PER_MS)

struct server {
	const struct options *options;
	struct run run;
	struct exporter *exporter;
	struct http *http;
	struct sink standard_output; /* for --textfile - */
	size_t text_room;	     /* what the last metrics needed */
	/* For a file: */
	int timer_fd;
	bool is_at_end;
};

static char *render(struct server *server, const struct frame *last)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	char *text;

	/* Growing it step by step would leave as much again in holes of the heap. */
	array_reserve(&stream.text, server->text_room);
	exporter_write(server->exporter, last, out);
	text = text_stream_close(&stream);
	server->text_room = stream.text.capacity;
	return text;
}

/* Takes @text over. */
static int publish(struct server *server, char *text, struct error *err)
{
	int rc;

	if (server->http) {
		http_publish(server->http, text);
		return 0;
	}
	if (server->standard_output.file) {
		fputs(text, server->standard_output.file);
		rc = sink_flush(&server->standard_output, err);
	} else {
		rc = textfile_replace(server->options->textfile_path, text, err);
	}
	free(text);
	return rc;
}

/* A file plays as fast as it was recorded, so that its rates are true, and then starts again. */
static void hold_frame(struct server *server, const struct frame *frame)
{
	struct player *player = session_player(server->run.session);
	struct itimerspec timer = { .it_value = timespec_of(MAX(frame->interval_ns, MIN_SHOW_NS)) };

	player_play(player, false);
	server->is_at_end = frame->end_ns >= player_timeline(player)->end_ns;
	timerfd_settime(server->timer_fd, 0, &timer, NULL);
}

static void play_on(struct server *server)
{
	struct player *player = session_player(server->run.session);

	timerfd_settime(server->timer_fd, 0, &(struct itimerspec){ 0 }, NULL);
	if (server->is_at_end)
		player_seek(player, (struct moment){ MOMENT_ELAPSED, 0 });
	else
		player_step(player, 1);
}

static int take_frame(struct server *server, const struct frame *frame, struct error *err)
{
	struct model *model;
	int rc;

	if (server->options->input_path)
		hold_frame(server, frame);
	model = unattended_model(&server->run, frame);
	exporter_add(server->exporter, model);
	run_tell_notes(&server->run, &model->frame->notes);
	rc = publish(server, render(server, model->frame), err);
	run_drop_model(&server->run, model);
	return rc;
}

/* Clients must not take the descriptors that the collector needs. */
static void make_room_for_clients(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static int open_output(struct server *server, char where[ADDRESS_TEXT_SIZE], struct error *err)
{
	const char *path = server->options->textfile_path;
	int fd;

	if (path)
		return strcmp(path, "-") ? textfile_check(path, err)
					 : sink_open(&server->standard_output, path, err);
	make_room_for_clients();
	fd = listener_open(&server->options->address, where, err);
	return fd < 0 ? fd : http_open(&server->http, fd, render(server, NULL), err);
}

static int start(struct server *server, struct error *err)
{
	const struct options *options = server->options;
	char where[ADDRESS_TEXT_SIZE], line[ADDRESS_TEXT_SIZE + 64];
	int rc = run_prepare(&server->run, options, false, err);

	server->exporter = exporter_new(&(struct exporter_options){
		&options->scope, options->group_by, options->served_processes,
		options->expiry_ns ?: DEFAULT_EXPIRY_NS });
	if (!rc && options->input_path &&
	    (server->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) < 0)
		rc = error_errno(err, -errno, "cannot make a timer");
	if (!rc)
		rc = open_output(server, where, err) ?: unattended_start(&server->run, err);
	if (!rc && server->http) {
		snprintf(line, sizeof(line), "serving http://%s/metrics", where);
		complain(line);
	}
	return rc;
}

int serve_main(const struct options *options, struct error *err)
{
	struct server server = { .options = options, .timer_fd = NO_FD };
	int event = 0, rc = start(&server, err);

	while (!rc && event != RUN_END) {
		const struct frame *frame;

		event = run_wait(&server.run, server.timer_fd,
				 server.standard_output.file ? STDOUT_FILENO : NO_FD, &frame, err);
		if (event == RUN_INPUT)
			play_on(&server);
		rc = event == RUN_FRAME ? take_frame(&server, frame, err) : MIN(event, 0);
	}
	http_close(server.http);
	exporter_free(server.exporter);
	if (server.timer_fd != NO_FD)
		close(server.timer_fd);
	return unattended_close(&server.run, sink_close(&server.standard_output, rc, err));
}
