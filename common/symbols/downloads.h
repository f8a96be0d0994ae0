/* Files from the servers in DEBUGINFOD_URLS. A thread of their own fetches them, one at a time. */
#ifndef NUMATOP_SYMBOLS_DOWNLOADS_H
#define NUMATOP_SYMBOLS_DOWNLOADS_H
#include "base/idmap.h"
#include "base/worker.h"

enum download_kind {
	DOWNLOAD_DEBUG_FILE,
	DOWNLOAD_EXECUTABLE
};

/* A zeroed one is empty, and waits for nothing. */
struct downloads {
	uint64_t wait_ns; /* how much longer its callers may be held up, all together */
	struct worker *worker;
	struct download_client *client; /* the worker's */
	struct idmap files;
};

/* A descriptor, -EINPROGRESS, or -ENOENT. Without DEBUGINFOD_URLS it does nothing at all. */
int downloads_open(struct downloads *downloads, enum download_kind kind, const char *build_id);
void downloads_free(struct downloads *downloads);
#endif
