#include "view/comparison.h"

#include "base/util.h"
#include "column_lists.h"
#include "getters.h"
#include <string.h>

/* A name matters from one part in this many of the work. */
#define MATTERS_DIVISOR 100
#define BOTH(id) id##_BEFORE, id##_AFTER
#define COMPARED_L3                                                                                \
	COLUMN_UNIT_SOCKET, COLUMN_L3_SOURCE, COMPARED(COLUMN_HIT_PCT), COMPARED(COLUMN_MISS_NS)

#define COMPARED_OBJECTS                                                                           \
	COLUMN_PROCESS, COLUMN_OBJECT_NAME, COLUMN_OBJECT_KIND, COMPARED(COLUMN_ACCESS_PCT),       \
		COMPARED(COLUMN_REMOTE), COMPARED(COLUMN_LATENCY)

const struct view comparison_views[] = {
	{
		.name = "processes",
		.help = "The processes of each name, added up",
		.data_columns = LIST(COLUMN_NAME, COLUMN_COMPARED_METHOD, COMPARED(COLUMN_REMOTE),
				     COMPARED(COLUMN_LATENCY), COMPARED(COLUMN_CPI),
				     COMPARED(COLUMN_RMA_RATE), COMPARED(COLUMN_LMA_RATE),
				     COMPARED(COLUMN_CPUS_BUSY), COMPARED(COLUMN_SAMPLE_RATE)),
		.text_columns = LIST(COLUMN_NAME, COMPARED(COLUMN_REMOTE), COMPARED(COLUMN_LATENCY),
				     COMPARED(COLUMN_CPI), BOTH(COLUMN_RMA_RATE),
				     BOTH(COLUMN_LMA_RATE), BOTH(COLUMN_CPUS_BUSY)),
	},
	{
		.name = "bandwidth",
		.help = "Each socket, node, channel and link",
		.data_columns = LIST(UNIT_COLUMNS, COMPARED(COLUMN_READ_RATE),
				     COMPARED(COLUMN_WRITE_RATE), COMPARED(COLUMN_TOTAL_RATE)),
		.text_columns = LIST(UNIT_COLUMNS, COMPARED(COLUMN_TOTAL_RATE),
				     BOTH(COLUMN_READ_RATE), BOTH(COLUMN_WRITE_RATE)),
		.add_rows = table_add_traffic,
	},
	{
		.name = "l3",
		.help = "Each socket's L3 caches",
		.data_columns = LIST(COMPARED_L3),
		.text_columns = LIST(COMPARED_L3),
		.add_rows = table_add_caches,
	},
	{
		.name = "objects",
		.help = "The objects of each name, kind and program",
		.data_columns = LIST(COMPARED_OBJECTS),
		.text_columns = LIST(COMPARED_OBJECTS),
		.needs = OBJECT_NEEDS,
		.group = group_by_object,
	},
	{ 0 },
};

/* A frame has either times or samples. */
static uint64_t work_of(const struct activity *activity)
{
	return activity->total.cpu_ns + activity->total.samples;
}

static struct namesakes *namesakes_of(struct comparison *comparison, struct idmap *indexes,
				      uint64_t hash)
{
	ptrdiff_t at = idmap_get_index(indexes, hash);

	if (at >= 0)
		return &comparison->names.items[at];
	idmap_put_index(indexes, hash, comparison->names.count);
	return array_push(&comparison->names);
}

static void add_side(struct comparison *comparison, struct idmap *indexes,
		     const struct model *model, int side, const struct scope *scope)
{
	for (size_t i = 0; i < model->frame->processes.count; i++) {
		struct row row = process_row(model, i);
		struct namesakes *name;

		if (!row.activity || !row.process->name.is_known ||
		    !scope_includes(scope, row.process))
			continue;
		name = namesakes_of(comparison, indexes, hash_text(0, row.process->name.text));
		name->sides[side] = row;
		activity_add(&name->activities[side], row.activity);
		comparison->work[side] += work_of(row.activity);
	}
}

static void add_units(struct comparison *comparison, struct idmap *indexes,
		      const struct model *model, int side, const struct view *view)
{
	struct table units = { 0 };

	view->add_rows(&units, model, NULL);
	array_for_each(row, &units.rows) {
		struct namesakes *unit = namesakes_of(
			comparison, indexes, row->depth << 32 | traffic_key_number(row->traffic));

		unit->sides[side] = *row;
	}
	table_free(&units);
}

static void add_objects(struct comparison *comparison, struct idmap *indexes,
			const struct model *model, int side, const struct scope *scope)
{
	struct table *objects = &comparison->objects[side];
	struct sample_filter filter;

	sample_filter_of_scope(&filter, model, scope);
	sample_filter_pool(&filter, objects, GROUP_BY_NAME);
	filter.merges_sites = true;
	table_add_groups(objects, group_by_object, &filter);
	sample_filter_free(&filter);
	array_for_each(row, &objects->rows) {
		const struct sample_group *group = row->group;
		struct namesakes *name =
			namesakes_of(comparison, indexes,
				     hash_text(hash_word(group->key.first, group->key.kind),
					       row->process->name.text));

		name->sides[side] = *row;
		name->activities[side].total.samples = sample_group_sum(group).samples;
		comparison->work[side] += name->activities[side].total.samples;
	}
}

static int compare_work(const void *left, const void *right, void *context)
{
	const struct namesakes *names[2] = { left, right };
	const struct comparison *comparison = context;
	double shares[2] = { 0 };

	for (int i = 0; i < 2; i++)
		for (int side = 0; side < 2; side++)
			shares[i] += (double)work_of(&names[i]->activities[side]) /
				     (double)MAX(comparison->work[side], 1);
	return COMPARE(shares[1], shares[0]);
}

void comparison_build(struct comparison *comparison, const struct view *view,
		      struct model *const models[2], const struct view_request *request)
{
	enum column_id sort =
		request->sort_key ? view_find_column(view, request->sort_key) : COLUMN_NONE;
	struct table *table = &comparison->table;
	struct idmap indexes = { 0 };

	for (int side = 0; side < 2; side++) {
		if (view->add_rows)
			add_units(comparison, &indexes, models[side], side, view);
		else if (view->group)
			add_objects(comparison, &indexes, models[side], side, request->scope);
		else
			add_side(comparison, &indexes, models[side], side, request->scope);
	}
	idmap_free(&indexes);
	table->columns = request->is_for_people ? view->text_columns : view->data_columns;
	if (comparison->names.count && !view->add_rows)
		qsort_r(comparison->names.items, comparison->names.count,
			sizeof(*comparison->names.items), compare_work, comparison);
	array_for_each(name, &comparison->names) {
		struct row row = name->sides[name->sides[1].frame != NULL];

		row.sides = name->sides;
		for (int side = 0; side < 2; side++)
			name->sides[side].activity = &name->activities[side];
		array_append(&table->rows, row);
	}
	if (sort)
		table_sort(table, sort);
}

static bool is_idle(const struct row *row)
{
	for (int side = 0; side < 2; side++)
		if (row->sides[side].frame && !row_is_idle(&row->sides[side]))
			return false;
	return true;
}

size_t comparison_put_idle_last(struct comparison *comparison)
{
	struct row *rows = comparison->table.rows.items;
	size_t busy = 0;

	array_for_each(row, &comparison->table.rows) {
		struct row own = *row;

		if (is_idle(row))
			continue;
		*row = rows[busy];
		rows[busy++] = own;
	}
	return busy;
}

void comparison_free(struct comparison *comparison)
{
	table_free(&comparison->table);
	table_free(&comparison->objects[0]);
	table_free(&comparison->objects[1]);
	array_free(&comparison->names);
}

/* Whether the row did enough, before and after, for a change in its share to mean something. */
static bool matters(const struct comparison *comparison, const struct row *row)
{
	for (int side = 0; side < 2; side++)
		if (work_of(row->sides[side].activity) < comparison->work[side] / MATTERS_DIVISOR)
			return false;
	return true;
}

bool comparison_find_rises(const struct comparison *comparison, double max_points,
			   struct rises *rises)
{
	bool has_compared = false;

	array_for_each(row, &comparison->table.rows) {
		struct value change = columns[COLUMN_REMOTE_CHANGE].get(row);

		if (change.figure.state != FIGURE_KNOWN || !matters(comparison, row))
			continue;
		has_compared = true;
		if (value_plain_number(&change) > max_points)
			array_append(rises, (struct rise){ row->process->name.text,
							   change.figure.number });
	}
	return has_compared;
}
