/* Turns a sample's addresses into the areas and locations of a profile. */
#ifndef NUMATOP_ENGINE_LOCATIONS_H
#define NUMATOP_ENGINE_LOCATIONS_H
#include "engine/aggregate.h"

/* What the steps for one sample have in common. */
struct step {
	const struct aggregator *aggregator;
	struct profile *profile;
	struct address_space *space;
	uint32_t process;
	bool is_guest;
};

uint32_t special_area(const struct step *step, enum area_kind kind);
uint32_t add_area_of(const struct step *step, struct mapping *mapping);

static inline uint32_t area_of_mapping(const struct step *step, struct mapping *mapping)
{
	if (mapping->interval == step->aggregator->interval && mapping->area != NO_ENTRY &&
	    step->profile->areas.items[mapping->area].key.process == step->process)
		return mapping->area;
	return add_area_of(step, mapping);
}

static inline struct mapping *mapping_at(const struct step *step, uint64_t address)
{
	return step->is_guest ? NULL : address_space_find(step->space, address);
}

static inline uint32_t area_at(const struct step *step, uint64_t address, struct mapping *mapping)
{
	if (mapping)
		return area_of_mapping(step, mapping);
	if (step->is_guest)
		return special_area(step, AREA_GUEST);
	return special_area(step, address_is_kernel(address) ? AREA_KERNEL : AREA_UNKNOWN);
}

/* Writes where the sample was and who called that, the innermost first. Returns their number. */
size_t sample_frames(const struct step *step, const struct sample *sample,
		     uint64_t frames[MAX_CALL_DEPTH]);
/* The location of the innermost of @frames, which leads to the others. NO_ENTRY past the limit. */
uint32_t frames_location(const struct step *step, const uint64_t *frames, size_t count);
uint32_t variable_location(const struct step *step, uint64_t address, struct mapping *mapping);
#endif
