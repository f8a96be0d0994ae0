/* The chains view as a flame graph of nested boxes. Widths go by weight, as in folded stacks. */
#include "html.h"

#include "base/memory.h"
#include "base/util.h"
#include <string.h>

/* Browsers flatten elements that nest much deeper. */
#define MAX_DEPTH 200
/* Of the whole. This bounds the page. */
#define MIN_SHARE 0.001

struct flame {
	FILE *out;
	double weight;
	const char *mark;
};

/* Depth 0 is the process, and 1 the outermost function. NULL past the sampled one. */
static const char *function_at(const struct row *row, size_t depth)
{
	const struct strings *names = &row->group->names;

	return depth <= names->count ? names->items[names->count - depth] : NULL;
}

static int compare_at(const struct row *a, const struct row *b, size_t depth)
{
	const char *left, *right;

	if (!depth)
		return COMPARE(a->process, b->process);
	left = function_at(a, depth);
	right = function_at(b, depth);
	return left && right ? strcmp(left, right) : !!left - !!right;
}

static int compare_chains(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = 0;

	for (size_t depth = 0; !order && depth <= a->group->names.count + 1; depth++)
		order = compare_at(a, b, depth);
	return order;
}

static void write_name(FILE *out, const struct row *row, size_t depth)
{
	if (depth)
		html_text(out, function_at(row, depth));
	else
		html_process(out, row);
}

/* The sorted chains from @row to @end agree above @depth, where their box has the weight @outer. */
static void write_boxes(const struct flame *flame, const struct row *row, const struct row *end,
			size_t depth, double outer)
{
	FILE *out = flame->out;

	for (const struct row *next = row; row < end && depth < MAX_DEPTH; row = next) {
		double weight = 0, samples = 0;

		for (; next < end && !compare_at(row, next, depth); next++) {
			weight += next->group->weight;
			samples += html_number(COLUMN_SAMPLES, next);
		}
		if ((depth && !function_at(row, depth)) || weight < MIN_SHARE * flame->weight)
			continue;
		fprintf(out, "<div class=\"call\" style=\"--share:%.3f%%\"><button title=\"",
			100 * weight / outer);
		write_name(out, row, depth);
		fprintf(out, ": %s%.1f%%, %.0f samples\">", flame->mark,
			100 * weight / flame->weight, samples);
		write_name(out, row, depth);
		fprintf(out, " <small>%s%.1f%%</small></button><div>\n", flame->mark,
			100 * weight / flame->weight);
		write_boxes(flame, row, next, depth + 1, weight);
		fputs("</div></div>", out);
	}
}

void html_flame(FILE *out, const struct report *report, const struct table *table)
{
	const enum chain_event remote = (enum chain_event)COUNTER_RMA;
	enum chain_event event = report->event == CHAIN_EACH ? remote : report->event;
	struct flame flame = { out, .mark = frame_has_estimates(report->frame) ? "~" : "" };
	struct row *chains = ecalloc(table->rows.count, sizeof(*chains));
	size_t count = 0;

	array_for_each(row, &table->rows) {
		if (row->group->key.kind != event)
			continue;
		chains[count++] = *row;
		flame.weight += row->group->weight;
	}
	if (flame.weight > 0) {
		qsort(chains, count, sizeof(*chains), compare_chains);
		fprintf(out,
			"<div class=\"flame\"><div class=\"call\"><button>all %s samples"
			"</button><div>\n",
			event == remote ? "remote" : chain_event_name(event));
		write_boxes(&flame, chains, chains + count, 0, flame.weight);
		fputs("</div></div></div>\n<p class=\"chosen aside\" aria-live=\"polite\"></p>\n",
		      out);
	} else {
		html_absence(out, event != remote ? "No sample is of the chosen event."
						  : "No sampled access was remote.");
	}
	free(chains);
}
