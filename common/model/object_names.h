/* Which function of a call stack an object is named after. */
#ifndef NUMATOP_MODEL_OBJECT_NAMES_H
#define NUMATOP_MODEL_OBJECT_NAMES_H
#include "grouping.h"

struct naming {
	size_t frame;	   /* its index among the named frames */
	uint32_t location; /* where it is */
};

/*
 * Fills @frames from @location, and finds the innermost that does not merely allocate, copy or
 * clear for its caller.
 */
struct naming naming_find(struct named_frames *frames, const struct profile *profile,
			  uint32_t location);
/* Equal for the call stacks of one row. With @is_loose, for all that have one name. */
uint64_t naming_key(const struct profile *profile, uint32_t location, int callers, bool is_loose);
#endif
