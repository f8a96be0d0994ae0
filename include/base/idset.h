/* A set of small numbers, such as CPUs, in the kernel's notations. A zeroed one is empty. */
#ifndef NUMATOP_BASE_IDSET_H
#define NUMATOP_BASE_IDSET_H
#include "base/array.h"
#include "base/limits.h"
#include <stdint.h>

#define IDSET_LIMIT MAX_CPUS

struct idset {
	ARRAY_FIELDS(uint64_t);
};

/* These add to @set, and return 0, -EINVAL,  or past the limit -E2BIG. */
int idset_add(struct idset *set, int id);
int idset_parse_list(struct idset *set, const char *text); /* "0-3,8" */
int idset_parse_mask(struct idset *set, const char *text); /* "00000000,0000010f" */

bool idset_has(const struct idset *set, int id);
bool idset_equal(const struct idset *a, const struct idset *b);
size_t idset_size(const struct idset *set);
/* The lowest member that is at least @from, or -1. */
int idset_next(const struct idset *set, int from);
/* As "0-3,8". The caller frees it.  */
char *idset_format(const struct idset *set);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define idset_for_each(id, set)                                                                    \
	for (int id = idset_next(set, 0); id >= 0; id = idset_next(set, id + 1))
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
