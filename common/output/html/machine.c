/* A picture of the machine: its nodes, what each has, and the traffic between them. */
#include "html.h"

#include "base/util.h"
#include "model/node_kind.h"
#include <math.h>

enum {
	/* More would overlap on the ring. The matrix has them all. */
	MAX_DRAWN_NODES = 16,
	RING_RADIUS = 118,
	DISC_RADIUS = 21,
	MARGIN = 26,
	LANE = 8, /* from the middle, so that the two directions lie side by side */
	MAX_LISTED_DEVICES = 8,
};

/* Smaller shares would hide the others. */
#define MIN_DRAWN_PCT 0.5
#define MIN_LABELLED_PCT 5

struct point {
	double x, y;
};

struct picture {
	FILE *out;
	ARRAY(const struct frame_node *) nodes;
};

/* On a ring, from the left. */
static struct point place_at(const struct picture *picture, size_t index)
{
	double angle = 2 * M_PI * (double)index / (double)picture->nodes.count;

	return (struct point){ -RING_RADIUS * cos(angle), -RING_RADIUS * sin(angle) };
}

/* False for a node that is not drawn. */
static bool place_of(const struct picture *picture, enum column_id id, const struct row *row,
		     struct point *place)
{
	struct figure node = columns[id].get(row).figure;

	for (size_t i = 0; node.state == FIGURE_KNOWN && i < picture->nodes.count; i++) {
		if (picture->nodes.items[i]->node.id != (int)node.number)
			continue;
		*place = place_at(picture, i);
		return true;
	}
	return false;
}

/* So far along the unit vector @way, and so far to its side. */
static struct point step(struct point from, struct point way, double along, double aside)
{
	return (struct point){ from.x + way.x * along + way.y * aside,
			       from.y + way.y * along - way.x * aside };
}

static void draw_arrow(FILE *out, struct point from, struct point to, const struct row *row)
{
	double share = html_number(COLUMN_SHARE_PCT, row), width = 1 + share / 9;
	double length = hypot(to.x - from.x, to.y - from.y), end = length - DISC_RADIUS - 1;
	struct point way = { (to.x - from.x) / length, (to.y - from.y) / length };
	double neck = MAX(end - 7 - width, DISC_RADIUS);
	struct point start = step(from, way, DISC_RADIUS, LANE), tip = step(from, way, end, LANE);
	struct point base = step(from, way, neck, LANE);
	struct point left = step(base, way, 0, 3 + width / 2),
		     right = step(base, way, 0, -3 - width / 2);
	struct point label = step(from, way, 0.3 * length, LANE + 14);

	fprintf(out,
		"<g class=\"arrow remote\"><path stroke-width=\"%.1f\" d=\"M%.1f %.1fL%.1f "
		"%.1f\"/>",
		width, start.x, start.y, base.x, base.y);
	fprintf(out, "<polygon points=\"%.1f,%.1f %.1f,%.1f %.1f,%.1f\"/>", tip.x, tip.y, left.x,
		left.y, right.x, right.y);
	if (share >= MIN_LABELLED_PCT) {
		fprintf(out, "<text x=\"%.1f\" y=\"%.1f\">", label.x, label.y + 4);
		html_cell(out, COLUMN_SHARE_PCT, row);
		fputs("%</text>", out);
	}
	fputs("</g>\n", out);
}

static void draw_traffic(const struct picture *picture, const struct table *routes)
{
	int half_width = RING_RADIUS + MARGIN;
	int half_height = picture->nodes.count > 2 ? half_width : 2 * MARGIN;
	FILE *out = picture->out;
	struct point from, to;

	fprintf(out,
		"<figure class=\"traffic\"><svg width=\"%d\" height=\"%d\" viewBox=\"%d %d %d %d\" "
		"role=\"img\" aria-label=\"Remote loads between the nodes\">\n",
		2 * half_width, 2 * half_height, -half_width, -half_height, 2 * half_width,
		2 * half_height);
	array_for_each(row, &routes->rows)
		if (html_number(COLUMN_SHARE_PCT, row) >= MIN_DRAWN_PCT &&
		    html_number(COLUMN_CPU_NODE, row) != html_number(COLUMN_MEM_NODE, row) &&
		    place_of(picture, COLUMN_CPU_NODE, row, &from) &&
		    place_of(picture, COLUMN_MEM_NODE, row, &to))
			draw_arrow(out, from, to, row);
	array_for_each(node, &picture->nodes) {
		from = place_at(picture, (size_t)(node - picture->nodes.items));
		fprintf(out, "<circle%s cx=\"%.1f\" cy=\"%.1f\" r=\"%d\"/>",
			(*node)->node.cpu_count ? "" : " class=\"cpuless\"", from.x, from.y,
			DISC_RADIUS);
		fprintf(out, "<text class=\"id\" x=\"%.1f\" y=\"%.1f\">%d</text>\n", from.x,
			from.y + 5, (*node)->node.id);
	}
	fputs("</svg><figcaption>An arrow leads from a node's CPUs to the memory that they use. "
	      "Its figure is its share of all sampled loads.</figcaption></figure>\n",
	      out);
}

static void write_meter(FILE *out, double share)
{
	fprintf(out, "<span class=\"meter\" style=\"--share:%.0f%%\"></span>",
		100 * fmax(fmin(share, 1), 0));
}

static void write_cpus(FILE *out, const struct row *row)
{
	struct value busy = columns[COLUMN_CPU_PCT].get(row);

	fputs("<dt>CPUs</dt><dd>", out);
	if (!row->node->node.cpu_count) {
		fputs("none</dd>", out);
		return;
	}
	html_name(out, row->node->node.cpus ?: "-", false);
	if (value_is_known(&busy)) {
		fprintf(out, ", %.0f%% busy", busy.figure.number);
		write_meter(out, busy.figure.number / 100);
	}
	fputs("</dd>", out);
}

static void write_memory(FILE *out, const struct row *row)
{
	struct value free_bytes = columns[COLUMN_MEM_FREE].get(row);
	double total = html_number(COLUMN_MEM_TOTAL, row);

	fputs("<dt>Memory</dt><dd>", out);
	if (row->node->node.memory[MEMORY_TOTAL])
		html_cell(out, COLUMN_MEM_TOTAL, row);
	else
		fputs("none", out);
	if (total && value_is_known(&free_bytes)) {
		fprintf(out, ", %.0f%% used", 100 - 100 * free_bytes.figure.number / total);
		write_meter(out, 1 - free_bytes.figure.number / total);
	}
	fputs("</dd>", out);
}

static void write_devices(FILE *out, const struct row *row)
{
	size_t count = 0;

	array_for_each(device, &row->frame->devices) {
		if (device->node != row->node->node.id || ++count > MAX_LISTED_DEVICES)
			continue;
		fputs(count > 1 ? ", " : "<dt>Devices</dt><dd>", out);
		html_text(out, *device->name ? device->name : device->address);
	}
	if (count > MAX_LISTED_DEVICES)
		fprintf(out, " and %zu more", count - MAX_LISTED_DEVICES);
	fputs(count ? "</dd>" : "", out);
}

static void write_card(FILE *out, const struct row *row)
{
	enum node_kind kind = node_kind_of(row->frame, row->node);

	fprintf(out, "<li><h3>Node %d <small>", row->node->node.id);
	if (row->node->node.socket != NO_SOCKET)
		fprintf(out, "socket %d ", row->node->node.socket);
	if (kind != NODE_DRAM && kind != NODE_UNKNOWN)
		fputs(node_kind_name(kind), out);
	fputs("</small></h3><dl>", out);
	write_cpus(out, row);
	write_memory(out, row);
	write_devices(out, row);
	fputs("</dl></li>\n", out);
}

void html_machine(FILE *out, const struct report *report)
{
	const struct table *routes = html_table_named(report, "node_matrix");
	const struct frame *frame = report->frame;
	struct picture picture = { out };

	array_for_each(node, &frame->nodes)
		if (!node_is_empty(&node->node) || !frame_has_many_empty_nodes(frame))
			array_append(&picture.nodes, node);
	if (!picture.nodes.count) {
		html_absence(out, "The file does not tell which nodes the machine had.");
		return;
	}
	fputs("<div class=\"machine\">\n", out);
	if (routes && routes->rows.count && picture.nodes.count > 1 &&
	    picture.nodes.count <= MAX_DRAWN_NODES)
		draw_traffic(&picture, routes);
	fputs("<ul>\n", out);
	array_for_each(node, &picture.nodes)
		write_card(out, &(struct row){ frame, .node = *node });
	fputs("</ul></div>\n", out);
	array_free(&picture.nodes);
}
