/*
 * The objects behind mappings. A binding ties one process's mapping to a file, or remembers that
 * none was found. Processes that map the same version of a file share its tables.
 */
#ifndef NUMATOP_SYMBOLS_OBJECT_CACHE_H
#define NUMATOP_SYMBOLS_OBJECT_CACHE_H
#include "base/idmap.h"
#include "held_files.h"
#include "helpers.h"
#include "symbols/symbols.h"

struct object_cache {
	const struct sysroot *root;
	struct held_files *held;
	struct downloads *downloads;
	struct helpers *helpers;
	struct idmap bindings, files;
	size_t bytes; /* of the tables */
};

/* False if no ELF file is behind @mapping. */
bool object_cache_retain(struct object_cache *cache, pid_t pid, const struct maps_entry *mapping);
/* Valid until the next call. NULL if no ELF file is behind it; empty if that is unreadable. */
const struct object *object_cache_get(struct object_cache *cache, pid_t pid,
				      const struct maps_entry *mapping, bool with_lines);
/* As helpers_ask() gives it, or NULL. It reads no table. */
const struct answer *object_cache_ask(struct object_cache *cache, pid_t pid,
				      const struct maps_entry *mapping, struct query query);
void object_cache_let_go(struct object_cache *cache, enum kept_names kept);
void object_cache_trim(struct object_cache *cache);
void object_cache_free(struct object_cache *cache);
#endif
