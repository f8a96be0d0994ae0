/* What locations are called, and which of them a reader takes for the same. */
#include "grouping.h"

#include <inttypes.h>

/* At one location. A file may claim any number. */
#define MAX_INLINED 32

static bool is_in_file(const struct profile_area *area)
{
	return area->key.kind == AREA_MAPPING && area->name &&
	       (*area->name == '/' || !strcmp(area->name, "[vdso]"));
}

/* Of its function if that is known. In a file it is the offset, which is the same in every run. */
static uint64_t place_of(const struct profile_location *location, const struct profile_area *area)
{
	uint64_t address = location->key.address - location->name_offset;

	return is_in_file(area) ? address - area->key.start + area->offset : address;
}

const char *location_label(const struct profile *profile, uint32_t index,
			   char buffer[LOCATION_LABEL_SIZE])
{
	const struct profile_location *location =
		index == NO_ENTRY ? NULL : &profile->locations.items[index];
	const struct profile_area *area;

	if (!location)
		return "[not kept]";
	if (location->name)
		return location->name;
	area = &profile->areas.items[location->key.area];
	if (area->key.kind == AREA_GUEST)
		return "[guest]";
	if (is_in_file(area))
		snprintf(buffer, LOCATION_LABEL_SIZE, "%.255s+0x%" PRIx64, basename(area->name),
			 place_of(location, area));
	else
		snprintf(buffer, LOCATION_LABEL_SIZE, "0x%" PRIx64, place_of(location, area));
	return buffer;
}

uint64_t location_identity(const struct profile *profile, uint32_t index)
{
	const struct profile_location *location =
		index == NO_ENTRY ? NULL : &profile->locations.items[index];
	const struct profile_area *area =
		location ? &profile->areas.items[location->key.area] : NULL;

	if (!location)
		return 0;
	return hash_text(location->name ? hash_text(0, location->name) : place_of(location, area),
			 area->name ?: "");
}

/* A line of a location's detail. */
struct inlined_call {
	const char *name, *source;
	size_t name_length, source_length;
};

/* Moves *@text on to the next line. False at the end. */
static bool next_call(const char **text, struct inlined_call *call)
{
	if (!*text || !**text)
		return false;
	call->name = *text;
	call->name_length = strcspn(call->name, "\t\n");
	call->source = call->name + call->name_length + (call->name[call->name_length] == '\t');
	call->source_length = strcspn(call->source, "\n");
	*text = call->source + call->source_length + (call->source[call->source_length] == '\n');
	return true;
}

uint64_t inlined_identity(const struct profile *profile, uint32_t index)
{
	const char *text = profile->locations.items[index].detail;
	uint64_t identity = location_identity(profile, index);
	struct inlined_call call;

	for (int i = 0; i < MAX_INLINED && next_call(&text, &call); i++)
		for (size_t at = 0; at < MIN(call.name_length, LOCATION_LABEL_SIZE); at++)
			identity = hash_word(identity, (uint8_t)call.name[at]);
	return identity;
}

uint32_t named_frames_add_one(struct named_frames *frames, const struct profile *profile,
			      uint32_t index)
{
	const struct profile_location *location = &profile->locations.items[index];
	const char *text = location->detail;
	char buffer[LOCATION_LABEL_SIZE];
	struct inlined_call call;

	/* The location's own line is in the innermost function, and each call's in the next. */
	*array_push(&frames->sources) = estrdup(location->source);
	for (int i = 0; i < MAX_INLINED && next_call(&text, &call); i++) {
		*array_push(&frames->names) = easprintf("%.*s", (int)call.name_length, call.name);
		*array_push(&frames->sources) =
			call.source_length ? easprintf("%.*s", (int)call.source_length, call.source)
					   : NULL;
	}
	*array_push(&frames->names) = estrdup(location_label(profile, index, buffer));
	return location->key.caller;
}

void named_frames_add(struct named_frames *frames, const struct profile *profile, uint32_t location)
{
	while (location != NO_ENTRY)
		location = named_frames_add_one(frames, profile, location);
}

void named_frames_free(struct named_frames *frames)
{
	strings_free(&frames->names);
	strings_free(&frames->sources);
}
