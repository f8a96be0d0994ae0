/* The matrix of CPU nodes by memory nodes, as a grid. */
#include "screen.h"

#include "model/node_kind.h"

enum {
	LABEL_WIDTH = 9,
	CELL_WIDTH = 11,
	NARROW_CELL_WIDTH = 6,
	EXTRA_LINES = 3
};

static double percent_of(const struct table *table, int cpu_node, int memory_node)
{
	array_for_each(row, &table->rows)
		if (row->group->cpu_node == cpu_node && row->group->memory_node == memory_node)
			return columns[COLUMN_SHARE_PCT].get(row).figure.number;
	return 0;
}

/* The shade and the letter say what the colour does. */
static void draw_cell(const struct tui *tui, int line, int column, int width, double percent,
		      enum relation relation)
{
	static const char *const shades[][4] = { { "\u2591", "\u2592", "\u2593", "\u2588" },
						 { ".", ":", "*", "#" } };
	static const char letters[] = {
		[RELATION_UNKNOWN] = ' ', [RELATION_LOCAL] = ' ',   [RELATION_DIE] = 'd',
		[RELATION_SOCKET] = 's',  [RELATION_CPULESS] = 'c', [RELATION_REMOTE] = 'r'
	};
	int heat = (percent >= 5) + (percent >= 20) + (percent >= 50);
	enum look look = heat < 2 ? LOOK_WARNING : LOOK_ALARM;

	if (relation == RELATION_LOCAL)
		look = LOOK_BAR;
	for (int i = 0; i < (width == CELL_WIDTH ? 3 : 1); i++)
		column = screen_put(tui, line, column, look,
				    percent > 0 ? shades[tui->style == TEXT_ASCII][heat] : " ");
	screen_printf(tui, line, column, percent > 0 ? look : LOOK_PLAIN,
		      width == CELL_WIDTH ? "%5.1f%c" : "%3.0f%c", percent, letters[relation]);
}

static void draw_cpu_node(const struct tui *tui, const struct table *table, int line, int width,
			  int from)
{
	const struct frame *frame = table->rows.items[0].frame;
	int column = LABEL_WIDTH;

	screen_printf(tui, line, 1, LOOK_STRONG, "cpu %d", from);
	array_for_each(to, &frame->nodes) {
		if (node_is_empty(&to->node))
			continue;
		draw_cell(tui, line, column, width, percent_of(table, from, to->node.id),
			  frame_relation(frame, from, to->node.id));
		column += width;
	}
}

int draw_heat_map(const struct tui *tui, const struct table *table, int line, int room)
{
	int nodes = 0, cpu_nodes = 0, first_line = line, column = LABEL_WIDTH, width;
	const struct frame *frame;

	if (!table->rows.count)
		return 0;
	frame = table->rows.items[0].frame;
	array_for_each(node, &frame->nodes) {
		nodes += !node_is_empty(&node->node);
		cpu_nodes += node->node.cpu_count > 0;
	}
	width = LABEL_WIDTH + nodes * CELL_WIDTH <= COLS ? CELL_WIDTH : NARROW_CELL_WIDTH;
	if (!cpu_nodes || cpu_nodes + EXTRA_LINES > room || LABEL_WIDTH + nodes * width > COLS)
		return 0;
	screen_put(tui, line, 1, LOOK_STRONG, "memory");
	array_for_each(to, &frame->nodes) {
		if (node_is_empty(&to->node))
			continue;
		screen_printf(tui, line, column, LOOK_STRONG, "%*d", width == CELL_WIDTH ? 8 : 4,
			      to->node.id);
		column += width;
	}
	array_for_each(from, &frame->nodes)
		if (from->node.cpu_count)
			draw_cpu_node(tui, table, ++line, width, from->node.id);
	screen_put(tui, ++line, 1, LOOK_PLAIN,
		   "% of loads. d: another die  s: another socket  c: CPU-less  r: remote");
	return line + 2 - first_line;
}
