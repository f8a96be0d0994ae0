#include "getters.h"

#include <string.h>

#define RMA COUNTER_BIT(COUNTER_RMA)
#define LMA COUNTER_BIT(COUNTER_LMA)
#define INSTRUCTIONS COUNTER_BIT(COUNTER_INSTRUCTIONS)
#define CYCLES COUNTER_BIT(COUNTER_CYCLES)

static bool has_cpu_time(const struct frame *frame)
{
	return !frame || frame->access != ACCESS_SAMPLES;
}

static bool lacks_cpu_time(const struct frame *frame)
{
	return !has_cpu_time(frame);
}

static bool has_estimates(const struct frame *frame)
{
	return frame_has_estimates(frame) && ~frame->task_counters & (RMA | LMA);
}

static bool lacks_estimates(const struct frame *frame)
{
	return !has_estimates(frame);
}

static bool has_accesses(const struct frame *frame)
{
	return !frame_has_estimates(frame);
}

static bool has_uncore(const struct frame *frame)
{
	return frame && frame->uncore.count;
}

static bool rests_on_samples(const struct frame *frame)
{
	return lacks_cpu_time(frame) || has_estimates(frame);
}

/* clang-format off */
#define COMPARISON(id, key, title, unit) \
	[id##_BEFORE] = { #key "_before", title, unit, .get = get_##key##_before }, \
	[id##_AFTER] = { #key "_after", "AFTER", unit, .get = get_##key##_after }, \
	[id##_CHANGE] = { #key "_change", "CHANGE", unit, .get = get_##key##_change }

const struct column columns[COLUMN_COUNT] = {
	[COLUMN_PID] = { "pid", "PID", UNIT_ID, 7, PRIORITY_ALWAYS, get_pid, "Process ID" },
	[COLUMN_TID] = { "tid", "LWP", UNIT_ID, 7, PRIORITY_ALWAYS, get_tid, "Thread ID" },
	[COLUMN_NAME] = { "name", "PROC", UNIT_TEXT, 15, PRIORITY_ALWAYS, get_name,
		"Process name" },
	[COLUMN_THREAD_NAME] = { "name", "THREAD", UNIT_TEXT, 8, PRIORITY_ALWAYS, get_thread_name,
		"Thread name" },
	[COLUMN_COMMAND] = { "command", "COMMAND", UNIT_TEXT, 15, PRIORITY_ALWAYS, get_command,
		"Command line", .needs = NEED_COMMAND },
	[COLUMN_CPU_S] = { "cpu_s", "CPU(s)", UNIT_SECONDS, 7, PRIORITY_LOW, get_cpu_s,
		"CPU time in the interval", .suits = has_cpu_time },
	[COLUMN_CPU_PCT] = { "cpu_pct", "CPU%", UNIT_TENTHS, 5, PRIORITY_TOP, get_cpu_pct,
		"CPU use; 100 is all CPUs for a process, a node's for a node, one for a thread",
		.suits = has_cpu_time },
	[COLUMN_RMA] = { "rma", "RMA(K)", UNIT_COUNT, 9, PRIORITY_HIGH, get_rma,
		"Remote memory accesses in the interval, in thousands", RMA },
	[COLUMN_LMA] = { "lma", "LMA(K)", UNIT_COUNT, 9, PRIORITY_HIGH, get_lma,
		"Local memory accesses in the interval, in thousands", LMA },
	[COLUMN_RMA_PER_LMA] = { "rma_per_lma", "RMA/LMA", UNIT_TENTHS, 7, PRIORITY_HIGH,
		get_rma_per_lma, "Remote accesses for each local one", RMA | LMA },
	[COLUMN_REMOTE_PCT] = { "remote_pct", "REMOTE%", UNIT_TENTHS, 7, PRIORITY_TOP,
		get_remote_pct, "Share of the memory accesses that another node served; for the "
		"software sampler, of the time spent on data", RMA | LMA },
	[COLUMN_METHOD] = { "method", "METHOD", UNIT_TEXT, 0, PRIORITY_LOW, get_method,
		"How the remote share was obtained" },
	[COLUMN_COVERAGE_PCT] = { "coverage_pct", "COVER%", UNIT_TENTHS, 0, PRIORITY_LOW,
		get_coverage_pct, "Share of the CPU time in which the counters ran", CYCLES,
		.suits = lacks_estimates },
	[COLUMN_ESTIMATE_COVERAGE_PCT] = { "coverage_pct", "COVER%", UNIT_WHOLE, 0, PRIORITY_LOW,
		get_coverage_pct, "Share of the timer's samples that gave an address",
		.suits = has_estimates },
	[COLUMN_MARGIN_PCT] = { "margin_pct", "+/-", UNIT_TENTHS, 4, PRIORITY_HIGH, get_margin_pct,
		"Margin of error of REMOTE%, in points", .suits = has_estimates },
	[COLUMN_PAGES_REMOTE_PCT] = { "pages_remote_pct", "PAGES%", UNIT_TENTHS, 0, PRIORITY_LOW,
		get_pages_remote_pct, "REMOTE% with each page counted once, so that cached data weighs little",
		.suits = has_estimates },
	[COLUMN_MOVED_PCT] = { "migrated_pct", "MOVED%", UNIT_TENTHS, 0, PRIORITY_LOW, get_pages_moved,
		"Share of the samples whose page soon changed its node", .suits = has_estimates },
	[COLUMN_WITHHELD] = { "withheld", "WITHHELD", UNIT_TEXT, 12, PRIORITY_MEDIUM, get_withheld,
		"Why there is no estimate: few samples, few of them on data, or addresses or nodes unsure",
		.suits = has_estimates },
	[COLUMN_ATTRIBUTION] = { "attribution", "ATTRIBUTION", UNIT_TEXT, 0, PRIORITY_LOW,
		get_attribution, "How time and counts were given to this task" },
	[COLUMN_CPI] = { "cpi", "CPI", UNIT_HUNDREDTHS, 5, PRIORITY_HIGH, get_cpi,
		"Cycles per instruction", CYCLES | INSTRUCTIONS },
	[COLUMN_RPI] = { "rpi", "RPI(K)", UNIT_TENTHS, 6, PRIORITY_HIGH, get_rpi,
		"Remote accesses per thousand instructions", RMA | INSTRUCTIONS },
	[COLUMN_LPI] = { "lpi", "LPI(K)", UNIT_TENTHS, 6, PRIORITY_HIGH, get_lpi,
		"Local accesses per thousand instructions", LMA | INSTRUCTIONS },
	[COLUMN_INSTRUCTIONS] = { "instructions", "INSTR(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_instructions, "Instructions retired", INSTRUCTIONS },
	[COLUMN_CYCLES] = { "cycles", "CYCLES(K)", UNIT_COUNT, 0, PRIORITY_LOW, get_cycles,
		"Cycles, invariant where the CPU can count those", CYCLES },
	[COLUMN_RUNS_ON] = { "runs_on", "RUNS ON", UNIT_SHARES, 7, PRIORITY_MEDIUM, get_runs_on,
		"Nodes whose CPUs ran it, by share of its CPU time" },
	[COLUMN_MEMORY_ON] = { "memory_on", "MEMORY ON", UNIT_SHARES, 9, PRIORITY_MEDIUM,
		get_memory_on, "Nodes that hold its pages, by share of its resident bytes",
		.needs = NEED_PLACEMENT },
	[COLUMN_NODE] = { "node", "NODE", UNIT_ID, 5, PRIORITY_ALWAYS, get_node,
		"Node; time and accesses are those of its CPUs" },
	[COLUMN_SOCKET] = { "socket", "SOCKET", UNIT_ID, 0, PRIORITY_LOW, get_socket,
		"Socket of the node's CPUs" },
	[COLUMN_CPUS] = { "cpus", "CPUS", UNIT_TEXT, 0, PRIORITY_LOW, get_cpus, "The node's CPUs" },
	[COLUMN_ONLINE_CPUS] = { "online_cpus", "ONLINE", UNIT_TEXT, 0, PRIORITY_LOW,
		get_online_cpus, "Those of its CPUs that are online" },
	[COLUMN_DISTANCES] = { "distances", "DISTANCES", UNIT_LIST, 0, PRIORITY_LOW, get_distances,
		"Distance to each node, by the firmware; 10 is local" },
	[COLUMN_MEM_TOTAL] = { "mem_total_bytes", "MEM.ALL", UNIT_GIB, 0, PRIORITY_HIGH,
		get_mem_total, "The node's memory" },
	[COLUMN_MEM_FREE] = { "mem_free_bytes", "MEM.FREE", UNIT_GIB, 0, PRIORITY_HIGH,
		get_mem_free, "The node's free memory" },
	[COLUMN_UNATTRIBUTED_CPU_S] = { "unattributed_cpu_s", "NO.TASK(s)", UNIT_SECONDS, 0,
		PRIORITY_MEDIUM, get_unattributed_cpu_s, "CPU time that no task could be given",
		.suits = has_cpu_time },
	[COLUMN_UNATTRIBUTED_RMA] = { "unattributed_rma", "NO.TASK.RMA(K)", UNIT_COUNT, 0,
		PRIORITY_LOW, get_unattributed_rma, "RMA that no task could be given", RMA },
	[COLUMN_UNATTRIBUTED_LMA] = { "unattributed_lma", "NO.TASK.LMA(K)", UNIT_COUNT, 0,
		PRIORITY_LOW, get_unattributed_lma, "LMA that no task could be given", LMA },
	[COLUMN_RESIDENT] = { "resident_bytes", "RESIDENT", UNIT_BYTES, 0, PRIORITY_HIGH,
		get_resident, "The process's resident memory on the node",
		.needs = NEED_PLACEMENT },
	[COLUMN_RESIDENT_METHOD] = { "resident_method", "METHOD", UNIT_TEXT, 0, PRIORITY_LOW,
		get_resident_method, "Whether all pages were counted, or a sample",
		.needs = NEED_PLACEMENT },
	[COLUMN_AGE_S] = { "age_s", "AGE(s)", UNIT_TENTHS, 0, PRIORITY_LOW, get_age_s,
		"How long ago the resident memory was read", .needs = NEED_PLACEMENT },

	[COLUMN_TASK_SAMPLES] = { "samples", "SAMPLES", UNIT_NUMBER, 0, PRIORITY_TOP,
		get_task_samples, "Samples of any event", .suits = rests_on_samples },
	[COLUMN_SAMPLES] = { "samples", "SAMPLES", UNIT_NUMBER, 0, PRIORITY_MEDIUM, get_samples,
		"Samples" },
	[COLUMN_LOADS] = { "loads", "LOADS", UNIT_NUMBER, 0, PRIORITY_MEDIUM, get_loads,
		"Sampled loads", .suits = has_accesses },
	[COLUMN_STALLS] = { "samples", "SAMPLES", UNIT_NUMBER, 0, PRIORITY_MEDIUM, get_samples,
		"Samples of the timer that were spent on its data", .suits = frame_has_estimates },
	[COLUMN_STORES] = { "stores", "STORES", UNIT_NUMBER, 0, PRIORITY_LOW, get_stores,
		"Sampled stores, which have a rate of their own", .suits = has_accesses },
	[COLUMN_HITM] = { "hitm", "HITM", UNIT_NUMBER, 0, PRIORITY_HIGH, get_hitm,
		"Sampled loads that found their line modified in another CPU's cache" },
	[COLUMN_ACCESS_PCT] = { "access_pct", "ACCESS%", UNIT_TENTHS, 0, PRIORITY_TOP,
		get_share_pct, "Share of the process's sampled loads, or with ~ of its time spent on data" },
	[COLUMN_SHARE_PCT] = { "share_pct", "SHARE%", UNIT_TENTHS, 0, PRIORITY_TOP, get_share_pct,
		"Share of the samples of its kind" },
	[COLUMN_SAMPLED_REMOTE_PCT] = { "remote_pct", "REMOTE%", UNIT_TENTHS, 0, PRIORITY_TOP,
		get_sampled_remote_pct,
		"Of the sampled loads that left the caches, the share that another node served" },
	[COLUMN_LATENCY_CYCLES] = { "latency_cycles", "LAT(cyc)", UNIT_TENTHS, 0, PRIORITY_HIGH,
		get_latency_cycles, "Mean latency of the sampled loads, in core cycles" },
	[COLUMN_LATENCY_NS] = { "latency_ns", "LAT(ns)", UNIT_WHOLE, 0, PRIORITY_MEDIUM,
		get_latency_ns, "Mean latency of the sampled loads, in ns at the nominal frequency" },
	[COLUMN_START] = { "start", "ADDR", UNIT_ADDRESS, 0, PRIORITY_HIGH, get_start,
		"Start address" },
	[COLUMN_SIZE] = { "size_bytes", "SIZE", UNIT_BYTES, 0, PRIORITY_HIGH, get_size, "Size" },
	[COLUMN_AREA] = { "name", "DESC", UNIT_PATH, 0, PRIORITY_ALWAYS, get_area_name,
		"The mapping's file, or its kind" },
	[COLUMN_MAPPING] = { "mapping", "MAPPING", UNIT_PATH, 0, PRIORITY_MEDIUM, get_area_name,
		"The mapping that holds the data" },
	[COLUMN_PROCESS] = { "process", "PROC", UNIT_TEXT, 0, PRIORITY_MEDIUM, get_name,
		"Process name" },
	[COLUMN_OP] = { "op", "OP", UNIT_TEXT, 0, PRIORITY_ALWAYS, get_event, "Load or store" },
	[COLUMN_L1] = { "l1", "L1", UNIT_NUMBER, 0, PRIORITY_HIGH, get_level_l1,
		"Samples that the L1 cache served" },
	[COLUMN_LFB] = { "lfb", "LFB", UNIT_NUMBER, 0, PRIORITY_MEDIUM, get_level_lfb,
		"Samples that joined a miss under way" },
	[COLUMN_L2] = { "l2", "L2", UNIT_NUMBER, 0, PRIORITY_HIGH, get_level_l2,
		"Samples that the L2 cache served" },
	[COLUMN_L3] = { "l3", "L3", UNIT_NUMBER, 0, PRIORITY_HIGH, get_level_l3,
		"Samples that the L3, or another cache in this node, served" },
	[COLUMN_LOCAL_DRAM] = { "local_dram", "LOC.DRAM", UNIT_NUMBER, 0, PRIORITY_TOP,
		get_level_local_dram, "Samples that the hardware says local memory served" },
	[COLUMN_REMOTE_DRAM] = { "remote_dram", "REM.DRAM", UNIT_NUMBER, 0, PRIORITY_TOP,
		get_level_remote_dram, "Samples that another node's memory served" },
	[COLUMN_REMOTE_CACHE] = { "remote_cache", "REM.CACHE", UNIT_NUMBER, 0, PRIORITY_HIGH,
		get_level_remote_cache, "Samples that another node's cache served" },
	[COLUMN_PMEM] = { "pmem", "PMEM", UNIT_NUMBER, 0, PRIORITY_LOW, get_level_pmem,
		"Samples that persistent memory served" },
	[COLUMN_CXL] = { "cxl", "CXL", UNIT_NUMBER, 0, PRIORITY_LOW, get_level_cxl,
		"Samples that CXL memory served" },
	[COLUMN_IO] = { "io", "IO", UNIT_NUMBER, 0, PRIORITY_LOW, get_level_io,
		"Samples of device or uncached memory" },
	[COLUMN_UNKNOWN] = { "unknown", "UNKNOWN", UNIT_NUMBER, 0, PRIORITY_MEDIUM,
		get_level_unknown, "Samples whose source the hardware does not give" },
	[COLUMN_WEIGHT_SUM] = { "weight_sum", "CYCLES", UNIT_NUMBER, 0, PRIORITY_LOW,
		get_weight_sum, "Sum of the latencies" },
	[COLUMN_CPU_NODE] = { "cpu_node", "CPU.NODE", UNIT_ID, 0, PRIORITY_ALWAYS, get_cpu_node,
		"Node of the CPU that made the loads" },
	[COLUMN_MEM_NODE] = { "mem_node", "MEM.NODE", UNIT_ID, 0, PRIORITY_ALWAYS, get_mem_node,
		"Node that holds their page, even if another's cache served them" },
	[COLUMN_PAGE_NODE] = { "mem_node", "NODE", UNIT_ID, 5, PRIORITY_ALWAYS, get_mem_node,
		"Node that holds the pages" },
	[COLUMN_RELATION] = { "relation", "RELATION", UNIT_TEXT, 0, PRIORITY_HIGH, get_relation,
		"local; die: the same socket; socket: another; cpuless: CXL or the like" },
	[COLUMN_DISTANCE] = { "distance", "DISTANCE", UNIT_ID, 0, PRIORITY_LOW, get_distance,
		"Distance between the nodes, by the firmware; 10 is local" },
	[COLUMN_SYMBOL] = { "symbol", "FUNCTION", UNIT_TEXT, 0, PRIORITY_ALWAYS, get_symbol,
		"Function, or the address where it has no name", .needs = NEED_CODE_NAMES },
	[COLUMN_OBJECT] = { "object", "OBJECT", UNIT_PATH, 0, PRIORITY_MEDIUM, get_object,
		"File that holds the code" },
	[COLUMN_SOURCE] = { "source", "SOURCE", UNIT_PATH, 0, PRIORITY_MEDIUM, get_source,
		"Source line with the most samples, where there is debug information",
		.needs = NEED_CODE_NAMES },
	[COLUMN_VARIABLE] = { "variable", "VARIABLE", UNIT_TEXT, 0, PRIORITY_HIGH, get_variable,
		"Variable, if the data is in a data section", .needs = NEED_CODE_NAMES },
	[COLUMN_EVENT] = { "event", "EVENT", UNIT_TEXT, 0, PRIORITY_HIGH, get_event,
		"What the chain led to" },
	[COLUMN_FRAMES] = { "frames", "CALL CHAIN", UNIT_FRAMES, 0, PRIORITY_ALWAYS, get_frames,
		"The sampled function, then its callers", .needs = NEED_CODE_NAMES },
	[COLUMN_CHAIN_SAMPLES] = { "samples", "SAMPLES", UNIT_NUMBER, 0, PRIORITY_HIGH,
		get_chain_samples, "Samples with this call chain" },
	[COLUMN_CHAIN_PCT] = { "share_pct", "SHARE%", UNIT_TENTHS, 0, PRIORITY_TOP, get_chain_pct,
		"Their share of all listed" },
	[COLUMN_FRAME] = { "frame", "CALL CHAIN", UNIT_TEXT, 0, PRIORITY_ALWAYS, get_frame,
		"The sampled function, and below it its callers", .needs = NEED_CODE_NAMES },
	[COLUMN_FRAME_SOURCE] = { "source", "SOURCE", UNIT_PATH, 0, PRIORITY_MEDIUM,
		get_source, "Source line of one of the samples", .needs = NEED_CODE_NAMES },
	[COLUMN_ADDRESS] = { "address", "ADDR", UNIT_ADDRESS, 0, PRIORITY_HIGH, get_start,
		"Address" },
	[COLUMN_LINE] = { "address", "LINE", UNIT_ADDRESS, 0, PRIORITY_HIGH, get_line,
		"Address of the cache line" },
	[COLUMN_OFFSET] = { "offset", "OFFSET", UNIT_ID, 0, PRIORITY_ALWAYS, get_offset,
		"Bytes into the cache line" },
	[COLUMN_KIND] = { "kind", "SHARING", UNIT_TEXT, 0, PRIORITY_ALWAYS, get_sharing,
		"false: threads use different variables, so pad them apart; true: the same one" },
	[COLUMN_OFFSETS] = { "offsets", "OFFSETS", UNIT_LIST, 0, PRIORITY_MEDIUM, get_offsets,
		"Offsets used in the line" },
	[COLUMN_PIDS] = { "pids", "PIDS", UNIT_LIST, 0, PRIORITY_LOW, get_pids,
		"Processes that use the line" },
	[COLUMN_TIDS] = { "tids", "THREADS", UNIT_LIST, 0, PRIORITY_LOW, get_tids,
		"Threads that use the line" },
	[COLUMN_FUNCTIONS] = { "functions", "FUNCTIONS", UNIT_NAMES, 0, PRIORITY_MEDIUM, get_frames,
		"Functions that use the line", .needs = NEED_CODE_NAMES },
	[COLUMN_LOCALITY] = { "locality", "SERVED BY", UNIT_TEXT, 0, PRIORITY_ALWAYS, get_locality,
		"local or remote memory; other: a cache in this node, or unknown" },
	[COLUMN_P50] = { "p50_cycles", "P50", UNIT_NUMBER, 0, PRIORITY_TOP, get_p50,
		"Median latency, in cycles" },
	[COLUMN_P90] = { "p90_cycles", "P90", UNIT_NUMBER, 0, PRIORITY_HIGH, get_p90,
		"Latency that 90% stay within" },
	[COLUMN_P99] = { "p99_cycles", "P99", UNIT_NUMBER, 0, PRIORITY_HIGH, get_p99,
		"Latency that 99% stay within" },
	[COLUMN_LATENCY_PCT] = { "latency_pct", "COST%", UNIT_TENTHS, 0, PRIORITY_TOP,
		get_share_pct, "Share of the process's sampled latency" },
	[COLUMN_FROM_CYCLES] = { "from_cycles", "FROM", UNIT_ID, 0, PRIORITY_ALWAYS,
		get_from_cycles, "Least latency in the bucket, in cycles" },
	[COLUMN_TO_CYCLES] = { "to_cycles", "TO", UNIT_ID, 0, PRIORITY_HIGH, get_to_cycles,
		"Greatest latency in the bucket" },
	[COLUMN_LOCAL] = { "local", "LOCAL", UNIT_NUMBER, 0, PRIORITY_TOP, get_local,
		"Loads that local memory served" },
	[COLUMN_REMOTE] = { "remote", "REMOTE", UNIT_NUMBER, 0, PRIORITY_TOP, get_remote,
		"Loads that another node served" },
	[COLUMN_OTHER] = { "other", "OTHER", UNIT_NUMBER, 0, PRIORITY_MEDIUM, get_other,
		"Loads that a cache in this node served, or an unknown source" },
	[COLUMN_LOCAL_BAR] = { "local", "", UNIT_BAR, 0, PRIORITY_HIGH, get_local_bar },
	[COLUMN_REMOTE_BAR] = { "remote", "", UNIT_BAR, 0, PRIORITY_HIGH, get_remote_bar },

	[COLUMN_DRAM_BYTES] = { "dram_bytes_estimate", "DRAM", UNIT_BYTES, 0, PRIORITY_LOW,
		get_dram_bytes },
	[COLUMN_DRAM_RATE] = { "dram_bytes_estimate", "DRAM(GB/s)", UNIT_RATE, 0, PRIORITY_LOW,
		get_dram_rate, "Its part of the sockets' measured traffic, going by its accesses",
		.suits = has_uncore },
	[COLUMN_OCCUPANCY] = { "llc_bytes", "LLC.OCCUPANCY(MB)", UNIT_MIB, 0, PRIORITY_TOP,
		get_occupancy, "What it has brought into the last-level caches since this was opened" },
	[COLUMN_MONITORED_TOTAL] = { "total_bytes", "MBAND.TOTAL", UNIT_MB, 0, PRIORITY_TOP,
		get_monitored_total, "Its memory traffic in the interval, by resctrl" },
	[COLUMN_MONITORED_LOCAL] = { "local_bytes", "MBAND.LOCAL", UNIT_MB, 0, PRIORITY_TOP,
		get_monitored_local, "The part of that with local memory" },
	[COLUMN_SCOPE] = { "scope", "SCOPE", UNIT_TEXT, 0, PRIORITY_ALWAYS,
		get_scope, "Rows of different scope overlap" },
	[COLUMN_UNIT_ID] = { "id", "ID", UNIT_ID, 0, PRIORITY_ALWAYS,
		get_unit_id, "The socket, node, channel or link" },
	[COLUMN_UNIT_SOCKET] = { "socket", "SOCKET", UNIT_ID, 0, PRIORITY_TOP,
		get_unit_socket, "Its socket" },
	[COLUMN_MEDIUM] = { "medium", "MEDIUM", UNIT_TEXT, 0, PRIORITY_HIGH,
		get_medium, "Kind of memory or link" },
	[COLUMN_PMU] = { "pmu", "PMU", UNIT_TEXT, 0, PRIORITY_LOW,
		get_pmu, "The PMU that counts it" },
	[COLUMN_READ_BYTES] = { "read_bytes", "READ", UNIT_BYTES, 0, PRIORITY_LOW,
		get_read_bytes },
	[COLUMN_WRITE_BYTES] = { "write_bytes", "WRITE", UNIT_BYTES, 0, PRIORITY_LOW,
		get_write_bytes },
	[COLUMN_TOTAL_BYTES] = { "total_bytes", "TOTAL", UNIT_BYTES, 0, PRIORITY_LOW,
		get_total_bytes },
	[COLUMN_READ_RATE] = { "read_bytes_per_s", "READ(GB/s)", UNIT_RATE, 0, PRIORITY_HIGH,
		get_read_rate, "Read, or received by a link", .is_optional = true },
	[COLUMN_WRITE_RATE] = { "write_bytes_per_s", "WRITE(GB/s)", UNIT_RATE, 0, PRIORITY_HIGH,
		get_write_rate, "Written, or sent by a link", .is_optional = true },
	[COLUMN_TOTAL_RATE] = { "total_bytes_per_s", "GB/s", UNIT_RATE, 0, PRIORITY_TOP,
		get_total_rate, "Both together" },
	[COLUMN_TRAFFIC_BAR] = { "total_bytes", "", UNIT_BAR, 0, PRIORITY_HIGH,
		get_traffic_bar },
	[COLUMN_TREND] = { "trend", "HISTORY", UNIT_TREND, 0, PRIORITY_MEDIUM,
		get_trend, "The last intervals, against the row's own peak" },
	[COLUMN_BALANCE] = { "balance", "BALANCE", UNIT_TEXT, 0, PRIORITY_TOP,
		get_balance, "A channel with over 1.5 times, or under half, its socket's mean" },
	[COLUMN_TRAFFIC_METHOD] = { "method", "METHOD", UNIT_TEXT, 0, PRIORITY_LOW,
		get_traffic_method },
	[COLUMN_READ_PCT] = { "read_pct", "READ%", UNIT_TENTHS, 0, PRIORITY_LOW,
		get_read_pct, "Share of the bytes that were read", .is_optional = true },
	[COLUMN_BUS_UTIL_PCT] = { "bus_util_pct", "BUS%", UNIT_TENTHS, 0, PRIORITY_MEDIUM,
		get_bus_util_pct, "Share of the time in which the data bus was in use",
		.is_optional = true },
	[COLUMN_CAS] = { "cas", "CAS(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_cas },
	[COLUMN_ACTIVATE] = { "activate", "ACT(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_activate, "ACTIVATE commands, in thousands", .is_optional = true },
	[COLUMN_PRECHARGE] = { "precharge", "PRE(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_precharge, "PRECHARGE commands, in thousands", .is_optional = true },
	[COLUMN_CAS_RATE] = { "cas_per_kclock", "CAS/Kclk", UNIT_TENTHS, 0, PRIORITY_LOW,
		get_cas_rate, "CAS commands in 1000 memory clocks", .is_optional = true },
	[COLUMN_ACTIVATE_RATE] = { "activate_per_kclock", "ACT/Kclk", UNIT_TENTHS, 0, PRIORITY_LOW,
		get_activate_rate, "Likewise ACTIVATE", .is_optional = true },
	[COLUMN_PRECHARGE_RATE] = { "precharge_per_kclock", "PRE/Kclk", UNIT_TENTHS, 0, PRIORITY_LOW,
		get_precharge_rate, "Likewise PRECHARGE", .is_optional = true },
	[COLUMN_READ_COMMANDS] = { "read_commands", "RD(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_read_commands, "Read commands, in thousands", .is_optional = true },
	[COLUMN_WRITE_COMMANDS] = { "write_commands", "WR(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_write_commands, "Write commands, in thousands", .is_optional = true },
	[COLUMN_RANK_CHANGES] = { "rank_changes", "RANK(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_rank_changes, "Changes of rank, in thousands", .is_optional = true },
	[COLUMN_READ_WRITE_CHANGES] = { "read_write_changes", "TURN(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_read_write_changes, "Changes between reading and writing, in thousands",
		.is_optional = true },
	[COLUMN_OTHER_DIE_PCT] = { "other_die_pct", "DIE%", UNIT_TENTHS, 0, PRIORITY_MEDIUM,
		get_other_die_pct, "Share of the requests that came from the socket's other die",
		.is_optional = true },
	[COLUMN_OTHER_SOCKET_PCT] = { "other_socket_pct", "SOCKET%", UNIT_TENTHS, 0, PRIORITY_MEDIUM,
		get_other_socket_pct, "Share that came from another socket", .is_optional = true },
	[COLUMN_L3_SOURCE] = { "source", "L3 MISSES TO", UNIT_TEXT, 0, PRIORITY_ALWAYS,
		get_l3_source, "What served the misses of the L3 caches" },
	[COLUMN_HIT_PCT] = { "hit_pct", "HIT%", UNIT_TENTHS, 0, PRIORITY_TOP,
		get_hit_pct, "Share of the lookups that hit the L3" },
	[COLUMN_MISS_NS] = { "latency_ns", "LAT(ns)", UNIT_WHOLE, 0, PRIORITY_TOP,
		get_miss_ns, "Mean latency of a sample of those misses" },
	[COLUMN_L3_MISSES] = { "misses", "MISS(K)", UNIT_COUNT, 0, PRIORITY_HIGH,
		get_l3_misses, "Lookups that missed the L3, in thousands" },
	[COLUMN_READ_ACTIVATE] = { "read_activate", "RDACT(K)", UNIT_COUNT, 0, PRIORITY_HIGH,
		get_read_activate, "ACTIVATE commands for reads, in thousands" },
	[COLUMN_WRITE_ACTIVATE] = { "write_activate", "WRACT(K)", UNIT_COUNT, 0, PRIORITY_HIGH,
		get_write_activate, "ACTIVATE commands for writes, in thousands" },
	[COLUMN_READ_PRECHARGE] = { "read_precharge", "RDPRE(K)", UNIT_COUNT, 0, PRIORITY_HIGH,
		get_read_precharge, "PRECHARGE commands for reads, in thousands" },
	[COLUMN_WRITE_PRECHARGE] = { "write_precharge", "WRPRE(K)", UNIT_COUNT, 0, PRIORITY_HIGH,
		get_write_precharge, "PRECHARGE commands for writes, in thousands" },
	[COLUMN_READ_BUS_UTIL_PCT] = { "read_bus_util_pct", "RDBUS%", UNIT_TENTHS, 0, PRIORITY_HIGH,
		get_read_bus_util_pct, "Share of the time in which the data bus carried reads" },
	[COLUMN_WRITE_BUS_UTIL_PCT] = { "write_bus_util_pct", "WRBUS%", UNIT_TENTHS, 0, PRIORITY_HIGH,
		get_write_bus_util_pct, "Share of the time in which the data bus carried writes" },

	[COLUMN_GROUP_NAME] = { "name", "GROUP", UNIT_TEXT, 15, PRIORITY_ALWAYS,
		get_group_name, "Its name" },
	[COLUMN_GROUP_KIND] = { "kind", "KIND", UNIT_TEXT, 0, PRIORITY_TOP,
		get_group_kind, "What it is" },
	[COLUMN_CGROUP] = { "cgroup", "CGROUP", UNIT_PATH, 0, PRIORITY_LOW,
		get_cgroup, "Its cgroup" },
	[COLUMN_POD_UID] = { "pod_uid", "POD", UNIT_TEXT, 0, PRIORITY_LOW,
		get_pod_uid },
	[COLUMN_CONTAINER_ID] = { "container_id", "CONTAINER", UNIT_TEXT, 0, PRIORITY_LOW,
		get_container_id },
	[COLUMN_PROCESSES] = { "processes", "PROCS", UNIT_NUMBER, 0, PRIORITY_MEDIUM,
		get_processes, "Its processes that ran" },
	[COLUMN_RULE] = { "rule", "RULE", UNIT_TEXT, 0, PRIORITY_ALWAYS,
		get_rule },
	[COLUMN_FINDING_PID] = { "pid", "PID", UNIT_ID, 0, PRIORITY_ALWAYS,
		get_finding_pid },
	[COLUMN_FINDING_PROCESS] = { "process", "PROC", UNIT_TEXT, 0, PRIORITY_HIGH,
		get_finding_process },
	[COLUMN_EVIDENCE] = { "evidence", "EVIDENCE", UNIT_TEXT, 0, PRIORITY_HIGH,
		get_evidence },
	[COLUMN_COST] = { "cost", "COST", UNIT_TEXT, 0, PRIORITY_HIGH,
		get_cost },
	[COLUMN_AFFECTED_CPUS] = { "affected_cpus", "CPUS", UNIT_HUNDREDTHS, 0, PRIORITY_HIGH,
		get_affected_cpus },
	[COLUMN_FIX] = { "command", "COMMAND", UNIT_TEXT, 0, PRIORITY_HIGH,
		get_fix },
	[COLUMN_MOVES] = { "node_moves", "MOVES", UNIT_NUMBER, 0, PRIORITY_LOW,
		get_moves, "Times that a thread came here from another node" },
	[COLUMN_HEAP_BYTES] = { "heap_bytes", "HEAP", UNIT_BYTES, 0, PRIORITY_LOW,
		get_heap_bytes, "Resident, of the brk heap", .needs = NEED_PLACEMENT },
	[COLUMN_STACK_BYTES] = { "stack_bytes", "STACK", UNIT_BYTES, 0, PRIORITY_LOW,
		get_stack_bytes, "Of the main stack", .needs = NEED_PLACEMENT },
	[COLUMN_ANON_BYTES] = { "anon_bytes", "ANON", UNIT_BYTES, 0, PRIORITY_LOW,
		get_anon_bytes, "Of other private memory", .needs = NEED_PLACEMENT },
	[COLUMN_FILE_BYTES] = { "file_bytes", "FILE", UNIT_BYTES, 0, PRIORITY_LOW,
		get_file_bytes, "Of mapped files", .needs = NEED_PLACEMENT },
	[COLUMN_SHARED_BYTES] = { "shared_bytes", "SHARED", UNIT_BYTES, 0, PRIORITY_LOW,
		get_shared_bytes, "Of shared memory", .needs = NEED_PLACEMENT },
	[COLUMN_HUGE_BYTES] = { "huge_bytes", "HUGE", UNIT_BYTES, 0, PRIORITY_LOW,
		get_huge_bytes, "Of hugetlb pages", .needs = NEED_PLACEMENT },
	[COLUMN_AFFINITY] = { "cpus_allowed", "AFFINITY", UNIT_TEXT, 0, PRIORITY_LOW,
		get_affinity, "CPUs that its main thread may run on", .needs = NEED_PLACEMENT },
	[COLUMN_CPUSET_CPUS] = { "cpuset_cpus", "CPUSET", UNIT_TEXT, 0, PRIORITY_LOW,
		get_cpuset_cpus, "CPUs of its cpuset", .needs = NEED_PLACEMENT },
	[COLUMN_CPUSET_NODES] = { "cpuset_mems", "MEMS", UNIT_TEXT, 0, PRIORITY_LOW,
		get_cpuset_nodes, "Nodes of its cpuset", .needs = NEED_PLACEMENT },
	[COLUMN_POLICY] = { "policy", "POLICY", UNIT_TEXT, 0, PRIORITY_LOW,
		get_policy, "Memory policy of most of its pages", .needs = NEED_PLACEMENT },
	[COLUMN_NUMA_MISS] = { "numa_miss", "MISS", UNIT_NUMBER, 0, PRIORITY_LOW,
		get_numa_miss, "Pages allocated here that were meant for another node" },
	[COLUMN_NUMA_FOREIGN] = { "numa_foreign", "FOREIGN", UNIT_NUMBER, 0, PRIORITY_LOW,
		get_numa_foreign, "Pages meant for here that went to another node" },
	[COLUMN_PROMOTED] = { "promoted_pages", "PROMOTED", UNIT_NUMBER, 0, PRIORITY_LOW,
		get_promoted },
	[COLUMN_HINT_FAULTS] = { "machine_hint_faults", "HINTS", UNIT_NUMBER, 0, PRIORITY_LOW,
		get_hint_faults },
	[COLUMN_MIGRATED] = { "machine_migrated_pages", "MIGRATED", UNIT_NUMBER, 0, PRIORITY_LOW,
		get_migrated },

	[COLUMN_COMPARED_METHOD] = { "method", "METHOD", UNIT_TEXT, 0, PRIORITY_LOW, get_compared_method },
	COMPARISON(COLUMN_REMOTE, remote_pct, "REMOTE%", UNIT_TENTHS),
	COMPARISON(COLUMN_LATENCY, latency_cycles, "LAT(cyc)", UNIT_TENTHS),
	COMPARISON(COLUMN_CPI, cpi, "CPI", UNIT_HUNDREDTHS),
	COMPARISON(COLUMN_RMA_RATE, rma_per_s, "RMA(K)/s", UNIT_COUNT),
	COMPARISON(COLUMN_LMA_RATE, lma_per_s, "LMA(K)/s", UNIT_COUNT),
	COMPARISON(COLUMN_CPUS_BUSY, cpus_busy, "CPUS", UNIT_HUNDREDTHS),
	COMPARISON(COLUMN_SAMPLE_RATE, samples_per_s, "SAMPLES/s", UNIT_TENTHS),
	COMPARISON(COLUMN_READ_RATE, read_bytes_per_s, "READ(GB/s)", UNIT_RATE),
	COMPARISON(COLUMN_WRITE_RATE, write_bytes_per_s, "WRITE(GB/s)", UNIT_RATE),
	COMPARISON(COLUMN_TOTAL_RATE, total_bytes_per_s, "GB/s", UNIT_RATE),
	COMPARISON(COLUMN_HIT_PCT, hit_pct, "HIT%", UNIT_TENTHS),
	COMPARISON(COLUMN_MISS_NS, latency_ns, "LAT(ns)", UNIT_WHOLE),
};
/* clang-format on */

enum column_id column_find(const enum column_id *list, const char *key)
{
	while (*list && strcmp(columns[*list].key, key) != 0)
		list++;
	return *list;
}

bool column_is_in(const enum column_id *list, enum column_id id)
{
	while (*list && *list != id)
		list++;
	return *list;
}

unsigned int columns_needs(const enum column_id *list)
{
	unsigned int needs = 0;

	for (; *list; list++)
		needs |= columns[*list].needs;
	return needs;
}

bool column_suits(enum column_id id, const struct frame *frame)
{
	return !columns[id].suits || columns[id].suits(frame);
}

enum column_id column_for_order(enum column_id id, const struct frame *frame)
{
	if (id == COLUMN_LOADS && frame_has_estimates(frame))
		return COLUMN_STALLS;
	return (id == COLUMN_CPU_S || id == COLUMN_CPU_PCT) && lacks_cpu_time(frame)
		       ? COLUMN_TASK_SAMPLES
		       : id;
}
