/* A file's nodes come after its records, so one that arrives through a pipe is copied first. */
#ifndef NUMATOP_PERFDATA_SPOOL_H
#define NUMATOP_PERFDATA_SPOOL_H
#include "base/error.h"
#include <stdio.h>
#include <sys/types.h>

/*
 * Copies the rest of @fd into a temporary file without a name, from @offset on, and leaves its
 * descriptor there. Returns 0 or -errno. Either way, the caller closes *@spool unless it is NULL.
 */
int spool_copy(FILE **spool, int fd, off_t offset, const char *name, struct error *err);
#endif
