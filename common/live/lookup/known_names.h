/* The names that earlier frames got, with which a new one can be shown while its own are looked up.
 */
#ifndef NUMATOP_LIVE_LOOKUP_KNOWN_NAMES_H
#define NUMATOP_LIVE_LOOKUP_KNOWN_NAMES_H
#include "base/idcache.h"
#include "frame/profile.h"

/* A zeroed one is empty. */
struct known_names {
	struct idcache locations;
};

/* Keeps the names that @profile has, and gives it those that it lacks. */
void known_names_exchange(struct known_names *known, struct profile *profile);
void known_names_free(struct known_names *known);
#endif
