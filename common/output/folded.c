/* Call chains as flame graph tools read them: the frames from the outermost, then the count. */
#include "output/writers.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static void write_frame(FILE *out, const char *untrusted)
{
	char clean[CELL_SIZE];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	for (char *separator = clean; (separator = strchr(separator, ';'));)
		*separator = ':';
	fputs(*clean ? clean : "?", out);
}

/* The counts go by weight, and add up to the number of samples. */
void folded_write_report(FILE *out, const struct report *report)
{
	const struct table *table = &report->tables[0].table;
	double samples = 0, whole = 0, weight = 0;
	long long written = 0;

	array_for_each(row, &table->rows) {
		samples += (double)sample_group_sum(row->group).samples;
		whole += row->group->weight;
	}
	array_for_each(row, &table->rows) {
		const struct strings *frames = &row->group->names;
		long long count;

		weight += row->group->weight;
		count = weight ? llround(samples * weight / whole) - written : 0;
		if (!count)
			continue;
		written += count;
		write_frame(out, row->process->name.text);
		for (size_t i = frames->count; i-- > 0;) {
			fputc(';', out);
			write_frame(out, frames->items[i]);
		}
		fprintf(out, " %lld\n", count);
	}
}
