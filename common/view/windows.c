#include "view/window.h"

#include "base/clock.h"
#include "column_lists.h"
#include "sample_windows.h"
#include "task_windows.h"
#include "traffic_windows.h"
#include "view/folding.h"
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
#define RATIOS COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_MARGIN_PCT, COLUMN_CPI, COLUMN_CPU_PCT, \
	COLUMN_CPUS_BUSY
#define DIAGNOSTICS ESTIMATE_COLUMNS, COLUMN_COVERAGE_PCT, COLUMN_ATTRIBUTION
#define WHERE COLUMN_RSS, COLUMN_RUNS_ON, COLUMN_AGED_MEMORY_ON
#define ACCESSES COLUMN_RPI, COLUMN_LPI, COLUMN_RMA, COLUMN_LMA, RATIOS, DIAGNOSTICS
#define PROCESS_LIST(remote, local, ...) \
	.columns = LIST(COLUMN_PID, COLUMN_NAME, remote, local, RATIOS, __VA_ARGS__), \
	.command_columns = LIST(COLUMN_PID, remote, local, RATIOS, __VA_ARGS__, COLUMN_COMMAND), \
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
	[WINDOW_HOME] = {
		"Home", "The nodes, and below them the processes",
		PROCESS_LIST(COLUMN_RMA, COLUMN_LMA, DIAGNOSTICS, WHERE, COLUMN_DRAM_RATE),
		.needs = NEED_ACTIVE_GROUPS,
	},
	[WINDOW_PER_INSTRUCTION] = {
		"Per instruction", "The processes, with their accesses for each thousand instructions",
		PROCESS_LIST(COLUMN_RPI, COLUMN_LPI, DIAGNOSTICS, WHERE),
	},
	[WINDOW_PROCESS] = {
		"Process", "One process, on each node",
		.columns = LIST(COLUMN_NODE, ACCESSES, COLUMN_MOVED_PCT, COLUMN_RESIDENT, COLUMN_AGE_S),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, CLASSIC_ACCESSES),
		.opens = WINDOW_THREADS, .fill = fill_process,
	},
	[WINDOW_THREADS] = {
		"Threads", "The threads of one process",
		.columns = LIST(COLUMN_TID, COLUMN_THREAD_NAME, ACCESSES, COLUMN_RUNS_ON),
		.classic = CLASSIC({ COLUMN_TID, 6 }, CLASSIC_ACCESSES),
		.default_sort = COLUMN_CPU_PCT, .lists_tasks = true,
		.opens = WINDOW_THREAD, .fill = fill_threads,
	},
	[WINDOW_THREAD] = {
		"Thread", "One thread, on each node",
		.columns = LIST(COLUMN_NODE, ACCESSES),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, CLASSIC_ACCESSES),
		.fill = fill_thread,
	},
	[WINDOW_AREAS] = {
		"Areas", "The mappings that a task uses",
		.columns = LIST(COLUMN_START, COLUMN_SIZE, COSTS, COLUMN_AREA),
		.classic = CLASSIC_AREA, .default_sort = COLUMN_ACCESS_PCT,
		.opens = WINDOW_RANGES, .needs = NEED_ACCESSES, .fill = fill_areas,
	},
	[WINDOW_MEMORY_NODES] = {
		"Accesses by node", "A task's accesses, by the node that holds the page",
		.columns = LIST(COLUMN_PAGE_NODE, COSTS),
		.classic = CLASSIC({ COLUMN_PAGE_NODE, 5 }, { COLUMN_ACCESS_PCT, 14 },
				   { COLUMN_LATENCY_NS, 15 }),
		.needs = NEED_ACCESSES, .fill = fill_memory_nodes,
	},
	[WINDOW_RANGES] = {
		"Pages of an area", "The resident pages of one mapping, as ranges on one node each",
		.columns = LIST(COLUMN_START, COLUMN_SIZE, COLUMN_PAGE_NODE, COLUMN_ACCESS_PCT,
				COLUMN_LATENCY_NS, COLUMN_LATENCY_CYCLES, COLUMN_LOADS, COLUMN_STALLS),
		.classic = CLASSIC({ COLUMN_START, 16 }, { COLUMN_SIZE, 8 }, { COLUMN_PAGE_NODE, 8 },
				   { COLUMN_ACCESS_PCT, 10 }, { COLUMN_LATENCY_NS, 11 }),
		.needs = NEED_ACCESSES, .fill = fill_ranges,
	},
	[WINDOW_CHAINS] = {
		"Call chains", "The call chains that led to a task's events",
		CHAIN_LIST, .needs = NEED_CHAINS | NEED_STACKS | NEED_CODE_NAMES, .fill = fill_chains,
	},
	[WINDOW_AREA_CHAINS] = {
		"Chains into an area", "The call chains that led into one mapping",
		CHAIN_LIST, .classic = CLASSIC_AREA,
		.needs = WITH_CODE | NEED_CHAINS | NEED_STACKS, .fill = fill_area_chains,
	},
	[WINDOW_NODES] = {
		"Nodes", "Each node's memory, and the work of its CPUs",
		.columns = LIST(COLUMN_NODE, COLUMN_MEM_TOTAL, COLUMN_MEM_FREE, COLUMN_RMA, COLUMN_LMA,
				COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_CPU_PCT, COLUMN_CPUS_BUSY,
				COLUMN_TASK_SAMPLES, COLUMN_UNATTRIBUTED_CPU_S, COLUMN_SOCKET,
				COLUMN_CPU_LIST, COLUMN_NUMA_MISS,
				COLUMN_NUMA_FOREIGN, NODE_MEMORY_COLUMNS),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, { COLUMN_MEM_TOTAL, 12 }, { COLUMN_MEM_FREE, 12 },
				   { COLUMN_RMA, 11 }, { COLUMN_LMA, 11 }, { COLUMN_RMA_PER_LMA, 11 },
				   { COLUMN_CPU_PCT, 11 }),
		.opens = WINDOW_NODE, .fill = fill_nodes,
	},
	[WINDOW_NODE] = {
		"Node", "One node's memory and bandwidth in detail",
		.columns = LIST(COLUMN_NONE), .needs = NEED_ANY_UNCORE, .fill = fill_node,
	},
	[WINDOW_OCCUPANCY] = {
		"Cache use", "How much of the last-level cache a task fills",
		.columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_RMA, COLUMN_LMA, COLUMN_OCCUPANCY,
				COLUMN_CPU_PCT, COLUMN_CPUS_BUSY),
		.classic = CLASSIC({ COLUMN_PID, 6 }, { COLUMN_NAME, 15 }, { COLUMN_RMA, 11 },
				   { COLUMN_LMA, 11 }, { COLUMN_OCCUPANCY, 21 }, { COLUMN_CPU_PCT, 10 }),
		.keeps_order = true, .monitors = true, .fill = fill_cache_use,
	},
	[WINDOW_TASK_BANDWIDTH] = {
		"Task bandwidth", "The memory traffic of one task",
		.columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_RMA, COLUMN_LMA,
				COLUMN_MONITORED_TOTAL, COLUMN_MONITORED_LOCAL, COLUMN_CPU_PCT,
				COLUMN_CPUS_BUSY),
		.classic = CLASSIC({ COLUMN_PID, 6 }, { COLUMN_NAME, 15 }, { COLUMN_RMA, 10 },
				   { COLUMN_LMA, 10 }, { COLUMN_MONITORED_TOTAL, 14 },
				   { COLUMN_MONITORED_LOCAL, 14 }, { COLUMN_CPU_PCT, 9 }),
		.keeps_order = true, .monitors = true, .fill = fill_cache_use,
	},
	[WINDOW_BANDWIDTH] = {
		"Bandwidth", "The traffic of each socket, channel and link",
		.columns = LIST(UNIT_COLUMNS, RATE_COLUMNS, COLUMN_TRAFFIC_BAR, COLUMN_BALANCE,
				COLUMN_TREND, COMMAND_COLUMNS),
		.keeps_order = true, .needs = NEED_BANDWIDTH, .fill = fill_bandwidth,
	},
	[WINDOW_GROUPS] = {
		"Groups", "The processes, added up by their owner",
		.columns = LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, COLUMN_PROCESSES, COLUMN_RMA,
				COLUMN_LMA, RATIOS, DIAGNOSTICS, COLUMN_CGROUP),
		.default_sort = COLUMN_CPU_PCT, .opens = WINDOW_GROUP, .lists_tasks = true,
		.needs = NEED_GROUPS, .fill = fill_groups,
	},
	[WINDOW_GROUP] = {
		"Group", "The processes of one group or service",
		.columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_RMA, COLUMN_LMA, RATIOS,
				DIAGNOSTICS, WHERE),
		.default_sort = COLUMN_CPU_PCT, .opens = WINDOW_PROCESS, .lists_tasks = true,
		.fill = fill_group,
	},
	[WINDOW_PLACEMENT] = {
		"Placement", "What binds a process, and which kinds of memory it has on each node",
		.columns = LIST(COLUMN_NODE, COLUMN_CPU_PCT, COLUMN_CPUS_BUSY, COLUMN_REMOTE_PCT, COLUMN_MOVES,
				COLUMN_RESIDENT, PART_COLUMNS, COLUMN_THP_BYTES),
		.fill = fill_placement,
	},
	[WINDOW_ADVICE] = {
		"Advice", "What is misplaced, and the command that would fix it",
		.columns = LIST(FINDING_COLUMNS, COLUMN_FINDING_GROUP, COLUMN_COST, COLUMN_SINCE),
		.keeps_order = true,
		.opens = WINDOW_PROCESS,
		.needs = ADVICE_NEEDS, .fill = fill_advice,
	},
	[WINDOW_BALANCING] = {
		"Balancing", "The pages that the kernel moved for each process",
		.columns = LIST(BALANCING_COLUMNS, COLUMN_REMOTE_PCT, COLUMN_CPU_PCT, COLUMN_CPUS_BUSY,
				COLUMN_RUNS_ON, COLUMN_AGED_MEMORY_ON),
		.default_sort = COLUMN_PAGES_MIGRATED, .opens = WINDOW_PROCESS,
		.needs = NEED_BALANCING, .fill = fill_balancing,
	},
	[WINDOW_GROUP_BALANCING] = {
		"Group balancing", "The pages that the kernel moved in each cgroup",
		.columns = LIST(COLUMN_GROUP_NAME, COLUMN_GROUP_KIND, CGROUP_BALANCING_COLUMNS),
		.default_sort = COLUMN_GROUP_MIGRATED, .opens = WINDOW_GROUP,
		.needs = NEED_GROUPS | NEED_CGROUP_BALANCING, .fill = fill_groups,
	},
	[WINDOW_DEVICES] = {
		"Devices", "Network cards, drives and accelerators, with their nodes",
		.columns = LIST(DEVICE_COLUMNS), .default_sort = COLUMN_DEVICE_ADDRESS,
		.needs = NEED_DEVICES | NEED_DEVICE_HOLDERS, .fill = fill_devices,
	},
	[WINDOW_GROUP_AREAS] = {
		"Group areas", "The mappings that a group's processes use",
		.columns = LIST(COLUMN_SIZE, COSTS, COLUMN_AREA), .default_sort = COLUMN_ACCESS_PCT,
		.needs = NEED_GROUPS | NEED_ACCESSES, .is_pooled = true, .fill = fill_group_areas,
	},
	[WINDOW_GROUP_FUNCTIONS] = {
		"Group functions", "The code that makes a group's accesses",
		.columns = LIST(COSTS, COLUMN_SYMBOL, COLUMN_SOURCE, COLUMN_CODE_FILE),
		.default_sort = COLUMN_ACCESS_PCT,
		.needs = NEED_GROUPS | WITH_CODE, .is_pooled = true, .fill = fill_functions,
	},
	[WINDOW_GROUP_MATRIX] = {
		"Group matrix", "A group's loads from node to node",
		.columns = LIST(ROUTE_COLUMNS), .default_sort = COLUMN_SHARE_PCT,
		.needs = NEED_GROUPS | NEED_ACCESSES, .is_pooled = true, .fill = fill_matrix,
	},
	[WINDOW_L3] = {
		"L3 caches", "The hit rate of the L3 caches, and the latency of their misses",
		.columns = LIST(L3_COLUMNS), .keeps_order = true,
		.needs = NEED_L3, .fill = fill_l3,
	},
	[WINDOW_FUNCTIONS] = {
		"Functions", "The code that makes a task's accesses",
		.columns = LIST(COSTS, COLUMN_SYMBOL, COLUMN_SOURCE, COLUMN_CODE_FILE),
		.default_sort = COLUMN_ACCESS_PCT, .needs = WITH_CODE, .fill = fill_functions,
	},
	[WINDOW_VARIABLES] = {
		"Variables", "The global variables that a task uses",
		.columns = LIST(COLUMN_ADDRESS, COSTS, COLUMN_VARIABLE, COLUMN_MAPPING),
		.default_sort = COLUMN_ACCESS_PCT,
		.needs = WITH_CODE | NEED_VARIABLES, .fill = fill_variables,
	},
	[WINDOW_OBJECTS] = {
		"Objects", "A task's data, by who allocated it and who touched it first",
		.columns = LIST(COLUMN_OBJECT_SIZE, COSTS, OBJECT_TEXT),
		.default_sort = COLUMN_ACCESS_PCT, .needs = OBJECT_NEEDS, .fill = fill_objects,
	},
	[WINDOW_LEVELS] = {
		"Levels", "The caches and memories that served a task",
		.columns = LIST(LEVEL_COLUMNS), .default_sort = COLUMN_OP,
		.needs = NEED_ACCESSES | NEED_DATA_SOURCES, .fill = fill_levels,
	},
	[WINDOW_LATENCY] = {
		"Latency", "How long a task's loads took",
		.columns = LIST(HISTOGRAM_COLUMNS), .keeps_order = true,
		.needs = NEED_ACCESSES | NEED_DATA_SOURCES, .fill = fill_latency,
	},
	[WINDOW_MATRIX] = {
		"Matrix", "Loads from node to node",
		.columns = LIST(ROUTE_COLUMNS), .default_sort = COLUMN_SHARE_PCT,
		.needs = NEED_ACCESSES, .fill = fill_matrix,
	},
	[WINDOW_LINES] = {
		"Cache lines", "The cache lines that bounce between CPUs",
		.columns = LIST(COLUMN_PID, LINE_COLUMNS(COLUMN_SHARING), COLUMN_MEMBERS), .default_sort = COLUMN_HITM,
		.opens = WINDOW_OFFSETS,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES, .fill = fill_lines,
	},
	[WINDOW_OFFSETS] = {
		"Users of a line", "The threads and functions that use one contended line",
		.columns = LIST(COLUMN_PID, OFFSET_COLUMNS, COLUMN_MEMBER),
		.default_sort = COLUMN_OFFSET,
		.needs = WITH_CODE | NEED_VARIABLES | NEED_LINES | NEED_DATA_SOURCES, .fill = fill_offsets,
	},
};
/* clang-format on */

/* Without counts, the remote share is the one column that tells who has a problem. */
static bool ranks_by_remote_share(const struct page_request *request, const struct frame *frame)
{
	return request->may_rank_by_estimate && !request->sort &&
	       windows[request->window].command_columns && frame->nodes.count > 1 &&
	       frame->access != ACCESS_SAMPLES && column_is_dead(COLUMN_RMA, frame);
}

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
	page->table.frame = request->is_on_screen ? model->frame : NULL;
	page->table.is_on_screen = request->is_on_screen;
	page->table.shows_diagnostics = request->shows_diagnostics;
	page->table.keeps_columns = window->lists_tasks && window->opens == WINDOW_PROCESS;
	if (sort)
		table_sort(&page->table, sort);
	if (ranks_by_remote_share(request, model->frame))
		table_sort(&page->table, COLUMN_REMOTE_PCT);
	/* After sorting, so that their row comes last. */
	if (request->folds_idle_kernel)
		table_fold_idle_kernel(&page->table);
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
