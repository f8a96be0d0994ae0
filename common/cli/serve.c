/* numatop serve */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/sink.h"
#include "base/text_stream.h"
#include "base/util.h"
#include "gather.h"
#include "output/exporter.h"
#include "output/http.h"
#include "textfile.h"
#include <string.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define DEFAULT_EXPIRY_NS (120 * NS_PER_S)
#define SHORTEST_SHOW_NS (10 * NS_PER_MS)

struct server {
	const struct options *options;
	struct run run;
	struct exporter *exporter;
	struct http *http;
	struct sink standard_output; /* for --textfile - */
	/* For a file: */
	int pace_fd;
	bool is_at_end;
};

static int render(const struct server *server, const struct frame *last, char **text, size_t *size,
		  struct error *err)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	if (!out)
		return error_no_memory(err);
	exporter_write(server->exporter, last, out);
	*text = text_stream_close(&stream);
	if (*text && !memory_has_run_out()) {
		*size = strlen(*text);
		return 0;
	}
	free(*text);
	return error_no_memory(err);
}

static int publish(struct server *server, const struct frame *last, struct error *err)
{
	char *text = NULL;
	size_t size;
	int rc = render(server, last, &text, &size, err);

	if (rc < 0)
		return rc;
	if (server->http)
		return http_publish(server->http, text, size) < 0 ? error_no_memory(err) : 0;
	if (server->standard_output.file) {
		fwrite(text, 1, size, server->standard_output.file);
		rc = sink_flush(&server->standard_output, err);
	} else {
		rc = textfile_replace(server->options->textfile_path, text, size, err);
	}
	free(text);
	return rc;
}

/* A file plays as fast as it was recorded, so that its rates are true, and then starts again. */
static void hold_frame(struct server *server, const struct frame *frame)
{
	struct itimerspec timer = { .it_value = timespec_of(
					    MAX(frame->interval_ns, SHORTEST_SHOW_NS)) };

	source_play(server->run.source, false);
	server->is_at_end = frame->end_ns >= source_timeline(server->run.source)->end_ns;
	timerfd_settime(server->pace_fd, 0, &timer, NULL);
}

static void play_on(struct server *server)
{
	timerfd_settime(server->pace_fd, 0, &(struct itimerspec){ 0 }, NULL);
	if (server->is_at_end)
		source_seek(server->run.source, (struct moment){ MOMENT_ELAPSED, 0 });
	else
		source_step(server->run.source, 1);
}

static int take_frame(struct server *server, struct frame *frame, struct error *err)
{
	struct model *model;
	int rc;

	if (server->options->input_path)
		hold_frame(server, frame);
	rc = gather_frame(&server->run, frame, &model, err);
	if (rc < 0)
		return rc;
	rc = exporter_add(server->exporter, model) ?: run_tell(&server->run, &frame->notes);
	rc = rc ? error_no_memory(err) : publish(server, frame, err);
	model_free(model);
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
	char *text = NULL;
	size_t size;
	int fd, rc;

	if (path)
		return strcmp(path, "-") ? textfile_check(path, err)
					 : sink_open(&server->standard_output, path, err);
	make_room_for_clients();
	fd = listener_open(&server->options->address, where, err);
	rc = fd < 0 ? fd : render(server, NULL, &text, &size, err);
	if (rc < 0 && fd >= 0)
		close(fd);
	return rc ?: http_open(&server->http, fd, text, size, err);
}

static int start(struct server *server, struct error *err)
{
	const struct options *options = server->options;
	char where[ADDRESS_TEXT_SIZE], line[ADDRESS_TEXT_SIZE + 64];
	int rc = run_prepare(&server->run, options, false, err);

	server->exporter = exporter_new(&(struct exporter_options){
		&options->scope, options->group_by, options->served_processes,
		options->expiry_ns ?: DEFAULT_EXPIRY_NS });
	if (!rc && !server->exporter)
		rc = error_no_memory(err);
	if (!rc && options->input_path &&
	    (server->pace_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) < 0)
		rc = error_errno(err, -errno, "cannot make a timer");
	rc = rc ?: open_output(server, where, err) ?: gather_start(&server->run, err);
	if (!rc && server->http) {
		snprintf(line, sizeof(line), "serving http://%s/metrics", where);
		complain(line);
	}
	return rc;
}

int serve_main(const struct options *options, struct error *err)
{
	struct server server = { .options = options, .pace_fd = NO_FD };
	int event = 0, rc = start(&server, err);

	while (!rc && event != RUN_END) {
		struct frame *frame = NULL;

		event = run_wait(&server.run, server.pace_fd,
				 server.standard_output.file ? STDOUT_FILENO : NO_FD, &frame, err);
		if (event == RUN_INPUT)
			play_on(&server);
		rc = event == RUN_FRAME ? take_frame(&server, frame, err) : MIN(event, 0);
	}
	http_close(server.http);
	exporter_free(server.exporter);
	if (server.pace_fd != NO_FD)
		close(server.pace_fd);
	return gather_finish(&server.run, sink_close(&server.standard_output, rc, err));
}
