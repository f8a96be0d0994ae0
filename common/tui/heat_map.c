/* The matrix of CPU nodes by memory nodes, as a grid. */
#include "screen.h"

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

int draw_heat_map(const struct tui *tui, const struct table *table, int line, int room)
{
	const struct frame *frame = table->rows.count ? table->rows.items[0].frame : NULL;
	int nodes = frame ? (int)frame->nodes.count : 0, cpu_nodes = 0, first_line = line;
	int width = LABEL_WIDTH + nodes * CELL_WIDTH <= COLS ? CELL_WIDTH : NARROW_CELL_WIDTH;

	for (int i = 0; i < nodes; i++)
		cpu_nodes += frame->nodes.items[i].node.cpu_count > 0;
	if (!cpu_nodes || cpu_nodes + EXTRA_LINES > room || LABEL_WIDTH + nodes * width > COLS)
		return 0;
	screen_put(tui, line, 1, LOOK_STRONG, "memory");
	for (int to = 0; to < nodes; to++)
		screen_printf(tui, line, LABEL_WIDTH + to * width, LOOK_STRONG, "%*d",
			      width == CELL_WIDTH ? 8 : 4, frame->nodes.items[to].node.id);
	array_for_each(from, &frame->nodes) {
		if (!from->node.cpu_count)
			continue;
		screen_printf(tui, ++line, 1, LOOK_STRONG, "cpu %d", from->node.id);
		for (int to = 0; to < nodes; to++) {
			int id = frame->nodes.items[to].node.id;

			draw_cell(tui, line, LABEL_WIDTH + to * width, width,
				  percent_of(table, from->node.id, id),
				  frame_relation(frame, from->node.id, id));
		}
	}
	screen_put(tui, ++line, 1, LOOK_PLAIN,
		   "% of loads. d: another die  s: another socket  c: CPU-less  r: remote");
	return line + 2 - first_line;
}
