#include "object_names.h"

#include "base/util.h"
#include <fnmatch.h>

struct location_naming {
	bool is_known, is_helper; /* all of its functions are */
	size_t frame;		  /* of those, the one that would name an object */
	uint64_t name_key, call_key;
};

static bool matches_any(const char *text, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, text, FNM_EXTMATCH))
		patterns++;
	return *patterns;
}

/* Whole words only, so that alloc_grid(), preallocate() and ItemMap name their memory. */
static bool is_helper(const char *name)
{
	static const char *const patterns[] = {
		"?(*[_:])?(x|z|ztry|sys|s|p)@(malloc|calloc|realloc)?([_.0-9]*)",
		"?(*[_:])?(x|z|ztry|sys|s|p)@(memalign|strdup|mmap|sbrk)?([_.0-9]*)",
		"*@(Malloc|Calloc|Realloc)?(.*)",
		"?(re)palloc*",
		"?(*_)mem@(set|cpy|move)?([_.]*)",
		"@(operator new|std::|__gnu_cxx::)*",
		/* Rust's: */
		"?(<|<* as )@(alloc|core|hashbrown)::*",
		"*__@(rust|rdl)_*",
		NULL,
	};
	char start[128];

	/* These patterns take long on a long name, and a file can have any. */
	snprintf(start, sizeof(start), "%s", name);
	return matches_any(start, patterns);
}

static bool is_helper_file(const struct profile_area *area)
{
	static const char *const patterns[] = { "libc.so*",
						"libc-[0-9]*",
						"lib?(std)c++.so*",
						"lib*malloc*.so*",
						"libnuma.so*",
						"libnumatop-tracker.so",
						NULL };

	return area->key.kind == AREA_KERNEL || matches_any(basename(area->name ?: ""), patterns);
}

struct namer namer_new(const struct profile *profile)
{
	return (struct namer){ profile,
			       ecalloc(profile->locations.count, sizeof(struct location_naming)) };
}

void namer_free(struct namer *namer)
{
	free(namer->locations);
}

static const struct location_naming *naming_of(struct namer *namer, uint32_t index)
{
	const struct profile_location *location = &namer->profile->locations.items[index];
	struct location_naming *naming = &namer->locations[index];
	struct named_frames frames = { 0 };

	if (naming->is_known)
		return naming;
	named_frames_add_one(&frames, namer->profile, index);
	if (is_helper_file(&namer->profile->areas.items[location->key.area]))
		naming->frame = frames.names.count;
	while (naming->frame < frames.names.count && is_helper(frames.names.items[naming->frame]))
		naming->frame++;
	naming->is_known = true;
	naming->is_helper = naming->frame == frames.names.count;
	naming->frame -= naming->is_helper;
	naming->name_key = hash_text(0, frames.names.items[naming->frame]);
	naming->call_key =
		hash_word(location_identity(namer->profile, index), location->name_offset);
	named_frames_free(&frames);
	return naming;
}

static uint32_t caller_of(const struct namer *namer, uint32_t location)
{
	return namer->profile->locations.items[location].key.caller;
}

static uint32_t naming_location(struct namer *namer, uint32_t location)
{
	while (naming_of(namer, location)->is_helper && caller_of(namer, location) != NO_ENTRY)
		location = caller_of(namer, location);
	return location;
}

size_t namer_list(struct namer *namer, struct named_frames *frames, uint32_t location)
{
	uint32_t naming = naming_location(namer, location);
	size_t frame;

	while (location != naming)
		location = named_frames_add_one(frames, namer->profile, location);
	frame = frames->names.count + naming_of(namer, naming)->frame;
	named_frames_add(frames, namer->profile, naming);
	return frame;
}

uint64_t namer_name_key(struct namer *namer, uint32_t location)
{
	return location == NO_ENTRY ? 0
				    : naming_of(namer, naming_location(namer, location))->name_key;
}

uint64_t namer_call_key(struct namer *namer, uint32_t location, int callers)
{
	uint64_t key = 0;

	/* If it has only helpers, all of them must tell it from others. */
	if (location != NO_ENTRY && naming_of(namer, naming_location(namer, location))->is_helper)
		callers = MAX_CALL_DEPTH;
	else if (location != NO_ENTRY)
		location = naming_location(namer, location);
	/* A function without a name may well be one more helper, so it does not count. */
	for (int named = 0; named <= callers && location != NO_ENTRY;
	     location = caller_of(namer, location)) {
		key = hash_word(key, naming_of(namer, location)->call_key);
		named += namer->profile->locations.items[location].name || !callers;
	}
	return key;
}
