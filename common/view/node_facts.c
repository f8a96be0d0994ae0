#include "node_facts.h"

#include "base/util.h"
#include <limits.h>

static void add_fact(struct page *page, const char *label, struct fact fact, const char *text,
		     const char *suffix)
{
	snprintf(fact.label, sizeof(fact.label), "%s", label);
	fact.text = easprintf("%s%s", text, suffix);
	array_append(&page->facts, fact);
}

static void add_value_fact(struct page *page, const char *label, bool is_classic,
			   struct value value, enum unit unit)
{
	struct fact fact = { .is_classic = is_classic };
	bool has_suffix = unit == UNIT_COUNT && value.figure.state == FIGURE_KNOWN;
	char cell[CELL_SIZE];

	fact.is_estimate = value.figure.is_estimate && value.figure.state == FIGURE_KNOWN;
	value.figure.is_estimate = false;
	value_format(cell, &value, unit, TEXT_ASCII, INT_MAX);
	add_fact(page, label, fact, cell, has_suffix ? "K" : "");
}

static void add_memory_fact(struct page *page, const char *label, int64_t bytes)
{
	char text[32] = "-";

	if (bytes != UNKNOWN_BYTES)
		snprintf(text, sizeof(text), "%.2fG", (double)bytes / GIB);
	add_fact(page, label, (struct fact){ .is_classic = true }, text, "");
}

void node_facts_add(struct page *page, const struct row *row)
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
		{ "numa_miss:", COLUMN_NUMA_MISS, .is_new = true },
		{ "numa_foreign:", COLUMN_NUMA_FOREIGN, .is_new = true },
		{ "Pages promoted:", COLUMN_PROMOTED, .is_new = true },
		{ "Hint faults, all nodes:", COLUMN_HINT_FAULTS, .is_new = true },
		{ "Pages migrated, all nodes:", COLUMN_MIGRATED, .is_new = true },
		{ "Kind:", COLUMN_NODE_KIND, .is_new = true },
		{ "Clean page cache:", COLUMN_RECLAIMABLE, .is_new = true },
		{ "Shared memory:", COLUMN_SHMEM, .is_new = true },
		{ "Transparent huge pages:", COLUMN_NODE_THP, .is_new = true },
		{ "Hugetlb pools:", COLUMN_POOL_TOTAL, .is_new = true },
		{ "Hugetlb pools, free:", COLUMN_POOL_FREE, .is_new = true },
		{ "Socket:", COLUMN_SOCKET, .is_new = true },
		{ "Distances:", COLUMN_DISTANCES, .is_new = true },
	};

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		const struct column *column = &columns[lines[i].column];

		if (lines[i].column)
			add_value_fact(page, lines[i].label, !lines[i].is_new, column->get(row),
				       column->unit);
		else
			add_memory_fact(page, lines[i].label,
					row->node->node.memory[lines[i].field]);
	}
}

/* As in Intel's, a link's figure is what it sent. A socket's is shown apart if it is no node's. */
void node_facts_add_traffic(struct page *page, const struct node *node,
			    const struct traffics *traffics)
{
	const struct traffic *own = traffics_find(traffics, SCOPE_NODE, node->id, MEDIUM_DRAM);
	const struct traffic *socket =
		traffics_find(traffics, SCOPE_SOCKET, node->socket, MEDIUM_DRAM);

	array_for_each(link, traffics) {
		char label[sizeof(((struct fact *)0)->label)];

		snprintf(label, sizeof(label), "QPI/UPI %hd bandwidth:", (short)link->key.id);
		if (link->key.scope == SCOPE_LINK && link->key.socket == node->socket)
			add_value_fact(page, label, true,
				       (struct value){ traffic_count(own ? link : NULL,
								     QUANTITY_WRITE_BYTES) },
				       UNIT_MB);
	}
	add_value_fact(page, "Memory controller bandwidth:", true,
		       (struct value){ traffic_bytes(own) }, UNIT_MB);
	if (!own && socket)
		add_value_fact(page, "The whole socket's:", false,
			       (struct value){ traffic_bytes(socket) }, UNIT_MB);
}
