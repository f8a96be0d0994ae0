#include "object.h"

#include "confined.h"
#include "elf_file.h"
#include "elf_lines.h"
#include "elf_symbols.h"

/* @elf if it has that section, else the debug file that has it, else @elf after all. */
static Elf *file_with(Elf *elf, const struct object_source *source, GElf_Word type,
		      const char *name)
{
	Elf *debug;

	if (elf_file_section(elf, type, name))
		return elf;
	debug = elf_file_begin_debug(elf, source->root, source->debug_root);
	return debug && elf_file_section(debug, type, name) ? debug : elf;
}

static Elf *begin_source(const struct object_source *source)
{
	Elf *elf = elf_file_begin(source->fd);

	return elf && (!source->build_id || elf_file_has_build_id(elf, source->build_id)) ? elf
											  : NULL;
}

/* These two run in the child, whose end frees everything. */
static void send_symbols(const void *context, int out)
{
	const struct object_source *source = context;
	Elf *elf = begin_source(source);
	struct object object = { 0 };

	if (!elf || !elf_file_read_segments(elf, &object.segments))
		return;
	elf = file_with(elf, source, SHT_SYMTAB, NULL);
	if (!confined_forbid_opening() ||
	    elf_symbols_read(elf, &object.functions, &object.variables))
		return;
	confined_send(out, &object.segments, sizeof(object.segments));
	confined_send_symbol_table(out, &object.functions);
	confined_send_symbol_table(out, &object.variables);
}

static void send_lines(const void *context, int out)
{
	const struct object_source *source = context;
	Elf *elf = begin_source(source);
	struct symbol_table lines = { 0 };

	if (!elf)
		return;
	elf = file_with(elf, source, SHT_PROGBITS, ".debug_line");
	if (confined_forbid_opening() && !elf_lines_read(elf, &lines))
		confined_send_symbol_table(out, &lines);
}

static int receive_symbols(struct object *object, struct confined *child, size_t room)
{
	int rc = confined_receive(child, &object->segments, sizeof(object->segments));

	if (!rc && object->segments.count > MAX_SEGMENTS)
		rc = -EBADMSG;
	if (!rc)
		rc = confined_receive_symbol_table(child, &object->functions, &room);
	if (!rc)
		rc = confined_receive_symbol_table(child, &object->variables, &room);
	if (rc)
		object_free(object);
	return rc;
}

static int receive_lines(struct object *object, struct confined *child, size_t room)
{
	int rc = confined_receive_symbol_table(child, &object->lines, &room);

	if (rc)
		symbol_table_free(&object->lines);
	return rc;
}

int object_load(struct object *object, enum object_part part, const struct object_source *source,
		size_t room)
{
	const struct confined_job job = {
		.run = part == OBJECT_SYMBOLS ? send_symbols : send_lines,
		.context = source,
		.files = { source->fd, source->debug_root },
		.max_bytes = MAX_PARSE_BYTES,
		.max_ms = MAX_PARSE_MS,
	};
	struct confined child;
	int rc = confined_start(&child, source->root, &job);

	if (rc)
		return rc;
	rc = part == OBJECT_SYMBOLS ? receive_symbols(object, &child, room)
				    : receive_lines(object, &child, room);
	confined_end(&child);
	return rc;
}

size_t object_bytes(const struct object *object)
{
	return symbol_table_bytes(&object->functions) + symbol_table_bytes(&object->variables) +
	       symbol_table_bytes(&object->lines);
}

void object_free(struct object *object)
{
	object->segments.count = 0;
	symbol_table_free(&object->functions);
	symbol_table_free(&object->variables);
	symbol_table_free(&object->lines);
}
