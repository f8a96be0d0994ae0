#include "known_names.h"

#include "base/memory.h"

#define MAX_BYTES (16 * MIB)

static uint64_t key_of(const struct profile *profile, const struct profile_location *location)
{
	const struct profile_area *area = &profile->areas.items[location->key.area];
	uint64_t key = hash_word(task_key_number(profile_process_key(profile, area->key.process)),
				 area->key.identity);

	return hash_word(hash_word(key, area->key.start),
			 location->key.address ^ (uint64_t)(location->key.caller == DATA_LOCATION)
							 << 62);
}

static void copy_names(struct profile_location *to, const struct profile_location *from)
{
	text_replace(&to->name, from->name);
	text_replace(&to->source, from->source);
	text_replace(&to->detail, from->detail);
	to->name_offset = from->name_offset;
	to->bytes = from->bytes;
}

static void free_names(void *value)
{
	struct profile_location *location = value;

	free(location->name);
	free(location->source);
	free(location->detail);
}

void known_names_exchange(struct known_names *known, struct profile *profile)
{
	known->locations.release = free_names;
	array_for_each(location, &profile->locations) {
		uint64_t key = key_of(profile, location);
		struct profile_location *same = idcache_get(&known->locations, key);
		size_t text_bytes = strlen(location->name ?: "") + strlen(location->source ?: "") +
				    strlen(location->detail ?: "");

		if (same && !location->name && !location->bytes)
			copy_names(location, same);
		else if (same)
			copy_names(same, location);
		else if (location->name || location->bytes)
			copy_names(idcache_put(&known->locations, key, sizeof(*same), text_bytes,
					       MAX_BYTES),
				   location);
	}
}

void known_names_free(struct known_names *known)
{
	idcache_free(&known->locations);
}
