#include "downloads.h"

#include "base/clock.h"
#include "base/hash_table.h"
#include "base/log.h"
#include "bounds.h"
#include "symbols/symbols.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

/* Loaded only when it is used, since it brings curl and dozens of other libraries. */
#define LIBRARY "libdebuginfod.so.1"

/* The calls of debuginfod_find_debuginfo(3). */
typedef int progress_fn(void *session, long done, long all);
typedef int find_fn(void *session, const char *build_id, int length_or_0, char **path);

struct download_client {
	void *library, *session;
	atomic_bool is_cancelled;
};

/* The client of the download that this thread is making. */
static _Thread_local const struct download_client *current;

struct download {
	struct job job;
	uint64_t key;
	enum download_kind kind;
	char *path; /* in the library's cache, or NULL */
	char build_id[];
};

/* What became of one. */
struct downloaded {
	bool is_done;
	char *path;
};

/* A child tries it, because those libraries have their own ways to fail while they load. */
bool symbols_have_debuginfod(void)
{
	pid_t child = fork();
	int status = 0;

	if (!child)
		_exit(!dlopen(LIBRARY, RTLD_LAZY));
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return dlopen(LIBRARY, RTLD_LAZY);
	return !status;
}

static int is_cancelled(void *session, long done, long all)
{
	(void)session, (void)done, (void)all;
	return current->is_cancelled;
}

static bool begin_session(struct download_client *client)
{
	client->library = dlopen(LIBRARY, RTLD_LAZY);
	if (!client->library)
		return false;
	client->session = ((void *(*)(void))dlsym(client->library, "debuginfod_begin"))();
	if (client->session)
		((void (*)(void *, progress_fn *))dlsym(
			client->library, "debuginfod_set_progressfn"))(client->session,
								       is_cancelled);
	return client->session;
}

static bool fetch(struct job *job, void *state)
{
	struct download *download = (struct download *)job;
	struct download_client *client = state;
	find_fn *find;
	int fd;

	if (client->is_cancelled || (!client->session && !begin_session(client)))
		return true;
	current = client;
	find = (find_fn *)dlsym(client->library, download->kind == DOWNLOAD_EXECUTABLE
							 ? "debuginfod_find_executable"
							 : "debuginfod_find_debuginfo");
	fd = find(client->session, download->build_id, 0, &download->path);
	log_write(LOG_EVENTS, "debuginfod, for %s: %s", download->build_id,
		  fd < 0 ? strerror(-fd) : "found");
	if (fd >= 0)
		close(fd);
	return true;
}

static void destroy_download(struct job *job)
{
	free(((struct download *)job)->path);
	free(job);
}

static void destroy_client(void *state)
{
	struct download_client *client = state;

	if (client->session)
		((void (*)(void *))dlsym(client->library, "debuginfod_end"))(client->session);
	free(client);
}

static bool start(struct downloads *downloads, enum download_kind kind, const char *build_id,
		  uint64_t key)
{
	size_t size = strlen(build_id) + 1;
	struct download *download;
	struct error ignored;

	if (!downloads->worker) {
		downloads->client = ecalloc(1, sizeof(*downloads->client));
		if (worker_open(&downloads->worker, downloads->client, destroy_client, -1,
				&ignored) < 0)
			return false;
	}
	download = emalloc(sizeof(*download) + size);
	*download = (struct download){ { .run = fetch, .destroy = destroy_download }, key, kind };
	memcpy(download->build_id, build_id, size);
	return worker_post(downloads->worker, &download->job, MAX_OBJECTS);
}

static void take_results(struct downloads *downloads)
{
	uint64_t began_ns = monotonic_ns();

	worker_wait(downloads->worker, downloads->wait_ns);
	downloads->wait_ns = excess(downloads->wait_ns, monotonic_ns() - began_ns);
	for (struct job *job; (job = worker_take(downloads->worker)); destroy_download(job)) {
		const struct download *download = (struct download *)job;

		*(struct downloaded *)idmap_get(&downloads->files, download->key) =
			(struct downloaded){ true, estrdup(download->path) };
	}
}

int downloads_open(struct downloads *downloads, enum download_kind kind, const char *build_id)
{
	uint64_t key = hash_text(kind, build_id);
	struct downloaded *file = idmap_get(&downloads->files, key);
	int fd;

	if (!file) {
		if (!*build_id || !*(secure_getenv("DEBUGINFOD_URLS") ?: "") ||
		    downloads->files.count == MAX_OBJECTS || !start(downloads, kind, build_id, key))
			return -ENOENT;
		file = idmap_put_new(&downloads->files, key, sizeof(*file));
	}
	if (!file->is_done)
		take_results(downloads);
	if (!file->is_done)
		return -EINPROGRESS;
	fd = file->path ? open(file->path, O_RDONLY | O_CLOEXEC) : -1;
	return fd < 0 ? -ENOENT : fd;
}

void downloads_free(struct downloads *downloads)
{
	struct downloaded *file;

	if (downloads->worker)
		downloads->client->is_cancelled = true;
	worker_close(downloads->worker);
	idmap_for_each(file, &downloads->files)
		free(file->path);
	idmap_free_all(&downloads->files);
}
