#include "view/view.h"

#include "column_lists.h"
#include "getters.h"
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
#define SHARES_OF_ALL COLUMN_CPUS_BUSY, COLUMN_REMOTE_SHARE_PCT
#define TOPOLOGY                                                                                   \
	COLUMN_NODE, COLUMN_SOCKET, COLUMN_CPUS, COLUMN_ONLINE_CPUS, COLUMN_DISTANCES,             \
		COLUMN_MEM_TOTAL, COLUMN_MEM_FREE

#define TASK COLUMN_PID, COLUMN_PROCESS
#define POOL COLUMN_POOL_NAME, COLUMN_GROUP_KIND
#define COSTS                                                                                      \
	COLUMN_ACCESS_PCT, COLUMN_SAMPLED_REMOTE_PCT, COLUMN_LATENCY_CYCLES, COLUMN_LOADS,         \
		COLUMN_STORES
#define COST_TEXT COSTS, COLUMN_STALLS
#define COST_DATA COLUMN_SAMPLES, COSTS, COLUMN_LATENCY_NS, COLUMN_HITM, COLUMN_REMOTE_SHARE_PCT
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
		.help = "Each process that ran, or that -p names",
		.data_columns =
			LIST(COLUMN_PID, COLUMN_NAME, USAGE_DATA, COLUMN_DRAM_BYTES, SHARES_OF_ALL),
		.text_columns = LIST(COLUMN_PID, COLUMN_NAME, USAGE_TEXT, COLUMN_DRAM_RATE,
				     COLUMN_RUNS_ON, COLUMN_MEMORY_ON),
		.add_rows = table_add_processes,
		.default_sort = COLUMN_CPU_S,
	},
	{
		.name = "threads",
		.help = "Each thread that ran",
		.data_columns = LIST(COLUMN_PID, COLUMN_TID, COLUMN_THREAD_NAME, USAGE_DATA,
				     COLUMN_DRAM_BYTES, SHARES_OF_ALL),
		.text_columns = LIST(COLUMN_PID, COLUMN_TID, COLUMN_THREAD_NAME, USAGE_TEXT,
				     COLUMN_RUNS_ON),
		.add_rows = table_add_threads,
		.default_sort = COLUMN_CPU_S,
	},
	{
		.name = "nodes",
		.help = "Each node, with the work of its CPUs",
		.data_columns =
			LIST(TOPOLOGY, USAGE_DATA, COLUMN_UNATTRIBUTED_CPU_S,
			     COLUMN_UNATTRIBUTED_RMA, COLUMN_UNATTRIBUTED_LMA, COLUMN_NUMA_MISS,
			     COLUMN_NUMA_FOREIGN, COLUMN_PROMOTED, COLUMN_HINT_FAULTS,
			     COLUMN_MIGRATED, NODE_MEMORY_COLUMNS, COLUMN_CPUS_BUSY),
		.text_columns = LIST(COLUMN_NODE, COLUMN_MEM_TOTAL, COLUMN_MEM_FREE, USAGE_TEXT,
				     COLUMN_UNATTRIBUTED_CPU_S, COLUMN_CPUS, COLUMN_NUMA_MISS,
				     COLUMN_NUMA_FOREIGN, NODE_MEMORY_COLUMNS),
		.add_rows = table_add_nodes,
	},
	{
		.name = "placement",
		.help = "Each process on each node",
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
		.help = "Each mapping that has samples",
		.data_columns = LIST(TASK, COLUMN_START, COLUMN_SIZE, COLUMN_AREA, COST_DATA),
		.text_columns = LIST(TASK, COLUMN_START, COLUMN_SIZE, COST_TEXT, COLUMN_AREA),
		.default_sort = COLUMN_LOADS,
		.group = group_by_area,
		.needs = NEED_ACCESSES | NEED_AREAS,
	},
	{
		.name = "variables",
		.help = "Each variable in a data section, and the rest of each mapping",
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
		.help = "The loads and the stores of each process, by what served them",
		SAME(TASK, LEVEL_COLUMNS, COLUMN_WEIGHT_SUM),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_operation,
		.needs = NEED_ACCESSES | NEED_DATA_SOURCES,
		.with_nobody = true,
	},
	{
		.name = "matrix",
		.help = "Each pair of nodes, for each process",
		SAME(TASK, ROUTE_COLUMNS),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_route,
		.needs = NEED_ACCESSES,
	},
	{
		.name = "node_matrix",
		.help = "Each pair of nodes, for all the processes that are watched",
		SAME(ROUTE_COLUMNS),
		.default_sort = COLUMN_SAMPLES,
		.group = group_machine_by_route,
		.needs = NEED_ACCESSES,
		.with_nobody = true,
	},
	{
		.name = "latency",
		.help = "The local, remote and other loads of each process",
		SAME(TASK, LATENCY_COLUMNS),
		.default_sort = COLUMN_LOADS,
		.group = group_by_locality,
		.needs = NEED_ACCESSES | NEED_LATENCIES | NEED_DATA_SOURCES,
	},
	{
		.name = "histogram",
		.help = "Each half octave of latency, for each process",
		.data_columns = LIST(TASK, COLUMN_FROM_CYCLES, COLUMN_TO_CYCLES, COLUMN_LOCAL,
				     COLUMN_REMOTE, COLUMN_OTHER),
		.text_columns = LIST(TASK, HISTOGRAM_COLUMNS),
		.group = group_by_latency,
		.needs = NEED_ACCESSES | NEED_LATENCIES | NEED_DATA_SOURCES,
	},
	{
		.name = "functions",
		.help = "Each function that has samples",
		.data_columns = LIST(TASK, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE, COST_DATA),
		.text_columns = LIST(TASK, COST_TEXT, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE),
		.default_sort = COLUMN_LOADS,
		.group = group_by_function,
		.needs = WITH_CODE,
	},
	{
		.name = "chains",
		.help = "Each call chain, for each event",
		SAME(TASK, COLUMN_EVENT, COLUMN_SAMPLES, COLUMN_SHARE_PCT, COLUMN_FRAMES),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_chain,
		.needs = NEED_CHAINS | NEED_STACKS | NEED_CODE_NAMES,
	},
	{
		.name = "lines",
		.help = "Each cache line that bounces between CPUs",
		.data_columns = LIST(TASK, LINE_COLUMNS(COLUMN_KIND), COLUMN_PIDS, COLUMN_MEMBERS),
		.text_columns = LIST(TASK, LINE_COLUMNS(COLUMN_KIND), COLUMN_MEMBERS),
		.default_sort = COLUMN_HITM,
		.group = group_by_line,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES,
	},
	{
		.name = "offsets",
		.help = "Each thread, function and offset in such a line",
		SAME(TASK, COLUMN_LINE, OFFSET_COLUMNS, COLUMN_MEMBER),
		.default_sort = COLUMN_HITM,
		.group = group_by_offset,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES,
	},
	{
		.name = "bandwidth",
		.help = "Each socket, node, channel and link",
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
		.help = "Each socket's L3 caches, by what served their misses",
		SAME(L3_COLUMNS),
		.add_rows = table_add_caches,
		.needs = NEED_L3,
		.absence = NOTE_NO_L3,
	},
	{
		.name = "groups",
		.help = "Each group in which a process ran",
		.data_columns = LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, COLUMN_CGROUP,
				     COLUMN_POD_UID, COLUMN_CONTAINER_ID, COLUMN_PROCESSES,
				     USAGE_DATA, CGROUP_BALANCING_COLUMNS, SHARES_OF_ALL),
		.text_columns =
			LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, COLUMN_PROCESSES, USAGE_TEXT),
		.add_rows = table_add_task_groups,
		.default_sort = COLUMN_CPU_S,
		.needs = NEED_GROUPS | NEED_CGROUP_BALANCING,
	},
	{
		.name = "advice",
		.help = "Each finding",
		SAME(FINDING_COLUMNS, COLUMN_EVIDENCE, COLUMN_COST, COLUMN_AFFECTED_CPUS,
		     COLUMN_FIX, COLUMN_BASIS, COLUMN_FINDING_GROUP, COLUMN_FINDING_PIDS,
		     COLUMN_FROM, COLUMN_TO, COLUMN_IS_CURRENT, COLUMN_SETTING),
		.add_rows = table_add_findings,
		.needs = ADVICE_NEEDS,
	},
	/* Apart from `bandwidth`, whose details would get less time if these were counted too. */
	{
		.name = "dram",
		.help = "Each DRAM row of bandwidth, with reads and writes apart",
		SAME(UNIT_COLUMNS, COLUMN_ACTIVATE, COLUMN_PRECHARGE, COLUMN_BUS_UTIL_PCT,
		     COLUMN_READ_ACTIVATE, COLUMN_WRITE_ACTIVATE, COLUMN_READ_PRECHARGE,
		     COLUMN_WRITE_PRECHARGE, COLUMN_READ_BUS_UTIL_PCT, COLUMN_WRITE_BUS_UTIL_PCT),
		.add_rows = add_dram,
		.needs = NEED_BANDWIDTH | NEED_DRAM_DIRECTIONS,
		.absence = NOTE_NO_BANDWIDTH,
	},
	{
		.name = "balancing",
		.help = "Each process that ran, with the pages that the kernel moved for it",
		SAME(BALANCING_COLUMNS),
		.add_rows = table_add_processes,
		.default_sort = COLUMN_PAGES_MIGRATED,
		.needs = NEED_BALANCING,
	},
	{
		.name = "devices",
		.help = "Each network card, NVMe drive and accelerator on PCI",
		SAME(DEVICE_COLUMNS),
		.add_rows = table_add_devices,
		.needs = NEED_DEVICES | NEED_DEVICE_HOLDERS,
	},
	{
		.name = "group_balancing",
		.help = "Each group, with the pages that the kernel moved in its cgroup",
		SAME(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, CGROUP_BALANCING_COLUMNS),
		.add_rows = table_add_task_groups,
		.default_sort = COLUMN_GROUP_MIGRATED,
		.needs = NEED_GROUPS | NEED_CGROUP_BALANCING,
	},
	{
		.name = "group_areas",
		.help = "Each mapping, with the samples of a whole group",
		.data_columns = LIST(POOL, COLUMN_SIZE, COLUMN_AREA, COST_DATA),
		.text_columns = LIST(POOL, COLUMN_SIZE, COST_TEXT, COLUMN_AREA),
		.default_sort = COLUMN_LOADS,
		.group = group_by_pooled_area,
		.needs = NEED_GROUPS | NEED_ACCESSES | NEED_AREAS,
		.is_pooled = true,
	},
	{
		.name = "group_functions",
		.help = "Each function, with the samples of a whole group",
		.data_columns = LIST(POOL, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE, COST_DATA),
		.text_columns = LIST(POOL, COST_TEXT, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_SOURCE),
		.default_sort = COLUMN_LOADS,
		.group = group_by_function,
		.needs = NEED_GROUPS | WITH_CODE,
		.is_pooled = true,
	},
	{
		.name = "group_matrix",
		.help = "Each pair of nodes, for each group",
		SAME(POOL, ROUTE_COLUMNS),
		.default_sort = COLUMN_SAMPLES,
		.group = group_by_route,
		.needs = NEED_GROUPS | NEED_ACCESSES,
		.is_pooled = true,
	},
	{
		.name = "objects",
		.help = "Each allocation site, variable, stack, file and shared segment",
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

enum column_id view_find_column(const struct view *view, const char *name)
{
	for (const enum column_id *id = view->data_columns; *id; id++)
		if (!strcmp(columns[*id].key, name))
			return *id;
	/* What a terminal shows under that title. */
	for (const enum column_id *id = view->text_columns; *id; id++) {
		if (columns[*id].plainer && !strcasecmp(columns[columns[*id].plainer].title, name))
			return columns[*id].plainer;
		if (*id == COLUMN_MEMORY_ON && !strcasecmp(columns[COLUMN_RSS].title, name))
			return COLUMN_RSS;
	}
	return column_find(view->data_columns, name) ?: column_find(view->text_columns, name);
}

bool view_needs_process_lookups(const struct view *view, bool is_for_people)
{
	return columns_needs(is_for_people ? view->text_columns : view->data_columns) &
	       PROCESS_NEEDS;
}

static void sum_remote_accesses(struct table *table)
{
	double sum = 0;

	array_for_each(row, &table->rows)
		sum += row_remote_accesses(row).number;
	array_for_each(row, &table->rows)
		row->all_remote = sum;
}

static void choose_columns_for_reading(struct table *table, bool with_remote_share)
{
	enum column_id *chosen = table->own_columns = ecalloc(COLUMN_COUNT, sizeof(*chosen));

	for (const enum column_id *id = table->columns; *id; id++) {
		if (*id == COLUMN_RUNS_ON && column_is_in(id, COLUMN_MEMORY_ON))
			*chosen++ = COLUMN_RSS;
		*chosen++ = columns[*id].plainer ?: *id;
		if (with_remote_share &&
		    (*id == COLUMN_REMOTE_PCT || *id == COLUMN_SAMPLED_REMOTE_PCT))
			*chosen++ = COLUMN_REMOTE_SHARE_PCT;
	}
	table->columns = table->own_columns;
	table->sorted_by = columns[table->sorted_by].plainer ?: table->sorted_by;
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
	enum column_id sort =
		request->sort_key ? view_find_column(view, request->sort_key) : COLUMN_NONE;
	bool has_remote_share = column_is_in(view->data_columns, COLUMN_REMOTE_SHARE_PCT);
	bool ranks_by_remote = has_remote_share && request->ranks_by_remote && !sort;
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
	if (has_remote_share)
		sum_remote_accesses(table);
	/* Findings are numbered by their cost. */
	if (sort && !table->findings.count)
		table_sort(table, sort);
	if (ranks_by_remote && table_knows(table, COLUMN_REMOTE_SHARE_PCT))
		table_sort(table, COLUMN_REMOTE_SHARE_PCT);
	if (request->is_for_reading)
		choose_columns_for_reading(table,
					   has_remote_share && (request->ranks_by_remote ||
								sort == COLUMN_REMOTE_SHARE_PCT));
	if (request->top && table->rows.count > request->top)
		table->rows.count = request->top;
}
