/* The objects behind mappings of another time or host, which only a build id can vouch for. */
#ifndef NUMATOP_SYMBOLS_RECORDED_CACHE_H
#define NUMATOP_SYMBOLS_RECORDED_CACHE_H
#include "base/idmap.h"
#include "helpers.h"

struct recorded_cache {
	const struct sysroot *root;
	struct downloads *downloads;
	struct helpers *helpers;
	struct idmap files;
	size_t bytes; /* of the tables */
};

/* Empty if no file here has @build_id, and NULL past the limits. @path is untrusted. */
const struct object *recorded_cache_get(struct recorded_cache *cache, const char *build_id,
					const char *path, bool with_lines);
/* As helpers_ask() gives it, or NULL. */
const struct answer *recorded_cache_ask(struct recorded_cache *cache, const char *build_id,
					const char *path, struct query query);
void recorded_cache_free(struct recorded_cache *cache);
#endif
