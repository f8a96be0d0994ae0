#include "segments.h"

#include <unistd.h>

static bool is_within(uint64_t value, uint64_t start, uint64_t size)
{
	return value >= start && value - start < size;
}

static uint64_t file_offset(const struct maps_entry *mapping, uint64_t address)
{
	return address - mapping->start + mapping->offset;
}

/* Segments share pages of the file, above all with lld, but never bytes. So go by the byte. */
bool segments_translate_code(const struct segments *segments, const struct maps_entry *mapping,
			     uint64_t *address)
{
	uint64_t offset = file_offset(mapping, *address);

	if (*address < mapping->start || *address >= mapping->end)
		return false;
	for (size_t i = 0; i < segments->count; i++) {
		const struct elf_segment *segment = &segments->items[i];

		if (segment->is_executable &&
		    is_within(offset, segment->offset, segment->file_bytes)) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

/* Whether a loader could have made @mapping for @segment, as against a reader of the file. */
static bool could_load(const struct elf_segment *segment, const struct maps_entry *mapping)
{
	uint64_t slack = segment->offset % (uint64_t)getpagesize();

	return segment->is_executable == mapping->is_executable &&
	       is_within(mapping->offset, segment->offset - slack, slack + segment->file_bytes);
}

static bool is_zero_filled(const struct segments *segments, uint64_t address)
{
	for (size_t i = 0; i < segments->count; i++) {
		const struct elf_segment *segment = &segments->items[i];

		if (is_within(address, segment->address + segment->file_bytes,
			      excess(segment->memory_bytes, segment->file_bytes)))
			return true;
	}
	return false;
}

bool segments_translate_data(const struct segments *segments, const struct maps_entry *mapping,
			     uint64_t *address)
{
	uint64_t offset = file_offset(mapping, *address), end = file_offset(mapping, mapping->end);
	const struct elf_segment *last = NULL; /* of those that end in the mapping */

	if (*address < mapping->start)
		return false;
	for (size_t i = 0; i < segments->count; i++) {
		const struct elf_segment *segment = &segments->items[i];

		if (!segment->file_bytes || !could_load(segment, mapping))
			continue;
		if (offset < end && is_within(offset, segment->offset, segment->file_bytes)) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
		if (segment->offset + segment->file_bytes <= end)
			last = segment;
	}
	if (!last)
		return false;
	*address = offset - last->offset + last->address;
	return is_zero_filled(segments, *address);
}
