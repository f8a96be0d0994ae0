/* The records of a jit-PID.dump, as tools/perf/Documentation/jitdump-specification.txt has them. */
#ifndef NUMATOP_SYMBOLS_JIT_DUMP_H
#define NUMATOP_SYMBOLS_JIT_DUMP_H
#include "jit_map.h"

bool jit_dump_is_in(int fd);
/* Adds the whole records between map->parsed and @size. False if they are damaged or too many. */
bool jit_dump_read(struct jit_map *map, int fd, off_t size, size_t max_bytes);
#endif
