/* By the index in .eh_frame_hdr, which the Linux Standard Base describes. */
#include "function_bounds.h"

#include "elf_file.h"
#include <stddef.h>
#include <string.h>

/* Its version, and the encodings that every linker uses: 32 bits, relative to the index. */
static const uint8_t usual_header[] = { 1, 0x1b, 0x03, 0x3b };

struct index_row {
	int32_t function, description;
};

/* The start of a frame description entry. */
struct description {
	uint32_t length, common_entry;
	int32_t function; /* relative to this field */
	uint32_t function_bytes;
};

struct loaded_section {
	uint64_t address;
	const Elf_Data *data;
};

static bool load_section(struct loaded_section *loaded, Elf *elf, const char *name)
{
	Elf_Scn *section = elf_file_section(elf, SHT_PROGBITS, name)
				   ?: elf_file_section(elf, SHT_X86_64_UNWIND, name);
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return false;
	*loaded = (struct loaded_section){ header.sh_addr, elf_rawdata(section, NULL) };
	return loaded->data && loaded->data->d_buf;
}

static bool copy_from(const struct loaded_section *section, uint64_t address, void *out,
		      size_t size)
{
	uint64_t offset = address - section->address;

	if (offset > section->data->d_size || size > section->data->d_size - offset)
		return false;
	memcpy(out, (const char *)section->data->d_buf + offset, size);
	return true;
}

int function_bounds_read(Elf *elf, const struct symbol_table *named, struct symbol_table *bounds)
{
	struct loaded_section index, descriptions;
	struct {
		uint8_t encodings[sizeof(usual_header)];
		uint32_t eh_frame, rows;
	} header;
	struct index_row row;
	uint32_t no_name;
	int rc;

	if (!load_section(&index, elf, ".eh_frame_hdr") ||
	    !load_section(&descriptions, elf, ".eh_frame") ||
	    !copy_from(&index, index.address, &header, sizeof(header)) ||
	    memcmp(header.encodings, usual_header, sizeof(usual_header)) != 0)
		return 0;
	rc = symbol_table_add_name(bounds, "", &no_name);
	for (uint64_t at = index.address + sizeof(header);
	     !rc && header.rows-- && copy_from(&index, at, &row, sizeof(row)); at += sizeof(row)) {
		uint64_t start = index.address + (uint64_t)(int64_t)row.function,
			 place = index.address + (uint64_t)(int64_t)row.description;
		struct description entry;

		/* If the entry agrees on the start, it has the usual encoding too. */
		if (copy_from(&descriptions, place, &entry, sizeof(entry)) &&
		    place + offsetof(struct description, function) +
				    (uint64_t)(int64_t)entry.function ==
			    start &&
		    !symbol_table_find(named, start))
			rc = symbol_table_add(
				bounds, (struct symbol_entry){ start, start + entry.function_bytes,
							       no_name });
	}
	symbol_table_order(bounds);
	return rc;
}
