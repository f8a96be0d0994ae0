/*
 * What one perf-PID.map, with its lines of "START SIZE NAME", or one jitdump has said so far. A
 * zeroed map is empty.
 */
#ifndef NUMATOP_SYMBOLS_JIT_MAP_H
#define NUMATOP_SYMBOLS_JIT_MAP_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#define JIT_MAP_FORMAT "/tmp/perf-%d.map"

struct jit_entry {
	uint64_t start, end;
	char name[];
};

struct jit_map {
	void *entries; /* a tsearch() tree; none overlap */
	size_t bytes;  /* that they take */
	off_t seen;    /* the file's size when last read */
	off_t parsed;  /* to the end of its last whole line or record */
	char tail[64]; /* what precedes that, which tells a rewritten file from a grown one */
	struct timespec modified;
	bool has_failed;
};

/*
 * Catches up with the file. If that is too long, or needs more than @max_bytes, the map stays empty
 * until the file shrinks: the part not read might replace any entry.
 */
void jit_map_update(struct jit_map *map, int fd, size_t max_bytes);
const struct jit_entry *jit_map_find(const struct jit_map *map, uint64_t address);
/* It replaces the entries that it overlaps. One without bytes or a name is left out. */
void jit_map_add(struct jit_map *map, uint64_t start, uint64_t bytes, const char *name);
void jit_map_clear(struct jit_map *map);
#endif
