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
	if (column->unit == UNIT_TEXT)
		key.text = is_known ? value.text : "";
	else if (column->unit == UNIT_ID || unit_is_left_aligned(column->unit))
		key.number = value.figure.number;
	else
		key.number = -value.figure.number;
	return key;
}

int table_sort(struct table *table, enum column_id by)
{
	int (*compare)(const void *, const void *) =
		columns[by].unit == UNIT_TEXT ? compare_texts : compare_numbers;
	size_t count = table->rows.count, unsorted = count;
	struct sort_key *keys = calloc(count + 1, sizeof(*keys));
	struct row *sorted = calloc(count + 1, sizeof(*sorted));

	if (!keys || !sorted) {
		free(keys);
		free(sorted);
		return -ENOMEM;
	}
	for (size_t i = 0; i < count; i++)
		keys[i] = key_of(&columns[by], &table->rows.items[i], i);
	/* The idle rows at the end are usually in order already, and there may be thousands. */
	while (unsorted && (unsorted == count || compare(&keys[unsorted - 1], &keys[unsorted]) < 0))
		unsorted--;
	qsort(keys, unsorted, sizeof(*keys), compare);
	for (size_t out = 0, head = 0, tail = unsorted; out < count; out++) {
		bool from_head =
			tail == count || (head < unsorted && compare(&keys[head], &keys[tail]) < 0);

		sorted[out] = table->rows.items[keys[from_head ? head++ : tail++].position];
	}
	free(keys);
	free(table->rows.items);
	table->rows.items = sorted;
	table->rows.capacity = count + 1;
	table->sorted_by = by;
	return 0;
}
