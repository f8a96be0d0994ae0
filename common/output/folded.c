/* Call chains as flame graph tools read them: the frames from the outermost, then the count. */
#include "writers.h"

#include <limits.h>
#include <string.h>

static void write_frame(FILE *out, const char *untrusted)
{
	char clean[CELL_SIZE];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	for (char *separator = clean; (separator = strchr(separator, ';'));)
		*separator = ':';
	fputs(*clean ? clean : "?", out);
}

int folded_write_report(FILE *out, const struct report *report)
{
	array_for_each(row, &report->tables[0].table.rows) {
		const struct strings *frames = &row->group->names;

		write_frame(out, row->process->name.text);
		for (size_t i = frames->count; i-- > 0;) {
			fputc(';', out);
			write_frame(out, frames->items[i]);
		}
		fprintf(out, " %llu\n", (unsigned long long)row->group->weight);
	}
	return 0;
}
