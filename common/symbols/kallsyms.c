#include "kallsyms.h"

#include "base/util.h"
#include <ctype.h>
#include <string.h>

/* The file gives no sizes. A longer way to the next symbol is a gap, not a function. */
#define MAX_FUNCTION_BYTES (128 * KIB)
#define SMALLEST_PAGE_BYTES (4 * KIB)
/* The rank of a symbol that only ends the function before it. */
#define BOUNDARY UINT32_MAX

static bool is_function(char type, const char *name)
{
	return strchr("tTwW", type) && strcmp(name, "_etext") != 0 &&
	       strcmp(name, "_einittext") != 0;
}

/* "ADDRESS TYPE NAME", perhaps with "\t[MODULE]". */
static int add_line(struct symbol_table *functions, char *line, struct kallsyms_anchor *anchor)
{
	struct symbol_entry entry = { .start = strtoull(line, &line, 16), .rank = BOUNDARY };
	char *name;
	int rc;

	if (line[0] != ' ' || !line[1] || line[2] != ' ')
		return 0;
	name = line + 3;
	if (anchor && strchr(name, '\t'))
		return 0;
	name[strcspn(name, "\t\n")] = '\0';
	if (anchor && !strcmp(name, anchor->name))
		anchor->address = entry.start;
	/* The padding before each function would double the table. */
	if (!strncmp(name, "__pfx_", strlen("__pfx_")))
		return 0;
	if (!is_function(line[1], name))
		return entry.start ? symbol_table_add(functions, entry) : 0;
	if (!entry.start)
		return -EPERM;
	entry.rank = symbol_table_rank(name, isupper((unsigned char)line[1]));
	rc = symbol_table_add_name(functions, name, &entry.name);
	return rc ?: symbol_table_add(functions, entry);
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct symbol_entry *)a)->start,
		       ((const struct symbol_entry *)b)->start);
}

/* Before a gap, only the page that a function starts in is taken to be its own. */
static void set_ends(struct symbol_table *functions)
{
	size_t next = 0;

	array_sort(functions, compare_starts);
	array_for_each(entry, functions) {
		while (next < functions->count && functions->items[next].start <= entry->start)
			next++;
		if (entry->rank == BOUNDARY)
			continue;
		if (next < functions->count &&
		    functions->items[next].start - entry->start <= MAX_FUNCTION_BYTES)
			entry->end = functions->items[next].start;
		else
			entry->end = (entry->start | (SMALLEST_PAGE_BYTES - 1)) + 1;
	}
}

/* Gives back the room that boundaries and aliases took. */
static void shrink(struct symbol_table *functions)
{
	functions->items =
		ereallocarray(functions->items, functions->count, sizeof(*functions->items));
	functions->capacity = functions->count;
}

void kallsyms_read(struct symbol_table *functions, FILE *file, struct kallsyms_anchor *anchor)
{
	char line[1024]; /* twice the kernel's longest name */
	int rc = 0;

	if (!file)
		return;
	while (!rc && fgets(line, sizeof(line), file))
		rc = add_line(functions, line, anchor);
	fclose(file);
	if (rc) {
		symbol_table_free(functions);
		return;
	}
	set_ends(functions);
	symbol_table_order(functions);
	shrink(functions);
}
