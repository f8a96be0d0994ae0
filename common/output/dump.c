#include "output/dump.h"

#include "base/util.h"
#include <ctype.h>
#include <limits.h>
#include <string.h>

enum {
	FRAME_LINES = 10, /* of Intel's screen, around the list */
	NAME_BYTES = 11,
	PATH_BYTES = 31,
	LABEL_WIDTH = 30,
	FACT_WIDTH = 15,
};

/* Right-aligned, and apart from the field before even when it overflows. */
static void write_field(FILE *out, const char *text, int width, bool is_first)
{
	fprintf(out, "%s%*s", !is_first && (int)strlen(text) >= width ? " " : "", width, text);
}

static void write_header(FILE *out, const struct classic_column *classic, enum column_id starred,
			 bool is_thread)
{
	for (const struct classic_column *column = classic; column->id; column++) {
		const char *title =
			columns[is_thread && column->id == COLUMN_PID ? COLUMN_TID : column->id]
				.title;
		/* Intel's doubles the percent sign, and parsers have come to expect it. */
		bool is_percent = column->id == COLUMN_CPU_PCT || column->id == COLUMN_ACCESS_PCT;
		char text[32];

		snprintf(text, sizeof(text), "%s%s%s", column->id == starred ? "*" : "", title,
			 is_percent ? "%" : "");
		write_field(out, text, column->width + is_percent, column == classic);
	}
	fputc('\n', out);
}

/* Empty for anonymous memory, and "../tail" for a long path. */
static void format_path(char cell[CELL_SIZE], const struct row *row, const char *path)
{
	const struct profile *profile = row->frame->profile;
	size_t length = strlen(path), kept = PATH_BYTES - strlen("../");
	char text[PATH_BYTES + 1] = "";

	if (length > PATH_BYTES)
		snprintf(text, sizeof(text), "../%s",
			 path + length - kept + (path[length - kept] == '/'));
	else if (row->group->area == NO_ENTRY || *profile->areas.items[row->group->area].name)
		snprintf(text, sizeof(text), "%s", path);
	text_clean(cell, CELL_SIZE, text, TEXT_PRINTABLE, INT_MAX);
}

static void write_row(FILE *out, const struct classic_column *classic, const struct row *row)
{
	for (const struct classic_column *column = classic; column->id; column++) {
		struct value value =
			columns[row->thread && column->id == COLUMN_PID ? COLUMN_TID : column->id]
				.get(row);
		enum unit unit = columns[column->id].unit;
		char cell[CELL_SIZE], name[NAME_BYTES + 1];

		value.figure.is_estimate = false;
		if (value.figure.state == FIGURE_EMPTY)
			value.figure.state = FIGURE_KNOWN;
		if (unit == UNIT_TEXT && value.figure.state == FIGURE_KNOWN) {
			text_clean(name, sizeof(name), value.text, TEXT_PRINTABLE, INT_MAX);
			value.text = name;
		}
		if (unit == UNIT_PATH && value.figure.state == FIGURE_KNOWN)
			format_path(cell, row, value.text);
		else if (unit == UNIT_BYTES && value.figure.state == FIGURE_KNOWN)
			format_size(cell, sizeof(cell), (uint64_t)value.figure.number);
		else
			value_format(cell, &value, unit, TEXT_PRINTABLE, INT_MAX);
		write_field(out, cell, column->width, column == classic);
	}
	fputc('\n', out);
}

static bool is_idle(const struct row *row)
{
	return row->group ? !row->group->loads && !row->group->stores && !row->group->weight
			  : !row->activity;
}

static void write_rows(FILE *out, const struct page *page, const struct table *table,
		       int screen_lines)
{
	const struct window *window = &windows[page->window];
	size_t idle_room = SIZE_MAX;

	if (window->lists_tasks || page->window == WINDOW_AREAS) {
		idle_room = (size_t)MAX(screen_lines - FRAME_LINES, 0);
		array_for_each(row, &table->rows)
			idle_room = excess(idle_room, !is_idle(row));
	}
	if (page->window != WINDOW_RANGES)
		write_header(out, window->classic,
			     window->command_columns ? table->sorted_by : COLUMN_NONE,
			     table->rows.count && table->rows.items[0].thread);
	array_for_each(row, &table->rows) {
		if (is_idle(row) && !idle_room)
			continue;
		idle_room -= is_idle(row);
		write_row(out, window->classic, row);
	}
}

static void write_line(FILE *out, const char *prefix, const char *untrusted)
{
	char clean[CELL_SIZE];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	fprintf(out, "%s%s\n", prefix, clean);
}

static void write_chains(FILE *out, const struct table *frames)
{
	int chains = 0;

	fputs("Call-chain list:\n\n", out);
	array_for_each(row, &frames->rows) {
		if (!row->depth) {
			fputs(chains ? " \n" : "", out);
			fprintf(out, "<- call-chain %d: ->\n", ++chains);
		}
		write_line(out, "", columns[COLUMN_FRAME].get(row).text);
	}
	if (!chains)
		fputs("<- Detecting call-chain ... -> \n", out);
}

void dump_write_page(FILE *out, const struct page *page, int screen_lines)
{
	bool has_chains = page->window == WINDOW_CHAINS || page->window == WINDOW_AREA_CHAINS;

	write_line(out, "\n*** ", page->title);
	if (*page->subtitle)
		write_line(out, "\n*** ", page->subtitle);
	if (windows[page->window].classic)
		write_rows(out, page, has_chains ? &page->preface : &page->table, screen_lines);
	if (has_chains)
		write_chains(out, &page->table);
	array_for_each(fact, &page->facts)
		if (fact->is_classic)
			fprintf(out, "%-*s%*s\n", LABEL_WIDTH, fact->label, FACT_WIDTH, fact->text);
}

void dump_write_key(FILE *out, int key)
{
	fprintf(out, "\n<-- User hit the key '%c' (ascii = %d) -->\n", tolower(key), tolower(key));
}
