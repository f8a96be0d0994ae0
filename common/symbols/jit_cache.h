/* Finds and follows the perf-PID.map or the jitdump of each process that has one. */
#ifndef NUMATOP_SYMBOLS_JIT_CACHE_H
#define NUMATOP_SYMBOLS_JIT_CACHE_H
#include "base/idmap.h"
#include "base/sysroot.h"
#include "held_files.h"
#include "jit_map.h"

struct jit_cache {
	const struct sysroot *root;
	struct held_files *held;
	struct idmap processes;
	size_t bytes; /* of the maps */
};

void jit_cache_retain(struct jit_cache *cache, pid_t pid);
/* Valid until the next call. */
const struct jit_entry *jit_cache_find(struct jit_cache *cache, pid_t pid, uint64_t address);
void jit_cache_let_go(struct jit_cache *cache);
void jit_cache_trim(struct jit_cache *cache);
void jit_cache_free(struct jit_cache *cache);
#endif
