#include "view/view.h"

#include "column_lists.h"
#include <string.h>

#define USAGE_DATA                                                                                 \
	COLUMN_CPU_S, COLUMN_CPU_PCT, COLUMN_RMA, COLUMN_LMA, COLUMN_RMA_PER_LMA,                  \
		COLUMN_REMOTE_PCT, COLUMN_METHOD, COLUMN_COVERAGE_PCT, COLUMN_CPI,                 \
		COLUMN_INSTRUCTIONS, COLUMN_CYCLES, COLUMN_RPI, COLUMN_LPI, COLUMN_ATTRIBUTION,    \
		COLUMN_TASK_SAMPLES, COLUMN_MARGIN_PCT, COLUMN_PAGES_REMOTE_PCT, COLUMN_MOVED_PCT, \
		COLUMN_WITHHELD
#define USAGE_TEXT                                                                                 \
	COLUMN_RMA, COLUMN_LMA, COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_MARGIN_PCT,          \
		COLUMN_CPI, COLUMN_CPU_PCT, COLUMN_CPU_S, ESTIMATE_COLUMNS
#define TOPOLOGY                                                                                   \
	COLUMN_NODE, COLUMN_SOCKET, COLUMN_CPUS, COLUMN_ONLINE_CPUS, COLUMN_DISTANCES,             \
		COLUMN_MEM_TOTAL, COLUMN_MEM_FREE

#define TASK COLUMN_PID, COLUMN_PROCESS
#define POOL COLUMN_POOL_NAME, COLUMN_GROUP_KIND
#define COSTS                                                                                      \
	COLUMN_ACCESS_PCT, COLUMN_SAMPLED_REMOTE_PCT, COLUMN_LATENCY_CYCLES, COLUMN_LOADS,         \
		COLUMN_STORES
#define COST_TEXT COSTS, COLUMN_STALLS
#define COST_DATA COLUMN_SAMPLES, COSTS, COLUMN_LATENCY_NS, COLUMN_HITM
#define SAME(...) .data_columns = LIST(__VA_ARGS__), .text_columns = LIST(__VA_ARGS__)

const enum column_id topology_columns[] = { TOPOLOGY, COLUMN_NODE_KIND, COLUMN_READ_BANDWIDTH,
					    COLUMN_READ_LATENCY, COLUMN_NONE };

static void add_dram(struct table *table, const struct model *model,
		     const struct selection *selection)
{
	size_t kept = 0;

	table_add_traffic(table, model, selection);
	array_for_each(row, &table->rows)
		if (row->traffic->key.medium == MEDIUM_DRAM)
			table->rows.items[kept++] = *row;
	table->rows.count = kept;
}

static void add_placement(struct table *table, const struct model *model,
			  const struct selection *selection)
{
	struct table processes = { 0 };

	table_add_processes(&processes, model, selection);
	table_sort(&processes, column_for_order(COLUMN_CPU_S, model->frame));
	for (size_t i = 0; i < processes.rows.count; i++)
		if (processes.rows.items[i].process->key.id != NO_TASK)
			table_add_nodes_of(table, processes.rows.items[i],
					   selection->folds_empty_nodes);
	table_free(&processes);
}

const struct view views[] = {
	{
		.name = "processes",
		.data_columns = LIST(COLUMN_PID, COLUMN_NAME, USAGE_DATA, COLUMN_DRAM_BYTES),
		.text_columns =
			LIST(COLUMN_PID, COLUMN_NAME, USAGE_TEXT, COLUMN_DRAM_RATE, COLUMN_RUNS_ON),
		.add_rows = table_add_processes,
		.default_sort = COLUMN_CPU_S,
	},
	{
		.name = "threads",
		.data_columns = LIST(COLUMN_PID, COLUMN_TID, COLUMN_THREAD_NAME, USAGE_DATA,
				     COLUMN_DRAM_BYTES),
		.text_columns = LIST(COLUMN_PID, COLUMN_TID, COLUMN_THREAD_NAME, USAGE_TEXT,
				     COLUMN_RUNS_ON),
		.add_rows = table_add_threads,
		.default_sort = COLUMN_CPU_S,
	},
	{
		.name = "nodes",
		.data_columns = LIST(TOPOLOGY, USAGE_DATA, COLUMN_UNATTRIBUTED_CPU_S,
				     COLUMN_UNATTRIBUTED_RMA, COLUMN_UNATTRIBUTED_LMA,
				     COLUMN_NUMA_MISS, COLUMN_NUMA_FOREIGN, COLUMN_PROMOTED,
				     COLUMN_HINT_FAULTS, COLUMN_MIGRATED, NODE_MEMORY_COLUMNS),
		.text_columns = LIST(COLUMN_NODE, COLUMN_MEM_TOTAL, COLUMN_MEM_FREE, USAGE_TEXT,
				     COLUMN_UNATTRIBUTED_CPU_S, COLUMN_CPUS, NODE_MEMORY_COLUMNS),
		.add_rows = table_add_nodes,
	},
	{
		.name = "placement",
		.data_columns =
			LIST(COLUMN_PID, COLUMN_NAME, COLUMN_NODE, COLUMN_CPU_S, COLUMN_RESIDENT,
			     COLUMN_AGE_S, COLUMN_RESIDENT_METHOD, COLUMN_RMA, COLUMN_LMA,
			     COLUMN_ATTRIBUTION, COLUMN_TASK_SAMPLES, COLUMN_MOVES, PART_COLUMNS,
			     AFFINITY_COLUMNS, COLUMN_THP_BYTES),
		.text_columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_NODE, COLUMN_CPU_S,
				     COLUMN_TASK_SAMPLES, COLUMN_RMA, COLUMN_LMA, COLUMN_RESIDENT,
				     COLUMN_AGE_S, COLUMN_MOVES, PART_COLUMNS, AFFINITY_COLUMNS,
				     COLUMN_THP_BYTES),
		.add_rows = add_placement,
	},
	{
		.name = "areas",
		.data_columns = LIST(TASK, COLUMN_START, COLUMN_SIZE, COLUMN_AREA, COST_DATA),
		.text_columns = LIST(TASK, COLUMN_START, COLUMN_SIZE, COST_TEXT, COLUMN_AREA),
		.default_sort = COLUMN_LOADS,
		.group = group_by_area,
		.needs = NEED_ACCESSES | NEED_AREAS,
	},
	{
		.name = "variables",
		.data_columns =
			LIST(TASK, COLUMN_VARIABLE, COLUMN_ADDRESS, COLUMN_MAPPING, COST_DATA),
		.text_columns =
			LIST(TASK, COLUMN_ADDRESS, COST_TEXT, COLUMN_VARIABLE, COLUMN_MAPPING),
		.default_sort = COLUMN_LOADS,
		.group = group_by_variable,
		.needs = WITH_CODE | NEED_VARIABLES,
	},
	{
		.name = "levels",
		SAME(TASK, LEVEL_COLUMNS, COLUMN_WEIGHT_SUM),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_operation,
		.needs = NEED_ACCESSES | NEED_DATA_SOURCES,
		.with_nobody = true,
	},
	{
		.name = "matrix",
		SAME(TASK, ROUTE_COLUMNS),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_route,
		.needs = NEED_ACCESSES,
	},
	{
		.name = "node_matrix",
		SAME(ROUTE_COLUMNS),
		.default_sort = COLUMN_SAMPLES,
		.group = group_machine_by_route,
		.needs = NEED_ACCESSES,
		.with_nobody = true,
	},
	{
		.name = "latency",
		SAME(TASK, LATENCY_COLUMNS),
		.default_sort = COLUMN_LOADS,
		.group = group_by_locality,
		.needs = NEED_ACCESSES | NEED_LATENCIES | NEED_DATA_SOURCES,
	},
	{
		.name = "histogram",
		.data_columns = LIST(TASK, COLUMN_FROM_CYCLES, COLUMN_TO_CYCLES, COLUMN_LOCAL,
				     COLUMN_REMOTE, COLUMN_OTHER),
		.text_columns = LIST(TASK, HISTOGRAM_COLUMNS),
		.group = group_by_latency,
		.needs = NEED_ACCESSES | NEED_LATENCIES | NEED_DATA_SOURCES,
	},
	{
		.name = "functions",
		.data_columns = LIST(TASK, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE, COST_DATA),
		.text_columns = LIST(TASK, COST_TEXT, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE),
		.default_sort = COLUMN_LOADS,
		.group = group_by_function,
		.needs = WITH_CODE,
	},
	{
		.name = "chains",
		SAME(TASK, COLUMN_EVENT, COLUMN_SAMPLES, COLUMN_SHARE_PCT, COLUMN_FRAMES),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_chain,
		.needs = NEED_CHAINS | NEED_STACKS | NEED_CODE_NAMES,
	},
	{
		.name = "lines",
		.data_columns = LIST(TASK, LINE_COLUMNS, COLUMN_PIDS, COLUMN_MEMBERS),
		.text_columns = LIST(TASK, LINE_COLUMNS, COLUMN_MEMBERS),
		.default_sort = COLUMN_HITM,
		.group = group_by_line,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES,
	},
	{
		.name = "offsets",
		SAME(TASK, COLUMN_LINE, OFFSET_COLUMNS, COLUMN_MEMBER),
		.default_sort = COLUMN_HITM,
		.group = group_by_offset,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES,
	},
	{
		.name = "bandwidth",
		.data_columns = LIST(UNIT_COLUMNS, COLUMN_PMU, COLUMN_READ_BYTES,
				     COLUMN_WRITE_BYTES, COLUMN_TOTAL_BYTES, COLUMN_TRAFFIC_METHOD,
				     COLUMN_BALANCE, COLUMN_CAS, COMMAND_COLUMNS),
		.text_columns = LIST(UNIT_COLUMNS, RATE_COLUMNS, COLUMN_BALANCE, COMMAND_COLUMNS,
				     COLUMN_PMU),
		.add_rows = table_add_traffic,
		.needs = NEED_BANDWIDTH,
		.absence = NOTE_NO_BANDWIDTH,
	},
	{
		.name = "l3",
		SAME(L3_COLUMNS),
		.add_rows = table_add_caches,
		.needs = NEED_L3,
		.absence = NOTE_NO_L3,
	},
	{
		.name = "groups",
		.data_columns = LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, COLUMN_CGROUP,
				     COLUMN_POD_UID, COLUMN_CONTAINER_ID, COLUMN_PROCESSES,
				     USAGE_DATA, CGROUP_BALANCING_COLUMNS),
		.text_columns =
			LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, COLUMN_PROCESSES, USAGE_TEXT),
		.add_rows = table_add_task_groups,
		.default_sort = COLUMN_CPU_S,
		.needs = NEED_GROUPS | NEED_CGROUP_BALANCING,
	},
	{
		.name = "advice",
		SAME(FINDING_COLUMNS, COLUMN_EVIDENCE, COLUMN_COST, COLUMN_AFFECTED_CPUS,
		     COLUMN_FIX, COLUMN_BASIS, COLUMN_FINDING_GROUP, COLUMN_FINDING_PIDS,
		     COLUMN_FROM, COLUMN_TO, COLUMN_IS_CURRENT, COLUMN_SETTING),
		.add_rows = table_add_findings,
		.needs = ADVICE_NEEDS,
	},
	/* Apart from `bandwidth`, whose details would get less time if these were counted too. */
	{
		.name = "dram",
		SAME(UNIT_COLUMNS, COLUMN_ACTIVATE, COLUMN_PRECHARGE, COLUMN_BUS_UTIL_PCT,
		     COLUMN_READ_ACTIVATE, COLUMN_WRITE_ACTIVATE, COLUMN_READ_PRECHARGE,
		     COLUMN_WRITE_PRECHARGE, COLUMN_READ_BUS_UTIL_PCT, COLUMN_WRITE_BUS_UTIL_PCT),
		.add_rows = add_dram,
		.needs = NEED_BANDWIDTH | NEED_DRAM_DIRECTIONS,
		.absence = NOTE_NO_BANDWIDTH,
	},
	{
		.name = "balancing",
		SAME(BALANCING_COLUMNS),
		.add_rows = table_add_processes,
		.default_sort = COLUMN_PAGES_MIGRATED,
		.needs = NEED_BALANCING,
	},
	{
		.name = "devices",
		SAME(DEVICE_COLUMNS),
		.add_rows = table_add_devices,
		.needs = NEED_DEVICES | NEED_DEVICE_HOLDERS,
	},
	{
		.name = "group_balancing",
		SAME(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, CGROUP_BALANCING_COLUMNS),
		.add_rows = table_add_task_groups,
		.default_sort = COLUMN_GROUP_MIGRATED,
		.needs = NEED_GROUPS | NEED_CGROUP_BALANCING,
	},
	{
		.name = "group_areas",
		.data_columns = LIST(POOL, COLUMN_SIZE, COLUMN_AREA, COST_DATA),
		.text_columns = LIST(POOL, COLUMN_SIZE, COST_TEXT, COLUMN_AREA),
		.default_sort = COLUMN_LOADS,
		.group = group_by_pooled_area,
		.needs = NEED_GROUPS | NEED_ACCESSES | NEED_AREAS,
		.is_pooled = true,
	},
	{
		.name = "group_functions",
		.data_columns = LIST(POOL, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE, COST_DATA),
		.text_columns = LIST(POOL, COST_TEXT, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE),
		.default_sort = COLUMN_LOADS,
		.group = group_by_function,
		.needs = NEED_GROUPS | WITH_CODE,
		.is_pooled = true,
	},
	{
		.name = "group_matrix",
		SAME(POOL, ROUTE_COLUMNS),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_route,
		.needs = NEED_GROUPS | NEED_ACCESSES,
		.is_pooled = true,
	},
	{
		.name = "objects",
		.data_columns = LIST(TASK, COLUMN_OBJECT_NAME, COLUMN_OBJECT_KIND,
				     COLUMN_OBJECT_SIZE, COST_DATA, COLUMN_OBJECT_SOURCE,
				     COLUMN_ALLOCATED_AT, COLUMN_FIRST_TOUCH, COLUMN_FIRST_TOUCHER,
				     COLUMN_TOUCH_NODES, COLUMN_PAGE_NODES),
		.text_columns = LIST(TASK, COLUMN_OBJECT_SIZE, COST_TEXT, OBJECT_TEXT),
		.default_sort = COLUMN_LOADS,
		.group = group_by_object,
		.needs = OBJECT_NEEDS,
	},
	{ 0 },
};

const struct view *view_find(const char *name)
{
	return view_find_in(views, name);
}

const struct view *view_find_in(const struct view *table, const char *name)
{
	for (const struct view *view = table; view->name; view++)
		if (!strcasecmp(view->name, name))
			return view;
	return NULL;
}

bool view_needs_process_lookups(const struct view *view)
{
	return columns_needs(view->data_columns) & PROCESS_NEEDS;
}

static void add_samples(struct table *table, const struct view *view, const struct model *model,
			const struct selection *selection)
{
	struct sample_filter filter;

	sample_filter_init(&filter, model, selection, (struct task_key){ 0 });
	if (view->with_nobody)
		sample_filter_add_nobody(&filter, selection->scope);
	if (view->is_pooled)
		sample_filter_pool(&filter, table, selection->group_by);
	table_add_groups(table, view->group, &filter);
	sample_filter_free(&filter);
}

void view_build(struct table *table, const struct view *view, const struct model *model,
		const struct view_request *request)
{
	enum column_id sort = request->sort_key ? column_find(view->data_columns, request->sort_key)
						: COLUMN_NONE;
	struct selection selection = { .scope = request->scope,
				       .event = request->event,
				       .group_by = request->group_by,
				       .advice = request->advice,
				       .folds_empty_nodes = request->is_for_people };

	*table = (struct table){ .columns = request->is_for_people ? view->text_columns
								   : view->data_columns };
	sort = column_for_order(sort ?: view->default_sort, model->frame);
	if (view->group)
		add_samples(table, view, model, &selection);
	else
		view->add_rows(table, model, &selection);
	/* Findings are numbered by their cost. */
	if (sort && !table->findings.count)
		table_sort(table, sort);
	if (request->top && table->rows.count > request->top)
		table->rows.count = request->top;
}
