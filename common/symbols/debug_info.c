#include "debug_info.h"

#ifdef HAVE_LIBDW
#include "base/array.h"
#include "base/idmap.h"
#include "demangle.h"
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <inttypes.h>
#include <string.h>

/* Of entries inside entries. Types can also refer to themselves. */
#define MAX_NESTING 128

/* An entry, and some of the addresses that it is about. */
struct extent {
	uint64_t start, end;
	Dwarf_Die entry;
};

struct extents {
	ARRAY_FIELDS(struct extent);
};

struct debug_info {
	Dwarf *dwarf;
	struct extents units;
	struct idmap inlined_calls; /* the extents in a unit, the outer first, by its offset */
	struct extents variables;
	bool has_variables;
};

typedef void entry_visitor(struct extents *extents, Dwarf_Die *entry);

static bool covers(const struct extent *extent, uint64_t address)
{
	return address >= extent->start && address < extent->end;
}

/* What the linker discarded is put at 0, from where it can reach into real code. */
static void add_code(struct extents *extents, Dwarf_Die *entry)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
		if (start)
			array_append(extents, (struct extent){ start, end, *entry });
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void visit_below(Dwarf_Die *parent, entry_visitor *visit, struct extents *extents, int depth)
{
	Dwarf_Die entry;

	if (depth == MAX_NESTING || dwarf_child(parent, &entry))
		return;
	do {
		visit(extents, &entry);
		visit_below(&entry, visit, extents, depth + 1);
	} while (!dwarf_siblingof(&entry, &entry));
}

struct debug_info *debug_info_open(Elf *elf)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	struct debug_info *info;
	Dwarf_Die entry;

	if (!dwarf)
		return NULL;
	info = ecalloc(1, sizeof(*info));
	info->dwarf = dwarf;
	/* Not by .debug_aranges, which clang leaves out. */
	for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL);)
		add_code(&info->units, &entry);
	return info;
}

static const char *text_of(Dwarf_Die *entry, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static bool number_of(Dwarf_Die *entry, unsigned int name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), number);
}

static void add_inlined_call(struct extents *extents, Dwarf_Die *entry)
{
	if (dwarf_tag(entry) == DW_TAG_inlined_subroutine)
		add_code(extents, entry);
}

static const struct extents *inlined_calls_in(struct debug_info *info, Dwarf_Die *unit)
{
	struct extents *calls = idmap_get(&info->inlined_calls, dwarf_dieoffset(unit));

	if (!calls) {
		calls = idmap_put_new(&info->inlined_calls, dwarf_dieoffset(unit), sizeof(*calls));
		visit_below(unit, add_inlined_call, calls, 0);
	}
	return calls;
}

/* Tabs and newlines separate the fields. */
static void write_field(const char *text, FILE *out)
{
	fprintf(out, "%.*s", (int)MIN(strcspn(text, "\t\n"), MAX_NAME_BYTES - 1), text);
}

static void write_call(Dwarf_Die *unit, Dwarf_Die *call, FILE *out)
{
	const char *mangled = text_of(call, DW_AT_linkage_name), *path = NULL;
	const char *name = mangled ?: text_of(call, DW_AT_name);
	char demangled[MAX_NAME_BYTES];
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (!name)
		return;
	/* A template for a local type has no linkage name to tell its namespace. */
	if (!mangled && strstr(dwarf_decl_file(call) ?: "", "/include/c++/"))
		fputs("std::", out);
	write_field(demangle(name, demangled), out);
	fputc('\t', out);
	if (number_of(call, DW_AT_call_file, &file) && !dwarf_getsrcfiles(unit, &files, NULL))
		path = dwarf_filesrc(files, file, NULL, NULL);
	if (path && number_of(call, DW_AT_call_line, &line)) {
		write_field(basename(path), out);
		fprintf(out, ":%" PRIu64, line);
	}
	fputc('\n', out);
}

void debug_info_write_inlined(struct debug_info *info, uint64_t address, FILE *out)
{
	if (!info)
		return;
	array_for_each(unit, &info->units) {
		const struct extents *calls;

		if (!covers(unit, address))
			continue;
		calls = inlined_calls_in(info, &unit->entry);
		for (size_t i = calls->count; i--;)
			if (covers(&calls->items[i], address))
				write_call(&unit->entry, &calls->items[i].entry, out);
		return;
	}
}

/* Without typedefs and qualifiers. @type may be @entry. */
static bool find_type(Dwarf_Die *entry, Dwarf_Die *type, Dwarf_Word *bytes)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
	       !dwarf_peel_type(type, type) && !dwarf_aggregate_size(type, bytes) && *bytes;
}

static void add_variable(struct extents *extents, Dwarf_Die *entry)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Addr address;
	Dwarf_Word bytes;
	Dwarf_Die type;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_tag(entry) != DW_TAG_variable ||
	    dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &location), &ops, &count) ||
	    count != 1)
		return;
	address = ops->number;
	if (ops->atom != DW_OP_addr &&
	    (ops->atom != DW_OP_addrx || dwarf_getlocation_attr(&location, ops, &indexed) ||
	     dwarf_formaddr(&indexed, &address)))
		return;
	if (address && find_type(entry, &type, &bytes))
		array_append(extents, (struct extent){ address, address + bytes, type });
}

/* Each of these writes one step into *@type, and makes *@type and *@offset those of the part. */
static bool enter_element(Dwarf_Die *type, uint64_t *offset, FILE *out)
{
	Dwarf_Word stride, last, count;
	Dwarf_Die dimension;

	if (dwarf_aggregate_size(type, &stride) || dwarf_child(type, &dimension))
		return false;
	do {
		if (number_of(&dimension, DW_AT_upper_bound, &last))
			count = last + 1;
		else if (!number_of(&dimension, DW_AT_count, &count))
			return false;
		stride = count ? stride / count : 0;
		if (!stride)
			return false;
		fprintf(out, "[%" PRIu64 "]", *offset / stride);
		*offset %= stride;
	} while (!dwarf_siblingof(&dimension, &dimension));
	return find_type(type, type, &stride);
}

static bool enter_member(Dwarf_Die *type, uint64_t *offset, FILE *out)
{
	Dwarf_Die member, its_type;
	Dwarf_Word start, bytes;

	if (dwarf_child(type, &member))
		return false;
	do {
		const char *name = text_of(&member, DW_AT_name);

		if (!number_of(&member, DW_AT_data_member_location, &start) ||
		    !find_type(&member, &its_type, &bytes) || *offset < start ||
		    *offset - start >= bytes)
			continue;
		/* An empty base class has a size, but shares its place with the first member. */
		if (dwarf_tag(&member) == DW_TAG_inheritance && bytes == 1)
			continue;
		if (name) {
			fputc('.', out);
			write_field(name, out);
		}
		*offset -= start;
		*type = its_type;
		return true;
	} while (!dwarf_siblingof(&member, &member));
	return false;
}

/* Which member of a union is meant cannot be told, so the path ends there. */
static void write_path(Dwarf_Die type, uint64_t offset, FILE *out)
{
	bool goes_on = true;

	for (int depth = 0; goes_on && depth < MAX_NESTING; depth++) {
		int tag = dwarf_tag(&type);

		if (tag == DW_TAG_array_type)
			goes_on = enter_element(&type, &offset, out);
		else
			goes_on = (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
				  enter_member(&type, &offset, out);
	}
}

void debug_info_write_member(struct debug_info *info, uint64_t address, FILE *out)
{
	Dwarf_Die entry;

	if (!info)
		return;
	for (Dwarf_CU *unit = NULL;
	     !info->has_variables &&
	     !dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &entry, NULL);)
		visit_below(&entry, add_variable, &info->variables, 0);
	info->has_variables = true;
	array_for_each(variable, &info->variables) {
		if (covers(variable, address)) {
			write_path(variable->entry, address - variable->start, out);
			return;
		}
	}
}
#else
struct debug_info *debug_info_open(Elf *elf)
{
	(void)elf;
	return NULL;
}

void debug_info_write_inlined(struct debug_info *info, uint64_t address, FILE *out)
{
	(void)info, (void)address, (void)out;
}

void debug_info_write_member(struct debug_info *info, uint64_t address, FILE *out)
{
	(void)info, (void)address, (void)out;
}
#endif
