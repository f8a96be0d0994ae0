/*
 * A bounded set of open files. Holding one keeps it readable after its process has gone, and keeps
 * its inode number from going to another file. A zeroed set is empty.
 */
#ifndef NUMATOP_SYMBOLS_HELD_FILES_H
#define NUMATOP_SYMBOLS_HELD_FILES_H
#include "base/sysroot.h"
#include "bounds.h"
#include <stdbool.h>

struct held_file {
	const void *owner; /* NULL in a free slot */
	int fd;
	pid_t user; /* the process for which it was last wanted */
	bool is_precious;
	uint64_t used_at;
};

struct held_files {
	const struct sysroot *root;
	struct held_file slots[MAX_HELD_FILES];
	uint64_t clock;
};

/* Takes @fd. If the set is full, the least recently used goes, the precious ones last. */
void held_files_put(struct held_files *held, const void *owner, int fd, pid_t user,
		    bool is_precious);
/* The descriptor, valid until the next put, or -1. */
int held_files_get(struct held_files *held, const void *owner);
void held_files_set_user(struct held_files *held, const void *owner, pid_t user);
/* The slot of @owner if its user has exited, or else NULL. */
const struct held_file *held_files_find_orphan(struct held_files *held, const void *owner);
bool held_files_are_empty(const struct held_files *held);
void held_files_drop(struct held_files *held, const void *owner);
#endif
