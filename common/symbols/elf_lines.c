#include "elf_lines.h"

#include "symbols/symbols.h"

#ifdef HAVE_LIBDW
#include "base/idmap.h"
#include "elf_file.h"
#include <elfutils/libdw.h>
#include <string.h>

struct row {
	Dwarf_Addr address;
	const char *path;
	int line;
	bool is_end; /* of a sequence */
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

static struct row read_row(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Line *line = dwarf_onesrcline(rows, index);
	struct row row = { .path = dwarf_linesrc(line, NULL, NULL) };

	dwarf_lineaddr(line, &row.address);
	dwarf_lineno(line, &row.line);
	dwarf_lineendsequence(line, &row.is_end);
	return row;
}

/* @known maps the addresses of the unit's paths to their names in @lines. */
static int name_file(struct spans *lines, struct idmap *known, const char *path, uint32_t *name)
{
	ptrdiff_t offset = idmap_get_index(known, (uintptr_t)path);
	const char *slash;
	int rc;

	if (offset >= 0) {
		*name = (uint32_t)offset;
		return 0;
	}
	slash = strrchr(path, '/');
	rc = spans_add_name(lines, slash ? slash + 1 : path, name);
	return rc ?: idmap_put_index(known, (uintptr_t)path, *name);
}

static int add_row(struct spans *lines, struct idmap *known, const struct row *row, uint64_t end)
{
	struct span span = { .start = row->address, .end = end, .line = (uint32_t)row->line };
	struct span *last = lines->count ? &lines->items[lines->count - 1] : NULL;
	int rc = name_file(lines, known, row->path, &span.name);

	if (rc)
		return rc;
	if (!last || last->end != span.start || last->name != span.name || last->line != span.line)
		return spans_add(lines, span);
	last->end = end;
	return 0;
}

static int add_unit(struct spans *lines, Dwarf_Lines *rows, size_t count, uint64_t code_start)
{
	struct idmap known = { 0 };
	bool is_discarded = false;
	int rc = 0;

	for (size_t i = 0; !rc && i + 1 < count; i++) {
		struct row row = read_row(rows, i);
		uint64_t end = read_row(rows, i + 1).address;

		/* What the linker discarded is put at 0, from where it can reach into real code. */
		is_discarded = !row.is_end && (is_discarded || row.address < code_start);
		if (!is_discarded && !row.is_end && row.path && row.line > 0 && row.address < end)
			rc = add_row(lines, &known, &row, end);
	}
	idmap_free(&known);
	return rc;
}

int elf_lines_read(Elf *elf, struct spans *lines)
{
	uint64_t code_start = lowest_code_address(elf);
	int rc = hide_other_sections(elf) ? 0 : -ENOEXEC;
	bool has_unit = true;

	for (Dwarf_Off offset = 0; !rc && has_unit;) {
		/* Anew for each unit, because libdw keeps all that it has decoded. */
		Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
		Dwarf_CU *unit = NULL;
		Dwarf_Lines *rows;
		size_t count;

		has_unit = dwarf && !dwarf_next_lines(dwarf, offset, &offset, &unit, NULL, NULL,
						      &rows, &count);
		if (has_unit)
			rc = add_unit(lines, rows, count, code_start);
		dwarf_end(dwarf);
	}
	spans_order(lines);
	return rc;
}

bool symbols_have_source_lines(void)
{
	return true;
}
#else
int elf_lines_read(Elf *elf, struct spans *lines)
{
	(void)elf, (void)lines;
	return -ENOTSUP;
}

bool symbols_have_source_lines(void)
{
	return false;
}
#endif
