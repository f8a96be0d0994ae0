#include "elf_lines.h"

#include "symbols/symbols.h"

#ifdef HAVE_LIBDW
#include "base/idmap.h"
#include "elf_file.h"
#include "line_program.h"
#include <elfutils/libdw.h>
#include <string.h>

struct compilation_unit {
	struct symbol_table *lines;
	uint64_t code_start;
	Dwarf_Files *files;
	struct idmap names; /* from the addresses of its paths to their names in the lines */
};

static uint64_t lowest_code_address(Elf *elf)
{
	uint64_t lowest = UINT64_MAX;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			lowest = MIN(lowest, header.sh_addr);
	return lowest;
}

static bool is_needed(const char *section)
{
	return !strcmp(section, ".debug_line") || !strcmp(section, ".debug_line_str") ||
	       !strcmp(section, ".debug_str");
}

/* libdw would load them all, and some name other files (alt and dwo links) for it to open. */
static bool hide_other_sections(Elf *elf)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (elf_ndxscn(section) == names ||
		    (is_needed(elf_file_section_name(elf, section)) &&
		     elf_file_section_is_readable(section)))
			continue;
		if (!gelf_getshdr(section, &header))
			return false;
		header.sh_type = SHT_NOBITS;
		if (!gelf_update_shdr(section, &header))
			return false;
	}
	return true;
}

static int name_file(struct compilation_unit *unit, const char *path, uint32_t *name)
{
	ptrdiff_t offset = idmap_get_index(&unit->names, (uintptr_t)path);
	const char *slash;
	int rc;

	if (offset >= 0) {
		*name = (uint32_t)offset;
		return 0;
	}
	slash = strrchr(path, '/');
	rc = symbol_table_add_name(unit->lines, slash ? slash + 1 : path, name);
	if (!rc)
		idmap_put_index(&unit->names, (uintptr_t)path, *name);
	return rc;
}

static int add_range(const struct line_range *range, void *context)
{
	struct compilation_unit *unit = context;
	struct symbol_table *lines = unit->lines;
	struct symbol_entry entry = { .start = range->start,
				      .end = range->end,
				      .line = range->line };
	struct symbol_entry *last = lines->count ? &lines->items[lines->count - 1] : NULL;
	const char *path = dwarf_filesrc(unit->files, range->file, NULL, NULL);
	int rc;

	/* What the linker discarded is put at 0, from where it can reach into real code. */
	if (range->sequence_start < unit->code_start || !path || !range->line)
		return 0;
	rc = name_file(unit, path, &entry.name);
	if (rc)
		return rc;
	if (!last || last->end != entry.start || last->name != entry.name ||
	    last->line != entry.line)
		return symbol_table_add(lines, entry);
	last->end = entry.end;
	return 0;
}

/* libdw has decompressed @section by now. */
static int add_unit(struct compilation_unit *unit, Elf_Scn *section, Dwarf_Off offset)
{
	const Elf_Data *data = elf_getdata(section, NULL);
	int rc = 0;

	if (data && data->d_buf && offset < data->d_size)
		rc = line_program_run((const char *)data->d_buf + offset, data->d_size - offset,
				      add_range, unit);
	idmap_free(&unit->names);
	return rc;
}

int elf_lines_read(Elf *elf, struct symbol_table *lines)
{
	struct compilation_unit unit = { .lines = lines, .code_start = lowest_code_address(elf) };
	int rc = hide_other_sections(elf) ? 0 : -ENOEXEC;
	Elf_Scn *section = elf_file_section(elf, SHT_PROGBITS, ".debug_line");
	bool has_unit = section;

	for (Dwarf_Off offset = 0, next = 0; !rc && has_unit; offset = next) {
		/* Anew for each unit, because libdw keeps all that it has decoded. */
		Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
		Dwarf_CU *owner = NULL;

		has_unit = dwarf && !dwarf_next_lines(dwarf, offset, &next, &owner, &unit.files,
						      NULL, NULL, NULL);
		if (has_unit)
			rc = add_unit(&unit, section, offset);
		dwarf_end(dwarf);
	}
	symbol_table_order(lines);
	return rc;
}

bool symbols_have_source_lines(void)
{
	return true;
}
#else
int elf_lines_read(Elf *elf, struct symbol_table *lines)
{
	(void)elf, (void)lines;
	return -ENOTSUP;
}

bool symbols_have_source_lines(void)
{
	return false;
}
#endif
