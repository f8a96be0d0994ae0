#include "locations.h"

#include "base/util.h"

uint32_t special_area(const struct step *step, enum area_kind kind)
{
	static const char *const names[] = { [AREA_UNKNOWN] = "[unknown]",
					     [AREA_KERNEL] = "[kernel]",
					     [AREA_GUEST] = "[guest]",
					     [AREA_UNRESOLVED] = "[unresolved]" };

	return profile_add_area(
		step->profile,
		&(struct profile_area){ .key = { .process = step->process, .kind = kind },
					.name = (char *)names[kind] });
}

uint32_t add_area_of(const struct step *step, struct mapping *mapping)
{
	const struct maps_entry *entry = &mapping->entry;

	mapping->interval = step->aggregator->interval;
	mapping->area = profile_add_area(
		step->profile,
		&(struct profile_area){
			.key = { entry->start,
				 hash_text(entry->inode ^ entry->offset << 20, entry->name),
				 step->process, AREA_MAPPING },
			.end = entry->end,
			.offset = entry->offset,
			.inode = entry->inode,
			.device = entry->device,
			.name = (char *)entry->name,
			.is_executable = entry->is_executable,
			.is_shared = entry->is_shared,
		});
	return mapping->area;
}

static bool is_code(const struct step *step, uint64_t address)
{
	const struct mapping *mapping = address_space_find_code(step->space, address);

	return mapping ? mapping->entry.is_executable : address_is_kernel(address);
}

/*
 * The kernel follows frame pointers. Code that has none leaves any number in that register, so the
 * chain ends before the first caller that is no code.
 */
static size_t add_chain(const struct step *step, const struct sample *sample,
			uint64_t frames[MAX_CALL_DEPTH])
{
	bool is_innermost = true, was_interrupted = true;
	size_t count = 1;

	for (size_t i = 0; i < sample->chain_length && count < MAX_CALL_DEPTH; i++) {
		uint64_t address = sample->chain[i];

		/* A marker: the next address is where the kernel or the user was stopped. */
		if (address >= PERF_CONTEXT_MAX) {
			was_interrupted = true;
			continue;
		}
		/* The sampler's own IP is more precise than the one at the interrupt. */
		if (is_innermost)
			frames[0] = frames[0] ?: address;
		else if (address && is_code(step, address - !was_interrupted) &&
			 (!address_is_kernel(address) || was_interrupted ||
			  address_is_kernel(sample->chain[i - 1])))
			frames[count++] = address - !was_interrupted;
		else if (!address_is_kernel(sample->chain[i - 1]) || was_interrupted)
			break;
		is_innermost = was_interrupted = false;
	}
	return count;
}

/* The index after the only one of @frames that is @address, or else @count. */
static size_t index_after(const uint64_t *frames, size_t count, uint64_t address)
{
	size_t after = count;

	for (size_t i = 0, matches = 0; i < count; i++)
		if (frames[i] == address)
			after = matches++ ? count : i + 1;
	return after;
}

/* Replaces the user's part of the kernel's chain. Where the copy ends, that chain may go on. */
static size_t add_unwound(const struct step *step, const struct sample *sample,
			  uint64_t frames[MAX_CALL_DEPTH], size_t chained)
{
	uint64_t chain[MAX_CALL_DEPTH];
	size_t count = 0;
	bool is_whole;

	memcpy(chain, frames, chained * sizeof(*chain));
	while (count < chained && address_is_kernel(frames[count]))
		count++;
	if (count == MAX_CALL_DEPTH)
		return count;
	frames[count] = count ? sample->stack->ip : frames[0];
	count++;
	count += unwind(&step->aggregator->unwinder, sample->stack, sample->process.id, step->space,
			frames + count, MAX_CALL_DEPTH - count, &is_whole);
	for (size_t i = index_after(chain, chained, frames[count - 1]);
	     !is_whole && i < chained && count < MAX_CALL_DEPTH; i++)
		frames[count++] = chain[i];
	return count;
}

size_t sample_frames(const struct step *step, const struct sample *sample,
		     uint64_t frames[MAX_CALL_DEPTH])
{
	pid_t focus = step->aggregator->request.focus;
	size_t count;

	frames[0] = sample->ip;
	if (step->is_guest || (focus && focus != sample->process.id))
		return 1;
	count = add_chain(step, sample, frames);
	if (sample->stack && sample->stack->size && sample->stack->ip &&
	    step->aggregator->unwinder.find_rule)
		return add_unwound(step, sample, frames, count);
	return count;
}

uint32_t frames_location(const struct step *step, const uint64_t *frames, size_t count)
{
	uint32_t location = NO_ENTRY;

	while (count--) {
		uint64_t address = frames[count];
		struct mapping *mapping =
			step->is_guest ? NULL : address_space_find_code(step->space, address);

		location = profile_add_location(step->profile, step->is_guest ? 0 : address,
						area_at(step, address, mapping), location);
		if (location == NO_ENTRY)
			break;
	}
	return location;
}

/* A program's variables are in a private mapping of its file, or in the .bss right after one. */
uint32_t variable_location(const struct step *step, uint64_t address, struct mapping *mapping)
{
	if (!mapping || mapping->entry.is_shared)
		return NO_ENTRY;
	if (!mapping->entry.inode) {
		mapping = address_space_find(step->space, mapping->entry.start - 1);
		if (!mapping || !mapping->entry.inode)
			return NO_ENTRY;
	}
	return profile_add_location(step->profile, address, area_of_mapping(step, mapping),
				    DATA_LOCATION);
}
