#include "object_names.h"

#include "base/util.h"
#include <fnmatch.h>

static bool matches_any(const char *text, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, text, FNM_CASEFOLD))
		patterns++;
	return *patterns;
}

/* "alloc" alone would take in functions such as alloc_grid(), which name their memory well. */
static bool is_helper(const char *name)
{
	static const char *const patterns[] = { "*malloc*",   "*calloc*",     "*realloc*",
						"*memalign*", "*strdup*",     "*mmap*",
						"*sbrk*",     "palloc*",      "*memset*",
						"*memcpy*",   "*memmove*",    "operator new*",
						"std::*",     "__gnu_cxx::*", NULL };

	return matches_any(name, patterns);
}

static bool is_helper_file(const struct profile_area *area)
{
	static const char *const patterns[] = {
		"*/libc.so*",	     "*/libc-[0-9]*", "*/libstdc++.so*",	 "*/libc++.so*",
		"*/lib*malloc*.so*", "*/libnuma.so*", "*/libnumatop-tracker.so", NULL
	};

	return area->key.kind == AREA_KERNEL || matches_any(area->name ?: "", patterns);
}

struct naming naming_find(struct named_frames *frames, const struct profile *profile,
			  uint32_t location)
{
	struct naming naming = { 0, location };
	bool is_found = false;

	while (location != NO_ENTRY) {
		size_t frame = frames->names.count;
		uint32_t caller = named_frames_add_one(frames, profile, location);

		if (!is_found &&
		    !is_helper_file(
			    &profile->areas.items[profile->locations.items[location].key.area])) {
			while (frame < frames->names.count && is_helper(frames->names.items[frame]))
				frame++;
			is_found = frame < frames->names.count;
			naming = is_found ? (struct naming){ frame, location } : naming;
		}
		location = caller;
	}
	return naming;
}

uint64_t naming_key(const struct profile *profile, uint32_t location, int callers, bool is_loose)
{
	struct named_frames frames = { 0 };
	struct naming naming;
	uint64_t key;

	if (location == NO_ENTRY)
		return 0;
	naming = naming_find(&frames, profile, location);
	key = hash_text(0, frames.names.items[naming.frame]);
	location = naming.location;
	/* A function without a name may well be one more helper, so it does not count. */
	for (int named = 0; !is_loose && named <= callers && location != NO_ENTRY;) {
		const struct profile_location *call = &profile->locations.items[location];

		key = hash_word(key, location_identity(profile, location));
		key = hash_word(key, call->name_offset);
		named += call->name || !callers;
		location = call->key.caller;
	}
	named_frames_free(&frames);
	return key;
}
