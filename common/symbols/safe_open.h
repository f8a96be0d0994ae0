/*
 * Opens files whose place another process controls. A handle is an O_PATH descriptor: getting one
 * wakes no driver and waits for no FIFO. Functions return a descriptor or -errno.
 */
#ifndef NUMATOP_SYMBOLS_SAFE_OPEN_H
#define NUMATOP_SYMBOLS_SAFE_OPEN_H
#include "base/sysroot.h"

enum last_link {
	LINK_REFUSE,
	LINK_FOLLOW
};

/* A handle on what the link /proc/@pid/@entry leads to, by way of a thread that is alive. */
int handle_of_process(const struct sysroot *root, pid_t pid, const char *entry);
/* A handle on @path, with @directory as the root that no link and no ".." can leave. */
int handle_in_root(int directory, const char *path, enum last_link link);
/* For reading, if it is a regular file on a file system that stores data. Borrows @handle. */
int handle_open(const struct sysroot *root, int handle);
/* The last two in one. */
int open_in_root(const struct sysroot *root, int directory, const char *path, enum last_link link);

void close_if_open(int fd);
#endif
