#include "output/http.h"

#include "base/memory.h"
#include <unistd.h>

#ifdef HAVE_MICROHTTPD
#include "base/clock.h"
#include "base/util.h"
#include <dlfcn.h>
#include <microhttpd.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#define MICROHTTPD_SONAME "libmicrohttpd.so.12"
/* With more, or after this long, a client is dropped when the next one comes. */
#define MAX_CLIENTS 256
#define CLIENT_TIMEOUT_NS (30 * NS_PER_S)
#define SILENCE_TIMEOUT_S 10U
#define REQUEST_BYTES ((size_t)16 * KIB)

/* clang-format off */
#define FUNCTIONS(X) \
	X(start_daemon) X(stop_daemon) X(create_response_from_buffer) X(destroy_response) \
	X(add_response_header) X(queue_response) X(get_connection_info)
/* clang-format on */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(name) typeof(MHD_##name) *name;
#define LOOK_UP(name) &&(http->name = dlsym(library, "MHD_" #name))

struct client {
	int fd;
	uint64_t since_ns;
};

struct http {
	FUNCTIONS(DECLARE)
	struct MHD_Daemon *daemon;
	/* The oldest first. Only the daemon's thread uses them. */
	struct client clients[MAX_CLIENTS + 1];
	size_t client_count;

	pthread_mutex_t lock; /* for the rest */
	struct MHD_Response *metrics;
};

/* Not linked, because its TLS libraries would add megabytes to every other command. */
static int load_library(struct http *http, struct error *err)
{
	void *library = dlopen(MICROHTTPD_SONAME, RTLD_NOW);

	if (library FUNCTIONS(LOOK_UP))
		return 0;
	return error_set(err, -ENOENT, "%s; install libmicrohttpd, or use --textfile", dlerror());
}

static struct MHD_Response *response_of(const struct http *http, const char *text,
					enum MHD_ResponseMemoryMode mode)
{
	struct MHD_Response *response =
		memory_check(http->create_response_from_buffer(strlen(text), (char *)text, mode));

	http->add_response_header(response, "Content-Type",
				  "text/plain; version=0.0.4; charset=utf-8");
	http->add_response_header(response, "X-Content-Type-Options", "nosniff");
	http->add_response_header(response, "Allow", "GET, HEAD");
	return response;
}

static enum MHD_Result respond_with(const struct http *http, struct MHD_Connection *connection,
				    unsigned int status, const char *text)
{
	struct MHD_Response *response = response_of(http, text, MHD_RESPMEM_PERSISTENT);
	enum MHD_Result result = http->queue_response(connection, status, response);

	http->destroy_response(response);
	return result;
}

/* A response to the headers alone leaves any body unread, and closes the connection. */
static enum MHD_Result respond(void *context, struct MHD_Connection *connection, const char *path,
			       const char *method, const char *version, const char *body,
			       size_t *body_size, /* NOLINT(readability-non-const-parameter) */
			       void **request_context)
{
	struct http *http = context;
	enum MHD_Result result;

	(void)version, (void)body, (void)body_size, (void)request_context;
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return respond_with(http, connection, MHD_HTTP_METHOD_NOT_ALLOWED,
				    "Only GET and HEAD work here.\n");
	if (strcmp(path, "/metrics") != 0)
		return respond_with(http, connection,
				    strcmp(path, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
				    "numatop's metrics are at /metrics.\n");
	pthread_mutex_lock(&http->lock);
	result = http->queue_response(connection, MHD_HTTP_OK, http->metrics);
	pthread_mutex_unlock(&http->lock);
	return result;
}

static void forget_client(struct http *http, size_t index)
{
	memmove(http->clients + index, http->clients + index + 1,
		(--http->client_count - index) * sizeof(*http->clients));
}

/* A client that trickles is never silent. It must not keep scrapes out, or old texts alive. */
static void follow_clients(void *context, struct MHD_Connection *connection, void **client_context,
			   enum MHD_ConnectionNotificationCode code)
{
	struct http *http = context;
	struct client client = { http->get_connection_info(connection,
							   MHD_CONNECTION_INFO_CONNECTION_FD)
					 ->connect_fd,
				 monotonic_ns() };

	(void)client_context;
	if (code != MHD_CONNECTION_NOTIFY_STARTED) {
		for (size_t i = 0; i < http->client_count; i++)
			if (http->clients[i].fd == client.fd)
				forget_client(http, i);
		return;
	}
	http->clients[http->client_count++] = client;
	while (http->client_count > MAX_CLIENTS ||
	       http->clients[0].since_ns + CLIENT_TIMEOUT_NS < client.since_ns) {
		shutdown(http->clients[0].fd, SHUT_RDWR);
		forget_client(http, 0);
	}
}

static int start(struct http *http, int socket_fd, struct error *err)
{
	sigset_t all, previous;

	/* Signals are for the front end's thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	http->daemon = http->start_daemon(
		MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, respond, http,
		MHD_OPTION_LISTEN_SOCKET, socket_fd, MHD_OPTION_CONNECTION_LIMIT, 2U * MAX_CLIENTS,
		MHD_OPTION_CONNECTION_TIMEOUT, SILENCE_TIMEOUT_S,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, REQUEST_BYTES, MHD_OPTION_NOTIFY_CONNECTION,
		follow_clients, http, MHD_OPTION_END);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return http->daemon ? 0 : error_errno(err, -(errno ?: EIO), "cannot start the HTTP server");
}

int http_open(struct http **out, int socket_fd, char *text, struct error *err)
{
	struct http *http = ecalloc(1, sizeof(*http));
	int rc = load_library(http, err);

	if (rc < 0) {
		free(text);
	} else {
		pthread_mutex_init(&http->lock, NULL);
		http_publish(http, text);
		rc = start(http, socket_fd, err);
	}
	if (rc < 0) {
		close(socket_fd);
		http_close(http);
		return rc;
	}
	*out = http;
	return 0;
}

void http_publish(struct http *http, char *text)
{
	struct MHD_Response *response = response_of(http, text, MHD_RESPMEM_MUST_FREE), *old;

	pthread_mutex_lock(&http->lock);
	old = http->metrics;
	http->metrics = response;
	pthread_mutex_unlock(&http->lock);
	http->destroy_response(old);
}

void http_close(struct http *http)
{
	if (http && http->daemon)
		http->stop_daemon(http->daemon);
	if (http && http->metrics)
		http->destroy_response(http->metrics);
	free(http);
}
#else
int http_open(struct http **out, int socket_fd, char *text, struct error *err)
{
	(void)out;
	close(socket_fd);
	free(text);
	return error_set(err, -ENOTSUP,
			 "numatop was built without libmicrohttpd; install libmicrohttpd-dev and "
			 "build again, or use --textfile");
}

void http_publish(struct http *http, char *text)
{
	(void)http;
	free(text);
}

void http_close(struct http *http)
{
	(void)http;
}
#endif
