#include "view/window.h"

#include "base/clock.h"
#include "column_lists.h"
#include "sample_windows.h"
#include "task_windows.h"
#include "traffic_windows.h"
#include <stdarg.h>

void page_set_title(struct page *page, const struct model *model, const char *format, ...)
{
	char start[TITLE_SIZE - 40];
	va_list args;

	va_start(args, format);
	vsnprintf(start, sizeof(start), format, args);
	va_end(args);
	snprintf(page->title, sizeof(page->title), "%s (interval: %.1fs)", start,
		 seconds_of(model->frame->interval_ns));
	page->short_title_length = (int)strlen(start) + 1;
}

/* clang-format off */
#define CLASSIC(...) ((const struct classic_column[]){ __VA_ARGS__, { COLUMN_NONE } })
#define RATIOS COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_MARGIN_PCT, COLUMN_CPI, COLUMN_CPU_PCT
#define ACCESSES COLUMN_RPI, COLUMN_LPI, COLUMN_RMA, COLUMN_LMA, RATIOS, ESTIMATE_COLUMNS
#define PROCESS_LIST(remote, local, ...) \
	.columns = LIST(COLUMN_PID, COLUMN_NAME, remote, local, RATIOS, __VA_ARGS__, \
			COLUMN_RUNS_ON, COLUMN_MEMORY_ON), \
	.command_columns = LIST(COLUMN_PID, remote, local, RATIOS, __VA_ARGS__, COLUMN_RUNS_ON, \
				COLUMN_MEMORY_ON, COLUMN_COMMAND), \
	.classic = CLASSIC({ COLUMN_PID, 6 }, { COLUMN_NAME, 15 }, { remote, 11 }, { local, 11 }, \
			   { COLUMN_RMA_PER_LMA, 11 }, { COLUMN_CPI, 11 }, { COLUMN_CPU_PCT, 10 }), \
	.default_sort = COLUMN_CPU_PCT, .lists_tasks = true, .opens = WINDOW_PROCESS, \
	.fill = fill_processes
#define CLASSIC_ACCESSES \
	{ COLUMN_RPI, 10 }, { COLUMN_LPI, 10 }, { COLUMN_RMA, 11 }, { COLUMN_LMA, 11 }, \
	{ COLUMN_RMA_PER_LMA, 10 }, { COLUMN_CPI, 10 }, { COLUMN_CPU_PCT, 9 }
#define COSTS COLUMN_ACCESS_PCT, COLUMN_SAMPLED_REMOTE_PCT, COLUMN_LATENCY_NS, \
	COLUMN_LATENCY_CYCLES, COLUMN_LOADS, COLUMN_STORES, COLUMN_STALLS
#define CLASSIC_AREA CLASSIC({ COLUMN_START, 16 }, { COLUMN_SIZE, 8 }, { COLUMN_ACCESS_PCT, 10 }, \
			     { COLUMN_LATENCY_NS, 11 }, { COLUMN_AREA, 34 })
#define CHAIN_LIST \
	.columns = LIST(COLUMN_CHAIN_PCT, COLUMN_CHAIN_SAMPLES, COLUMN_FRAME, COLUMN_FRAME_SOURCE), \
	.keeps_order = true


const enum column_id latency_columns[] = { LATENCY_COLUMNS, COLUMN_NONE };

const struct window windows[WINDOW_COUNT] = {
	[WINDOW_HOME] = { PROCESS_LIST(COLUMN_RMA, COLUMN_LMA, ESTIMATE_COLUMNS, COLUMN_DRAM_RATE),
			  .needs = NEED_ACTIVE_GROUPS },
	[WINDOW_PER_INSTRUCTION] = { PROCESS_LIST(COLUMN_RPI, COLUMN_LPI, COLUMN_TASK_SAMPLES) },
	[WINDOW_PROCESS] = {
		.columns = LIST(COLUMN_NODE, ACCESSES, COLUMN_MOVED_PCT, COLUMN_RESIDENT, COLUMN_AGE_S,
				COLUMN_COVERAGE_PCT),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, CLASSIC_ACCESSES),
		.opens = WINDOW_THREADS, .fill = fill_process,
	},
	[WINDOW_THREADS] = {
		.columns = LIST(COLUMN_TID, COLUMN_THREAD_NAME, ACCESSES, COLUMN_RUNS_ON),
		.classic = CLASSIC({ COLUMN_TID, 6 }, CLASSIC_ACCESSES),
		.default_sort = COLUMN_CPU_PCT, .lists_tasks = true,
		.opens = WINDOW_THREAD, .fill = fill_threads,
	},
	[WINDOW_THREAD] = {
		.columns = LIST(COLUMN_NODE, ACCESSES, COLUMN_COVERAGE_PCT),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, CLASSIC_ACCESSES),
		.fill = fill_thread,
	},
	[WINDOW_AREAS] = {
		.columns = LIST(COLUMN_START, COLUMN_SIZE, COSTS, COLUMN_AREA),
		.classic = CLASSIC_AREA, .default_sort = COLUMN_ACCESS_PCT,
		.opens = WINDOW_RANGES, .needs = NEED_ACCESSES, .fill = fill_areas,
	},
	[WINDOW_MEMORY_NODES] = {
		.columns = LIST(COLUMN_PAGE_NODE, COSTS),
		.classic = CLASSIC({ COLUMN_PAGE_NODE, 5 }, { COLUMN_ACCESS_PCT, 14 },
				   { COLUMN_LATENCY_NS, 15 }),
		.needs = NEED_ACCESSES, .fill = fill_memory_nodes,
	},
	[WINDOW_RANGES] = {
		.columns = LIST(COLUMN_START, COLUMN_SIZE, COLUMN_PAGE_NODE, COLUMN_ACCESS_PCT,
				COLUMN_LATENCY_NS, COLUMN_LATENCY_CYCLES, COLUMN_LOADS, COLUMN_STALLS),
		.classic = CLASSIC({ COLUMN_START, 16 }, { COLUMN_SIZE, 8 }, { COLUMN_PAGE_NODE, 8 },
				   { COLUMN_ACCESS_PCT, 10 }, { COLUMN_LATENCY_NS, 11 }),
		.needs = NEED_ACCESSES, .fill = fill_ranges,
	},
	[WINDOW_CHAINS] = {
		CHAIN_LIST, .needs = NEED_CHAINS | NEED_STACKS | NEED_CODE_NAMES, .fill = fill_chains,
	},
	[WINDOW_AREA_CHAINS] = {
		CHAIN_LIST, .classic = CLASSIC_AREA,
		.needs = WITH_CODE | NEED_CHAINS | NEED_STACKS, .fill = fill_area_chains,
	},
	[WINDOW_NODES] = {
		.columns = LIST(COLUMN_NODE, COLUMN_MEM_TOTAL, COLUMN_MEM_FREE, COLUMN_RMA, COLUMN_LMA,
				COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_CPU_PCT, COLUMN_TASK_SAMPLES,
				COLUMN_UNATTRIBUTED_CPU_S, COLUMN_SOCKET, COLUMN_CPUS, COLUMN_NUMA_MISS,
				COLUMN_NUMA_FOREIGN, NODE_MEMORY_COLUMNS),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, { COLUMN_MEM_TOTAL, 12 }, { COLUMN_MEM_FREE, 12 },
				   { COLUMN_RMA, 11 }, { COLUMN_LMA, 11 }, { COLUMN_RMA_PER_LMA, 11 },
				   { COLUMN_CPU_PCT, 11 }),
		.opens = WINDOW_NODE, .fill = fill_nodes,
	},
	[WINDOW_NODE] = {
		.columns = LIST(COLUMN_NONE), .needs = NEED_ANY_UNCORE, .fill = fill_node,
	},
	[WINDOW_OCCUPANCY] = {
		.columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_RMA, COLUMN_LMA, COLUMN_OCCUPANCY,
				COLUMN_CPU_PCT),
		.classic = CLASSIC({ COLUMN_PID, 6 }, { COLUMN_NAME, 15 }, { COLUMN_RMA, 11 },
				   { COLUMN_LMA, 11 }, { COLUMN_OCCUPANCY, 21 }, { COLUMN_CPU_PCT, 10 }),
		.keeps_order = true, .monitors = true, .fill = fill_cache_use,
	},
	[WINDOW_TASK_BANDWIDTH] = {
		.columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_RMA, COLUMN_LMA,
				COLUMN_MONITORED_TOTAL, COLUMN_MONITORED_LOCAL, COLUMN_CPU_PCT),
		.classic = CLASSIC({ COLUMN_PID, 6 }, { COLUMN_NAME, 15 }, { COLUMN_RMA, 10 },
				   { COLUMN_LMA, 10 }, { COLUMN_MONITORED_TOTAL, 14 },
				   { COLUMN_MONITORED_LOCAL, 14 }, { COLUMN_CPU_PCT, 9 }),
		.keeps_order = true, .monitors = true, .fill = fill_cache_use,
	},
	[WINDOW_BANDWIDTH] = {
		.columns = LIST(UNIT_COLUMNS, RATE_COLUMNS, COLUMN_TRAFFIC_BAR, COLUMN_BALANCE,
				COLUMN_TREND, COMMAND_COLUMNS),
		.keeps_order = true, .needs = NEED_BANDWIDTH, .fill = fill_bandwidth,
	},
	[WINDOW_GROUPS] = {
		.columns = LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, COLUMN_PROCESSES, COLUMN_RMA,
				COLUMN_LMA, RATIOS, ESTIMATE_COLUMNS, COLUMN_CGROUP),
		.default_sort = COLUMN_CPU_PCT, .opens = WINDOW_GROUP, .lists_tasks = true,
		.needs = NEED_GROUPS, .fill = fill_groups,
	},
	[WINDOW_GROUP] = {
		.columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_RMA, COLUMN_LMA, RATIOS,
				ESTIMATE_COLUMNS, COLUMN_RUNS_ON, COLUMN_MEMORY_ON),
		.default_sort = COLUMN_CPU_PCT, .opens = WINDOW_PROCESS, .lists_tasks = true,
		.fill = fill_group,
	},
	[WINDOW_PLACEMENT] = {
		.columns = LIST(COLUMN_NODE, COLUMN_CPU_PCT, COLUMN_REMOTE_PCT, COLUMN_MOVES,
				COLUMN_RESIDENT, PART_COLUMNS, COLUMN_THP_BYTES),
		.fill = fill_placement,
	},
	[WINDOW_ADVICE] = {
		.columns = LIST(FINDING_COLUMNS, COLUMN_FINDING_GROUP, COLUMN_COST, COLUMN_FROM),
		.keeps_order = true,
		.opens = WINDOW_PROCESS,
		.needs = ADVICE_NEEDS, .fill = fill_advice,
	},
	[WINDOW_BALANCING] = {
		.columns = LIST(BALANCING_COLUMNS, COLUMN_REMOTE_PCT, COLUMN_CPU_PCT, COLUMN_RUNS_ON,
				COLUMN_MEMORY_ON),
		.default_sort = COLUMN_PAGES_MIGRATED, .opens = WINDOW_PROCESS,
		.needs = NEED_BALANCING, .fill = fill_balancing,
	},
	[WINDOW_GROUP_BALANCING] = {
		.columns = LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, CGROUP_BALANCING_COLUMNS),
		.default_sort = COLUMN_GROUP_MIGRATED, .opens = WINDOW_GROUP,
		.needs = NEED_GROUPS | NEED_CGROUP_BALANCING, .fill = fill_groups,
	},
	[WINDOW_DEVICES] = {
		.columns = LIST(DEVICE_COLUMNS), .default_sort = COLUMN_DEVICE_ADDRESS,
		.needs = NEED_DEVICES | NEED_DEVICE_HOLDERS, .fill = fill_devices,
	},
	[WINDOW_GROUP_AREAS] = {
		.columns = LIST(COLUMN_SIZE, COSTS, COLUMN_AREA), .default_sort = COLUMN_ACCESS_PCT,
		.needs = NEED_GROUPS | NEED_ACCESSES, .is_pooled = true, .fill = fill_group_areas,
	},
	[WINDOW_GROUP_FUNCTIONS] = {
		.columns = LIST(COSTS, COLUMN_SYMBOL, COLUMN_SOURCE, COLUMN_OBJECT),
		.default_sort = COLUMN_ACCESS_PCT,
		.needs = NEED_GROUPS | WITH_CODE, .is_pooled = true, .fill = fill_functions,
	},
	[WINDOW_GROUP_MATRIX] = {
		.columns = LIST(ROUTE_COLUMNS), .default_sort = COLUMN_SHARE_PCT,
		.needs = NEED_GROUPS | NEED_ACCESSES, .is_pooled = true, .fill = fill_matrix,
	},
	[WINDOW_L3] = {
		.columns = LIST(L3_COLUMNS), .keeps_order = true,
		.needs = NEED_L3, .fill = fill_l3,
	},
	[WINDOW_FUNCTIONS] = {
		.columns = LIST(COSTS, COLUMN_SYMBOL, COLUMN_SOURCE, COLUMN_OBJECT),
		.default_sort = COLUMN_ACCESS_PCT, .needs = WITH_CODE, .fill = fill_functions,
	},
	[WINDOW_VARIABLES] = {
		.columns = LIST(COLUMN_ADDRESS, COSTS, COLUMN_VARIABLE, COLUMN_MAPPING),
		.default_sort = COLUMN_ACCESS_PCT,
		.needs = WITH_CODE | NEED_VARIABLES, .fill = fill_variables,
	},
	[WINDOW_OBJECTS] = {
		.columns = LIST(COLUMN_OBJECT_SIZE, COSTS, OBJECT_TEXT),
		.default_sort = COLUMN_ACCESS_PCT, .needs = OBJECT_NEEDS, .fill = fill_objects,
	},
	[WINDOW_LEVELS] = {
		.columns = LIST(LEVEL_COLUMNS), .default_sort = COLUMN_OP,
		.needs = NEED_ACCESSES | NEED_DATA_SOURCES, .fill = fill_levels,
	},
	[WINDOW_LATENCY] = {
		.columns = LIST(HISTOGRAM_COLUMNS), .keeps_order = true,
		.needs = NEED_ACCESSES | NEED_DATA_SOURCES, .fill = fill_latency,
	},
	[WINDOW_MATRIX] = {
		.columns = LIST(ROUTE_COLUMNS), .default_sort = COLUMN_SHARE_PCT,
		.needs = NEED_ACCESSES, .fill = fill_matrix,
	},
	[WINDOW_LINES] = {
		.columns = LIST(COLUMN_PID, LINE_COLUMNS, COLUMN_MEMBERS), .default_sort = COLUMN_HITM,
		.opens = WINDOW_OFFSETS,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES, .fill = fill_lines,
	},
	[WINDOW_OFFSETS] = {
		.columns = LIST(COLUMN_PID, OFFSET_COLUMNS, COLUMN_MEMBER),
		.default_sort = COLUMN_OFFSET,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES, .fill = fill_offsets,
	},
};
/* clang-format on */

bool page_build(struct page *page, const struct model *model, const struct page_request *request)
{
	const struct window *window = &windows[request->window];
	enum column_id sort = column_for_order(request->sort ?: window->default_sort, model->frame);

	*page = (struct page){ .window = request->window,
			       .table.columns = window->columns,
			       .if_empty = "No task matches." };
	if (request->shows_commands && window->command_columns)
		page->table.columns = window->command_columns;
	if (!window->fill(page, model, request))
		return false;
	page->table.sorted_by = COLUMN_NONE;
	if (sort)
		table_sort(&page->table, sort);
	/* Without counts, this is the one column that tells who has a problem. */
	if (request->may_rank_by_estimate && !request->sort && window->command_columns &&
	    model->frame->nodes.count > 1 && column_suits(COLUMN_MARGIN_PCT, model->frame))
		table_sort(&page->table, COLUMN_REMOTE_PCT);
	return true;
}

void page_free(struct page *page)
{
	table_free(&page->preface);
	table_free(&page->table);
	array_for_each(fact, &page->facts)
		free(fact->text);
	array_free(&page->facts);
	free(page->absence);
}
