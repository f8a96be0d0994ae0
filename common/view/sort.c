/* The order of a table's rows. */
#include "base/util.h"
#include "view/table.h"
#include <string.h>

/* Ascending in every field. */
struct sort_key {
	enum {
		RANK_UNBOUNDED,
		RANK_KNOWN,
		RANK_UNKNOWN
	} rank;
	uint32_t position;
	union {
		double number;
		const char *text;
	};
};

static int compare_numbers(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;
	int order = COMPARE(a->rank, b->rank) ?: COMPARE(a->number, b->number);

	return order ?: COMPARE(a->position, b->position);
}

static int compare_texts(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;
	int order = COMPARE(a->rank, b->rank) ?: strverscmp(a->text, b->text);

	return order ?: COMPARE(a->position, b->position);
}

static struct sort_key key_of(const struct column *column, const struct row *row, size_t position)
{
	struct sort_key key = { .rank = RANK_UNKNOWN, .position = (uint32_t)position };
	struct value value = column->get(row);
	bool is_known = value.figure.state == FIGURE_KNOWN;

	if (is_known)
		key.rank = value.figure.is_unbounded ? RANK_UNBOUNDED : RANK_KNOWN;
	if (unit_is_text(column->unit))
		key.text = is_known ? value.text : "";
	else if (unit_sorts_ascending(column->unit))
		key.number = value.figure.number;
	else
		key.number = -value.figure.number;
	return key;
}

/* Row i is to come from @origins[i]. Most of a long table's rows stay where they are. */
static void permute(struct row *rows, uint32_t *origins, size_t count)
{
	for (uint32_t start = 0; start < count; start++) {
		struct row first;
		uint32_t at = start;

		if (origins[start] == start)
			continue;
		first = rows[start];
		for (uint32_t from; (from = origins[at]) != start; at = from) {
			rows[at] = rows[from];
			origins[at] = at;
		}
		rows[at] = first;
		origins[at] = at;
	}
}

void table_sort(struct table *table, enum column_id by)
{
	int (*compare)(const void *, const void *) =
		unit_is_text(columns[by].unit) ? compare_texts : compare_numbers;
	size_t count = table->rows.count, unsorted = count;
	struct sort_key *keys = emalloc(count * sizeof(*keys));
	uint32_t *origins = emalloc(count * sizeof(*origins));

	for (size_t i = 0; i < count; i++)
		keys[i] = key_of(&columns[by], &table->rows.items[i], i);
	/* The idle rows at the end are usually in order already, and there may be thousands. */
	while (unsorted && (unsorted == count || compare(&keys[unsorted - 1], &keys[unsorted]) < 0))
		unsorted--;
	qsort(keys, unsorted, sizeof(*keys), compare);
	for (size_t out = 0, head = 0, tail = unsorted; out < count; out++) {
		bool from_head =
			tail == count || (head < unsorted && compare(&keys[head], &keys[tail]) < 0);

		origins[out] = keys[from_head ? head++ : tail++].position;
	}
	permute(table->rows.items, origins, count);
	free(keys);
	free(origins);
	table->sorted_by = by;
}
