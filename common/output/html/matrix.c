/* The node_matrix view as a heat map. */
#include "html.h"

#include "base/util.h"
#include <limits.h>

/* Beyond this, a cell has room for its share only. */
#define ROOMY_NODES 8
/* It sorts after every node, and so leaves the diagonal in place. */
#define UNKNOWN_NODE INT_MAX

static int node_of(enum column_id id, const struct row *row)
{
	struct figure node = columns[id].get(row).figure;

	return node.state == FIGURE_KNOWN ? (int)node.number : UNKNOWN_NODE;
}

/* The nodes that have CPUs, or memory, and any other that a row names, such as an unknown one. */
static void list_nodes(struct ids *nodes, enum column_id id, const struct table *table)
{
	array_for_each(node, &table->rows.items[0].frame->nodes)
		if (id == COLUMN_CPU_NODE ? node->node.cpu_count
					  : node->node.memory[MEMORY_TOTAL] != 0)
			ids_insert(nodes, node->node.id);
	array_for_each(row, &table->rows)
		ids_insert(nodes, node_of(id, row));
}

static void write_node(FILE *out, const char *scope, const char *what, int node)
{
	if (node == UNKNOWN_NODE)
		fprintf(out, "<th scope=\"%s\">%s<br>unknown node</th>", scope, what);
	else
		fprintf(out, "<th scope=\"%s\">%s<br>node %d</th>", scope, what, node);
}

static void write_route(FILE *out, const struct row *row, double largest)
{
	int from = node_of(COLUMN_CPU_NODE, row), to = node_of(COLUMN_MEM_NODE, row);
	double from_caches = html_number(COLUMN_REMOTE_CACHE, row);
	/* A page can be local while its line comes from another node's cache. */
	bool is_local = from == to && 2 * from_caches <= html_number(COLUMN_SAMPLES, row);
	bool is_located = from != UNKNOWN_NODE && to != UNKNOWN_NODE;
	const char *kind = is_local ? "local" : "remote";

	fprintf(out, "<td class=\"%s\" style=\"--heat:%.2f\" title=\"", is_located ? kind : "other",
		largest ? html_number(COLUMN_SHARE_PCT, row) / largest : 0);
	html_cell(out, COLUMN_SAMPLES, row);
	fputs(" samples; served by a remote cache: ", out);
	html_cell(out, COLUMN_REMOTE_CACHE, row);
	fputs("; relation: ", out);
	html_cell(out, COLUMN_RELATION, row);
	fputs("; distance: ", out);
	html_cell(out, COLUMN_DISTANCE, row);
	fputs("\"><b>", out);
	html_cell(out, COLUMN_SHARE_PCT, row);
	fprintf(out, "%s</b><small>%s",
		columns[COLUMN_SHARE_PCT].get(row).figure.state == FIGURE_KNOWN ? "%" : "",
		is_located ? kind : "not located");
	if (from_caches)
		fprintf(out, "<br>%.0f%% from remote caches",
			100 * from_caches / html_number(COLUMN_SAMPLES, row));
	if (html_number(COLUMN_LATENCY_CYCLES, row)) {
		fputs("<br>", out);
		html_cell(out, COLUMN_LATENCY_CYCLES, row);
		fputs(" cycles", out);
	}
	fputs("</small></td>", out);
}

static const struct row *find_route(const struct table *table, int from, int to)
{
	array_for_each(row, &table->rows)
		if (node_of(COLUMN_CPU_NODE, row) == from && node_of(COLUMN_MEM_NODE, row) == to)
			return row;
	return NULL;
}

static void write_grid(FILE *out, const struct table *table, const struct ids *cpus,
		       const struct ids *memories)
{
	double largest = 0;

	array_for_each(row, &table->rows)
		largest = MAX(largest, html_number(COLUMN_SHARE_PCT, row));
	fprintf(out,
		"<div class=\"scroll wide\" tabindex=\"0\"><table "
		"class=\"matrix%s\">\n<tr><th></th>",
		memories->count > ROOMY_NODES ? " dense" : "");
	array_for_each(to, memories)
		write_node(out, "col", "memory on", *to);
	array_for_each(from, cpus) {
		fputs("</tr>\n<tr>", out);
		write_node(out, "row", "CPUs of", *from);
		array_for_each(to, memories) {
			const struct row *row = find_route(table, *from, *to);

			if (row)
				write_route(out, row, largest);
			else
				fputs("<td class=\"unknown\"><small>no samples</small></td>", out);
		}
	}
	fputs("</tr>\n</table></div>\n", out);
}

void html_matrix(FILE *out, const struct report *report, const struct table *table)
{
	struct ids cpus = { 0 }, memories = { 0 };

	list_nodes(&cpus, COLUMN_CPU_NODE, table);
	list_nodes(&memories, COLUMN_MEM_NODE, table);
	write_grid(out, table, &cpus, &memories);
	html_table_of_chart(out, report, table);
	array_free(&cpus);
	array_free(&memories);
}
