#include "node_facts.h"

#include "base/util.h"
#include <limits.h>

static int add_fact(struct page *page, struct fact fact, const char *text, const char *suffix)
{
	if (asprintf(&fact.text, "%s%s", text, suffix) < 0)
		return -ENOMEM;
	if (array_append(&page->facts, fact))
		return 0;
	free(fact.text);
	return -ENOMEM;
}

static int add_column_fact(struct page *page, struct fact fact, const struct row *row,
			   enum column_id id)
{
	struct value value = columns[id].get(row);
	bool has_suffix = columns[id].unit == UNIT_COUNT && value.figure.state == FIGURE_KNOWN;
	char cell[CELL_SIZE];

	fact.is_estimate = value.figure.is_estimate && value.figure.state == FIGURE_KNOWN;
	value.figure.is_estimate = false;
	value_format(cell, &value, columns[id].unit, TEXT_ASCII, INT_MAX);
	return add_fact(page, fact, cell, has_suffix ? "K" : "");
}

static int add_memory_fact(struct page *page, const char *label, int64_t bytes)
{
	char text[32] = "-";

	if (bytes != UNKNOWN_BYTES)
		snprintf(text, sizeof(text), "%.2fG", (double)bytes / GIB);
	return add_fact(page, (struct fact){ .label = label, .is_classic = true }, text, "");
}

int node_facts_add(struct page *page, const struct row *row)
{
	static const struct {
		const char *label;
		enum column_id column; /* or else: */
		enum memory_field field;
		bool is_new;
	} lines[] = {
		{ "CPU:", COLUMN_ONLINE_CPUS },
		{ "CPU%:", COLUMN_CPU_PCT },
		{ "RMA:", COLUMN_RMA },
		{ "LMA:", COLUMN_LMA },
		{ "REMOTE%:", COLUMN_REMOTE_PCT, .is_new = true },
		{ "MEM total:", COLUMN_MEM_TOTAL },
		{ "MEM free:", COLUMN_MEM_FREE },
		{ "MEM active:", .field = MEMORY_ACTIVE },
		{ "MEM inactive:", .field = MEMORY_INACTIVE },
		{ "Dirty:", .field = MEMORY_DIRTY },
		{ "Writeback:", .field = MEMORY_WRITEBACK },
		{ "Mapped:", .field = MEMORY_MAPPED },
		{ "Socket:", COLUMN_SOCKET, .is_new = true },
		{ "Distances:", COLUMN_DISTANCES, .is_new = true },
	};
	int rc = 0;

	for (size_t i = 0; !rc && i < COUNT_OF(lines); i++) {
		struct fact fact = { .label = lines[i].label, .is_classic = !lines[i].is_new };

		rc = lines[i].column ? add_column_fact(page, fact, row, lines[i].column)
				     : add_memory_fact(page, fact.label,
						       row->node->node.memory[lines[i].field]);
	}
	return rc;
}
