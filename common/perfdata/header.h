/* The header of a perf.data and, unless it was written to a pipe, the sections it points to. */
#ifndef NUMATOP_PERFDATA_HEADER_H
#define NUMATOP_PERFDATA_HEADER_H
#include "reader.h"

/*
 * *@fd stands after the magic. It is left at the first record, and may then be the reader's spool.
 * Sets *@data_size, perhaps to UNTIL_THE_END. Returns 0 or -errno.
 */
int header_read(struct reader *reader, int *fd, uint64_t *data_size, struct error *err);
#endif
