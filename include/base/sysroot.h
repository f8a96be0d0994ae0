/*
 * The only way into /proc and /sys, so that a copy of another machine's can stand in for them.
 * Paths are printf formats, relative to the root. Any thread may use one root.
 */
#ifndef NUMATOP_BASE_SYSROOT_H
#define NUMATOP_BASE_SYSROOT_H
#include "base/error.h"
#include "base/ids.h"
#include "base/idset.h"
#include <stdio.h>
#include <sys/stat.h>
#include <sys/types.h>

/* Of a file in a copy. A larger one, or a device, does not open: -EFBIG. */
#define MAX_COPIED_BYTES (64 * MIB)

struct sysroot {
	int fd;
	bool is_host; /* system calls that take a PID talk about the same machine */
};

#define PATH_FORMAT(index) __attribute__((format(printf, (index), (index) + 1)))

/* @directory is NULL for this machine. */
int sysroot_open(struct sysroot *root, const char *directory, struct error *err);
void sysroot_close(struct sysroot *root);

/* Reads at most @size - 1 bytes and appends a NUL. Returns the length or -errno. */
ssize_t sysroot_read(const struct sysroot *root, char *text, size_t size, const char *path, ...)
	PATH_FORMAT(4);
/* A descriptor for reading, or -errno. */
int sysroot_descriptor(const struct sysroot *root, const char *path, ...) PATH_FORMAT(2);
/* For files of any length. NULL sets errno. */
FILE *sysroot_stream(const struct sysroot *root, const char *path, ...) PATH_FORMAT(2);
/* As getline(). False at the end, or on a failure. */
bool sysroot_next_line(FILE *stream, char **line, size_t *size);
/* The first line, without its end. The caller frees it. NULL sets errno. */
char *sysroot_line(const struct sysroot *root, const char *path, ...) PATH_FORMAT(2);

/* The same for what follows @label on the first line that starts with it; ENODATA if none does. */
char *sysroot_field(const struct sysroot *root, const char *label, const char *path, ...)
	PATH_FORMAT(3);
/* The rest return 0 or -errno. */
int sysroot_number(const struct sysroot *root, long *value, const char *path, ...) PATH_FORMAT(3);
int sysroot_idset(const struct sysroot *root, struct idset *set, const char *path, ...)
	PATH_FORMAT(3);
int sysroot_stat(const struct sysroot *root, struct stat *status, const char *path, ...)
	PATH_FORMAT(3);
int sysroot_link(const struct sysroot *root, char *target, size_t size, const char *path, ...)
	PATH_FORMAT(4);
/* Replaces @ids with each N of the entries named @prefix + N, ascending. */
int sysroot_list_ids(const struct sysroot *root, struct ids *ids, const char *prefix,
		     const char *path, ...) PATH_FORMAT(4);
/* Adds the entries' names, in alphabetical order. */
int sysroot_list(const struct sysroot *root, struct strings *names, const char *path, ...)
	PATH_FORMAT(3);
#endif
