/* Which function of a call stack an object is named after. */
#ifndef NUMATOP_MODEL_OBJECT_NAMES_H
#define NUMATOP_MODEL_OBJECT_NAMES_H
#include "grouping.h"

/* Remembers what it has worked out for each location, since many objects can share one. */
struct namer {
	const struct profile *profile;
	struct location_naming *locations;
};

struct namer namer_new(const struct profile *profile);
void namer_free(struct namer *namer);

/*
 * Fills @frames from @location. Returns the index of the innermost that does not merely allocate,
 * copy or clear for its caller, or else of the outermost.
 */
size_t namer_list(struct namer *namer, struct named_frames *frames, uint32_t location);
/* Equal for the call stacks that have the same name. */
uint64_t namer_name_key(struct namer *namer, uint32_t location);
/* Equal for those that agree in the call that names them, and in so many of its @callers. */
uint64_t namer_call_key(struct namer *namer, uint32_t location, int callers);
#endif
