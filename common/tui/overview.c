/* A line for each node, above the list of processes. */
#include "screen.h"

#include "base/util.h"
#include <math.h>

enum {
	NODE_TEXT_WIDTH = 54,  /* without the bars */
	SHORT_NODE_WIDTH = 36, /* without the memory too */
	TRAFFIC_WIDTH = 20,
	MAX_BAR_WIDTH = 10,
	MIN_BAR_WIDTH = 4
};

enum look look_for_remote(struct figure percent)
{
	if (percent.state != FIGURE_KNOWN || percent.number < 20)
		return LOOK_PLAIN;
	return percent.number < 50 ? LOOK_WARNING : LOOK_ALARM;
}

static int draw_bar(const struct tui *tui, int line, int column, int width, double share)
{
	bool is_ascii = tui->style == TEXT_ASCII;
	long filled = lround(share * width);

	for (int i = 0; i < width; i++)
		column = i < filled ? screen_put(tui, line, column, LOOK_BAR,
						 is_ascii ? "#" : "\u2588")
				    : screen_put(tui, line, column, LOOK_PLAIN,
						 is_ascii ? "." : "\u2591");
	return column;
}

static int draw_percent(const struct tui *tui, int line, int column, enum look look,
			struct figure percent)
{
	char text[16] = "-";

	if (percent.state == FIGURE_KNOWN)
		snprintf(text, sizeof(text), "%s%.0f%%", percent.is_estimate ? "~" : "",
			 percent.number);
	return screen_printf(tui, line, column, look, " %5s", text);
}

static int draw_memory(const struct tui *tui, int line, int column, int bar_width,
		       const struct node *node)
{
	double total = (double)node->memory[MEMORY_TOTAL] / GIB,
	       used = total - (double)node->memory[MEMORY_FREE] / GIB;
	bool is_known =
		node->memory[MEMORY_TOTAL] > 0 && node->memory[MEMORY_FREE] != UNKNOWN_BYTES;
	int decimals = total < 10;
	char text[48] = "-";

	if (is_known)
		snprintf(text, sizeof(text), "%.*f/%.*fG", decimals, used, decimals, total);
	column = screen_put(tui, line, column, LOOK_PLAIN, bar_width ? "  mem " : "  mem");
	column = draw_bar(tui, line, column, bar_width, is_known ? used / total : 0);
	return screen_printf(tui, line, column, LOOK_PLAIN, " %10s", text);
}

/* Where its socket has other nodes too, the figure is the socket's and says so. */
static void draw_traffic(const struct tui *tui, const struct row *row, int line, int column,
			 int end)
{
	struct value rate = columns[COLUMN_TOTAL_RATE].get(row),
		     trend = columns[COLUMN_TREND].get(row);
	char cell[CELL_SIZE];

	value_format(cell, &rate, UNIT_RATE, tui->style, TRAFFIC_WIDTH);
	if (column + TRAFFIC_WIDTH <= end)
		column = screen_printf(tui, line, column, LOOK_PLAIN, "  %6s %6s GB/s",
				       row->traffic->key.scope == SCOPE_NODE ? "dram" : "socket",
				       cell);
	value_format(cell, &trend, UNIT_TREND, tui->style, TREND_LENGTH);
	if (column + 1 + TREND_LENGTH <= end)
		screen_put(tui, line, column + 1, LOOK_BAR, cell);
}

static void draw_node(const struct tui *tui, const struct row *row, int line, int column, int width)
{
	struct figure cpu = columns[COLUMN_CPU_PCT].get(row).figure,
		      remote = columns[COLUMN_REMOTE_PCT].get(row).figure;
	int spare = width - NODE_TEXT_WIDTH - (row->traffic ? TRAFFIC_WIDTH : 0);
	int bar_width = MIN(spare / 2, MAX_BAR_WIDTH), end = column + width;
	const struct frame *frame = row->frame;
	int digits = snprintf(NULL, 0, "%d", frame->nodes.items[frame->nodes.count - 1].node.id);

	if (bar_width < MIN_BAR_WIDTH)
		bar_width = 0;
	column = screen_printf(tui, line, column, LOOK_STRONG, "node %-*d", digits,
			       row->node->node.id);
	column = screen_put(tui, line, column, LOOK_PLAIN, bar_width ? "  cpu " : "  cpu");
	column = draw_bar(tui, line, column, bar_width, cpu.number / 100);
	column = draw_percent(tui, line, column, LOOK_PLAIN, cpu);
	if (width >= NODE_TEXT_WIDTH)
		column = draw_memory(tui, line, column, bar_width, &row->node->node);
	column = screen_put(tui, line, column, LOOK_PLAIN, "  remote");
	column = draw_percent(tui, line, column, look_for_remote(remote), remote);
	if (row->traffic && spare >= 0)
		draw_traffic(tui, row, line, column, end);
}

static void draw_entry(const struct tui *tui, const struct browser *browser, struct row row,
		       int line, int column, int width)
{
	const struct traffics *traffics = &browser->model->traffics;
	const struct node *node = &row.node->node;

	if (row.text) {
		screen_printf(tui, line, column, LOOK_PLAIN, "%.*s", width - 1, row.text);
		return;
	}
	row.history = &browser->history;
	row.traffic = traffics_find(traffics, SCOPE_NODE, node->id, MEDIUM_DRAM)
			      ?: traffics_find(traffics, SCOPE_SOCKET, node->socket, MEDIUM_DRAM);
	draw_node(tui, &row, line, column, width);
}

int draw_node_lines(const struct tui *tui, const struct browser *browser, int line, int room)
{
	struct table table = { 0 };
	int nodes, across = 1, shown, lines;

	if (room < 1)
		return 0;
	table_add_nodes(&table, browser->model, &(struct selection){ .folds_empty_nodes = true });
	nodes = (int)table.rows.count;
	while (across * room < nodes && COLS / (across + 1) >= SHORT_NODE_WIDTH)
		across++;
	lines = MIN((nodes + across - 1) / across, room);
	shown = lines * across < nodes ? lines * across - 1 : nodes;
	for (int i = 0; i < shown; i++)
		draw_entry(tui, browser, table.rows.items[i], line + i % lines,
			   i / lines * (COLS / across), COLS / across);
	if (shown && shown < nodes)
		screen_printf(tui, line + lines - 1, (across - 1) * (COLS / across), LOOK_PLAIN,
			      "%d more nodes: press N", nodes - shown);
	table_free(&table);
	return shown ? lines : 0;
}
