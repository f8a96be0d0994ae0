#include "object.h"

#include "debug_file.h"
#include "elf_lines.h"
#include "elf_symbols.h"
#include "function_bounds.h"
#include "safe_open.h"
#include <string.h>

void object_source_close(const struct object_source *source)
{
	close_if_open(source->debug_root);
	close_if_open(source->download);
}

int object_source_start(const struct object_source *source, confined_fn *run,
			struct confined *child)
{
	const struct confined_job job = {
		.run = run,
		.context = source,
		.files = { source->fd, source->debug_root, source->download },
		.max_bytes = MAX_PARSE_BYTES,
		.max_ms = MAX_PARSE_MS,
	};

	return confined_start(child, source->root, &job);
}

Elf *object_source_begin(const struct object_source *source)
{
	Elf *elf = elf_file_begin(source->fd);

	return elf && (!source->build_id || elf_file_has_build_id(elf, source->build_id)) ? elf
											  : NULL;
}

/* A file without any symbol still has the bounds of its functions. */
static bool read_symbols(Elf *elf, struct object *object)
{
	return !elf || elf_symbols_read(elf, &object->functions, &object->variables) != -EFBIG;
}

/* These two run in the child, whose end frees everything. */
static void send_symbols(const void *context, int out)
{
	Elf *elf = object_source_begin(context), *full;
	struct object object = { 0 };

	if (!elf || !elf_file_read_segments(elf, &object.outline.segments))
		return;
	elf_file_read_build_id(elf, &object.outline.id);
	object.outline.has_debug_info =
		debug_file_with(elf, context, SHT_PROGBITS, ".debug_info") != NULL;
	full = debug_file_with(elf, context, SHT_SYMTAB, NULL);
	if (!confined_lock_down() || !read_symbols(full ?: elf, &object) ||
	    (!full && !read_symbols(debug_file_embedded(elf), &object)) ||
	    function_bounds_read(elf, &object.functions, &object.unnamed_functions))
		return;
	confined_send(out, &object.outline, sizeof(object.outline));
	confined_send_symbol_table(out, &object.functions);
	confined_send_symbol_table(out, &object.unnamed_functions);
	confined_send_symbol_table(out, &object.variables);
}

static void send_lines(const void *context, int out)
{
	Elf *elf = object_source_begin(context);
	struct symbol_table lines = { 0 };

	if (!elf)
		return;
	elf = debug_file_with(elf, context, SHT_PROGBITS, ".debug_line") ?: elf;
	if (confined_lock_down() && !elf_lines_read(elf, &lines))
		confined_send_symbol_table(out, &lines);
}

/* The build id becomes part of a path and of a URL. */
static bool is_sound(const struct object_outline *outline)
{
	const char *id = outline->id.hex;

	return outline->segments.count <= MAX_SEGMENTS && !id[sizeof(outline->id.hex) - 1] &&
	       !id[strspn(id, "0123456789abcdef")];
}

static int receive_symbols(struct object *object, struct confined *child, size_t room)
{
	struct object_outline outline;
	int rc = confined_receive(child, &outline, sizeof(outline));

	if (!rc && !is_sound(&outline))
		rc = -EBADMSG;
	if (!rc)
		rc = confined_receive_symbol_table(child, &object->functions, &room);
	if (!rc)
		rc = confined_receive_symbol_table(child, &object->unnamed_functions, &room);
	if (!rc)
		rc = confined_receive_symbol_table(child, &object->variables, &room);
	if (rc)
		object_free(object);
	else
		object->outline = outline;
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
	struct confined child;
	int rc = object_source_start(source, part == OBJECT_SYMBOLS ? send_symbols : send_lines,
				     &child);

	if (rc)
		return rc;
	rc = part == OBJECT_SYMBOLS ? receive_symbols(object, &child, room)
				    : receive_lines(object, &child, room);
	confined_end(&child);
	return rc;
}

bool object_gets_download(struct object *object, struct downloads *downloads)
{
	int fd = -ENOENT;

	if (object->download != DOWNLOAD_DUE || !object->outline.segments.count)
		return false;
	if (!object->outline.has_debug_info)
		fd = downloads_open(downloads, DOWNLOAD_DEBUG_FILE, object->outline.id.hex);
	if (fd != -EINPROGRESS)
		object->download = fd < 0 ? DOWNLOAD_NONE : DOWNLOAD_IN_USE;
	close_if_open(fd);
	return fd >= 0;
}

int object_open_download(const struct object *object, struct downloads *downloads)
{
	return object->download == DOWNLOAD_IN_USE
		       ? downloads_open(downloads, DOWNLOAD_DEBUG_FILE, object->outline.id.hex)
		       : -ENOENT;
}

size_t object_bytes(const struct object *object)
{
	return symbol_table_bytes(&object->functions) +
	       symbol_table_bytes(&object->unnamed_functions) +
	       symbol_table_bytes(&object->variables) + symbol_table_bytes(&object->lines);
}

void object_free(struct object *object)
{
	object->outline.segments.count = 0;
	symbol_table_free(&object->unnamed_functions);
	symbol_table_free(&object->functions);
	symbol_table_free(&object->variables);
	symbol_table_free(&object->lines);
}
