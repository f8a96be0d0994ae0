/* From an address in a process to the address that the linker gave the same byte. */
#ifndef NUMATOP_SYMBOLS_SEGMENTS_H
#define NUMATOP_SYMBOLS_SEGMENTS_H
#include "bounds.h"
#include "host/maps.h"

struct elf_segment {
	uint64_t address, offset;
	uint64_t file_bytes, memory_bytes;
	bool is_executable;
};

struct segments {
	struct elf_segment items[MAX_SEGMENTS];
	size_t count;
};

/* These replace *@address, or return false if no segment holds it. */
bool segments_translate_code(const struct segments *segments, const struct maps_entry *mapping,
			     uint64_t *address);
/* Also for .bss above @mapping. */
bool segments_translate_data(const struct segments *segments, const struct maps_entry *mapping,
			     uint64_t *address);
#endif
