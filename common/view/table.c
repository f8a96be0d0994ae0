#include "view/table.h"

#include "base/util.h"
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

struct row process_row(const struct model *model, size_t process)
{
	return (struct row){ .frame = model->frame,
			     .process = &model->frame->processes.items[process],
			     .activity = model->processes[process] };
}

struct row thread_row(const struct model *model, size_t thread)
{
	struct row row = process_row(model, model->frame->threads.items[thread].process);

	row.thread = &model->frame->threads.items[thread];
	row.activity = model->threads[thread];
	return row;
}

static bool is_selected(const struct selection *selection, const struct row *row)
{
	return scope_includes(selection->scope, row->process) &&
	       (!selection->text || process_matches_text(row->process, selection->text));
}

int table_add_processes(struct table *table, const struct model *model,
			const struct selection *selection)
{
	bool with_idle = selection->with_idle || selection->scope->pids.count;

	if (!array_reserve(&table->rows, table->rows.count + model->frame->processes.count))
		return -ENOMEM;
	/* Those that ran come first, so that they stay ahead of the idle ones in a tie. */
	for (int idle = 0; idle <= with_idle; idle++) {
		for (size_t i = 0; i < model->frame->processes.count; i++) {
			struct row row = process_row(model, i);

			if ((row.activity == NULL) == idle && is_selected(selection, &row))
				table->rows.items[table->rows.count++] = row;
		}
	}
	return 0;
}

int table_add_threads(struct table *table, const struct model *model,
		      const struct selection *selection)
{
	for (size_t i = 0; i < model->frame->threads.count; i++) {
		struct row row = thread_row(model, i);

		if (row.activity && is_selected(selection, &row) &&
		    !array_append(&table->rows, row))
			return -ENOMEM;
	}
	return 0;
}

int table_add_threads_of(struct table *table, const struct model *model, size_t process,
			 const char *text)
{
	for (size_t i = 0; i < model->frame->threads.count; i++) {
		const struct frame_thread *thread = &model->frame->threads.items[i];

		if (thread->process == process && (!text || strstr(thread->name.text, text)) &&
		    !array_append(&table->rows, thread_row(model, i)))
			return -ENOMEM;
	}
	return table_sort(table, COLUMN_TID);
}

int table_add_nodes_of(struct table *table, struct row task)
{
	array_for_each(node, &task.frame->nodes) {
		task.node = node;
		if (!array_append(&table->rows, task))
			return -ENOMEM;
	}
	return 0;
}

int table_add_nodes(struct table *table, const struct frame *frame)
{
	return table_add_nodes_of(table, (struct row){ .frame = frame });
}

static int compare_numbers(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	return COMPARE(a->rank, b->rank) ?: COMPARE(a->number, b->number) ?: COMPARE(a->position, b->position);
}

static int compare_texts(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	return COMPARE(a->rank, b->rank) ?: strverscmp(a->text, b->text) ?: COMPARE(a->position, b->position);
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

void table_ask(const struct table *table, const enum column_id *shown, size_t first, size_t count,
	       struct source *source)
{
	unsigned int details = 0;

	for (; *shown; shown++)
		details |= columns[*shown].details;
	for (size_t i = first; details && i < table->rows.count && i - first < count; i++)
		source_ask(source, table->rows.items[i].process, table->rows.items[i].activity,
			   details);
}

void table_free(struct table *table)
{
	array_free(&table->rows);
}
