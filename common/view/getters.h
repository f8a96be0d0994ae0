/* Where the values of the columns come from. */
#ifndef NUMATOP_VIEW_GETTERS_H
#define NUMATOP_VIEW_GETTERS_H
#include "view/column.h"

typedef struct value getter(const struct row *row);

getter get_pid, get_tid, get_name, get_thread_name, get_command, get_cpu_s, get_cpu_pct, get_rma,
	get_lma, get_instructions, get_cycles, get_rma_per_lma, get_remote_pct, get_method,
	get_task_samples, get_coverage_pct, get_attribution, get_cpi, get_rpi, get_lpi, get_runs_on,
	get_memory_on, get_resident, get_resident_method, get_age_s, get_node, get_socket, get_cpus,
	get_online_cpus, get_distances, get_mem_total, get_mem_free, get_unattributed_cpu_s,
	get_unattributed_rma, get_unattributed_lma;

getter get_samples, get_loads, get_stores, get_hitm, get_share_pct, get_sampled_remote_pct,
	get_latency_cycles, get_latency_ns, get_start, get_size, get_area_name, get_event,
	get_level_l1, get_level_lfb, get_level_l2, get_level_l3, get_level_local_dram,
	get_level_remote_dram, get_level_remote_cache, get_level_pmem, get_level_cxl, get_level_io,
	get_level_unknown, get_weight_sum, get_cpu_node, get_mem_node, get_relation, get_distance,
	get_symbol, get_object, get_source, get_variable, get_frames, get_chain_samples,
	get_chain_pct, get_frame, get_line, get_offset, get_sharing, get_offsets, get_pids,
	get_tids, get_locality, get_p50, get_p90, get_p99, get_from_cycles, get_to_cycles,
	get_local, get_remote, get_other, get_local_bar, get_remote_bar;

getter get_object_name, get_object_kind, get_object_size, get_object_source, get_allocated_at,
	get_first_touch, get_first_toucher, get_touch_nodes, get_page_nodes, get_members,
	get_member;

#define GETTERS_COMPARED(key) get_##key##_before, get_##key##_after, get_##key##_change
getter get_compared_method, GETTERS_COMPARED(remote_pct), GETTERS_COMPARED(latency_cycles),
	GETTERS_COMPARED(cpi), GETTERS_COMPARED(rma_per_s), GETTERS_COMPARED(lma_per_s),
	GETTERS_COMPARED(cpus_busy), GETTERS_COMPARED(samples_per_s), GETTERS_COMPARED(access_pct);

getter get_cpus_busy, get_rss, get_aged_memory_on, get_remote_share_pct, get_sharing_words,
	get_cpu_list, get_since;

getter get_margin_pct, get_pages_remote_pct, get_withheld, get_pages_moved;

getter get_dram_bytes, get_dram_rate, get_occupancy, get_monitored_total, get_monitored_local,
	get_scope, get_unit_id, get_unit_socket, get_medium, get_pmu, get_read_bytes,
	get_write_bytes, get_total_bytes, get_read_rate, get_write_rate, get_total_rate,
	get_traffic_bar, get_trend, get_balance, get_traffic_method, get_read_pct, get_bus_util_pct,
	get_cas, get_activate, get_precharge, get_cas_rate, get_activate_rate, get_precharge_rate,
	get_read_commands, get_write_commands, get_rank_changes, get_read_write_changes,
	get_other_die_pct, get_other_socket_pct, get_l3_source, get_hit_pct, get_miss_ns,
	get_l3_misses, get_read_activate, get_write_activate, get_read_precharge,
	get_write_precharge, get_read_bus_util_pct, get_write_bus_util_pct;
getter GETTERS_COMPARED(read_bytes_per_s), GETTERS_COMPARED(write_bytes_per_s),
	GETTERS_COMPARED(total_bytes_per_s), GETTERS_COMPARED(hit_pct),
	GETTERS_COMPARED(latency_ns);

getter get_group_name, get_group_kind, get_cgroup, get_pod_uid, get_container_id, get_processes,
	get_rule, get_finding_pid, get_finding_process, get_evidence, get_cost, get_affected_cpus,
	get_fix, get_moves, get_heap_bytes, get_stack_bytes, get_anon_bytes, get_file_bytes,
	get_shared_bytes, get_huge_bytes, get_affinity, get_cpuset_cpus, get_cpuset_nodes,
	get_policy, get_numa_miss, get_numa_foreign, get_promoted, get_hint_faults, get_migrated;

getter get_basis, get_finding_group, get_finding_pids, get_from, get_to, get_is_current,
	get_setting, get_node_kind, get_read_bandwidth, get_read_latency, get_reclaimable,
	get_shmem, get_node_thp, get_pool_total, get_pool_free, get_thp_bytes, get_pages_migrated,
	get_preferred_node, get_group_migrated, get_group_hint_faults, get_group_promoted,
	get_group_demoted, get_device_address, get_device_class, get_device_name, get_device_node,
	get_irq_nodes, get_device_pids;

const struct residency *residency_of(const struct row *row); /* or NULL */
/* @value, which is for the interval, as a rate. */
struct value per_second(const struct row *row, struct value value);
/* Its RMA, or else the weight of its remote samples. The number is set even if it is withheld. */
struct figure row_remote_accesses(const struct row *row);
/* Whether its CPUS would be shown as 0.00. */
bool row_is_idle(const struct row *row);
struct sampled row_sampled(const struct row *row);
struct measured row_measured(const struct row *row);
struct value of_usage(const struct row *row, struct figure figure);

#define UNKNOWN_VALUE ((struct value){ .figure.state = FIGURE_UNKNOWN })

static inline struct value of_figure(struct figure figure)
{
	return (struct value){ .figure = figure };
}

static inline struct value of_number(double number)
{
	return of_figure((struct figure){ .state = FIGURE_KNOWN, .number = number });
}

/* For ids and sizes, which are negative when there is none. */
static inline struct value of_natural(int64_t number)
{
	return number < 0 ? UNKNOWN_VALUE : of_number((double)number);
}

static inline struct value of_list(const struct ids *list)
{
	return (struct value){ { FIGURE_KNOWN, .number = (double)list->count }, .list = list };
}

static inline struct value of_text(const char *text)
{
	return text ? (struct value){ .figure.state = FIGURE_KNOWN, .text = text } : UNKNOWN_VALUE;
}

static inline struct value unless_empty(const char *text)
{
	return of_text(text && *text ? text : NULL);
}

#define TEXT_GETTER(name, text)                                                                    \
	struct value get_##name(const struct row *row)                                             \
	{                                                                                          \
		return unless_empty(text);                                                         \
	}
#define GETTER(name, get, which)                                                                   \
	struct value get_##name(const struct row *row)                                             \
	{                                                                                          \
		return get(row, which);                                                            \
	}
#endif
