/* The values of the columns about groups of samples. */
#include "getters.h"

#include "base/util.h"

static const struct profile *profile_of(const struct row *row)
{
	return row->frame->profile;
}

static struct value of_count(uint64_t count)
{
	return of_number((double)count);
}

static struct value of_ratio(double dividend, double divisor)
{
	return divisor ? of_number(dividend / divisor) : of_figure((struct figure){ FIGURE_EMPTY });
}

static struct value of_address(uint64_t address)
{
	struct value value = address ? of_number((double)address) : UNKNOWN_VALUE;

	value.address = address;
	return value;
}

/* Without a sampler, nothing is known of a mapping's accesses: not even that there were none. */
static struct value if_sampled(const struct row *row, struct value value)
{
	return frame_has_samples(row->frame) ? value : UNKNOWN_VALUE;
}

/* The software sampler finds time spent, and counts no accesses. */
static struct value if_measured(const struct row *row, uint64_t count)
{
	return frame_has_estimates(row->frame) ? UNKNOWN_VALUE : if_sampled(row, of_count(count));
}

struct value get_samples(const struct row *row)
{
	uint64_t accesses = row->group->loads + row->group->stores;

	return of_count(accesses ?: sample_group_sum(row->group).samples);
}

struct value get_loads(const struct row *row)
{
	return if_measured(row, row->group->loads);
}

struct value get_stores(const struct row *row)
{
	return if_measured(row, row->group->stores);
}

struct value get_hitm(const struct row *row)
{
	if (profile_of(row) && profile_of(row)->hitm == HITM_UNKNOWN)
		return UNKNOWN_VALUE;
	return if_measured(row, row->group->hitm);
}

struct value get_share_pct(const struct row *row)
{
	struct value share = of_ratio(100 * row->group->weight, row->group->whole);
	unsigned int spoilers = DOUBT_HIDDEN;

	/* A hidden stall has its code but not its data; a moved one, its area but not its node. */
	if (row->group->memory_node != NO_NODE)
		spoilers |= DOUBT_UNLOCATED | DOUBT_MOVED;
	if (row->group->location == NO_ENTRY && row->group->doubts & spoilers)
		return UNKNOWN_VALUE;
	share.figure.is_estimate = frame_has_estimates(row->frame);
	return row->group->whole ? share : if_sampled(row, share);
}

struct value get_sampled_remote_pct(const struct row *row)
{
	const struct sample_sum *sums = row->group->by_locality;

	if (frame_has_estimates(row->frame))
		return row->group->doubts & DOUBT_MOVED
			       ? UNKNOWN_VALUE
			       : of_figure(sampled_estimate(&row->group->sampled).remote_pct);
	return of_figure(
		metric_sampled_remote_percent(&sums[LOCALITY_REMOTE], &sums[LOCALITY_LOCAL]));
}

struct value get_latency_cycles(const struct row *row)
{
	struct sample_sum sum = sample_group_sum(row->group);

	return of_figure(metric_latency_cycles(&sum));
}

struct value get_latency_ns(const struct row *row)
{
	struct value latency = get_latency_cycles(row);
	uint64_t khz = profile_of(row)->nominal_khz;

	if (!khz)
		return UNKNOWN_VALUE;
	latency.figure.number = latency.figure.number * 1e6 / (double)khz;
	return latency;
}

struct value get_weight_sum(const struct row *row)
{
	return of_count(sample_group_sum(row->group).cycles);
}

struct value get_start(const struct row *row)
{
	return of_address(row->group->start);
}

struct value get_size(const struct row *row)
{
	return row->group->end ? of_count(row->group->end - row->group->start) : UNKNOWN_VALUE;
}

static struct value name_of_area(const struct row *row, uint32_t area)
{
	const char *name =
		area == NO_ENTRY ? "[not kept]" : profile_of(row)->areas.items[area].name;

	return of_text(name && !*name ? "[anon]" : name);
}

struct value get_area_name(const struct row *row)
{
	return name_of_area(row, row->group->area);
}

struct value get_event(const struct row *row)
{
	return of_text(chain_event_name(row->group->key.kind));
}

#define LEVEL_GETTER(name, level)                                                                  \
	struct value get_level_##name(const struct row *row)                                       \
	{                                                                                          \
		return if_measured(row, row->group->levels[level]);                                \
	}
LEVEL_GETTER(l1, LEVEL_L1)
LEVEL_GETTER(lfb, LEVEL_LFB)
LEVEL_GETTER(l2, LEVEL_L2)
LEVEL_GETTER(l3, LEVEL_L3)
LEVEL_GETTER(local_dram, LEVEL_LOCAL_DRAM)
LEVEL_GETTER(remote_dram, LEVEL_REMOTE_DRAM)
LEVEL_GETTER(remote_cache, LEVEL_REMOTE_CACHE)
LEVEL_GETTER(pmem, LEVEL_PMEM)
LEVEL_GETTER(cxl, LEVEL_CXL)
LEVEL_GETTER(io, LEVEL_IO)
LEVEL_GETTER(unknown, LEVEL_UNKNOWN)

struct value get_cpu_node(const struct row *row)
{
	return of_natural(row->group->cpu_node);
}

struct value get_mem_node(const struct row *row)
{
	return of_natural(row->group->memory_node);
}

struct value get_relation(const struct row *row)
{
	const struct sample_group *group = row->group;
	enum relation relation = frame_relation(row->frame, group->cpu_node, group->memory_node);

	if (relation == RELATION_UNKNOWN && group->loads &&
	    group->by_locality[LOCALITY_REMOTE].samples == group->loads)
		relation = RELATION_REMOTE;
	return of_text(relation_name(relation));
}

struct value get_distance(const struct row *row)
{
	const struct frame_node *from = frame_find_node(row->frame, row->group->cpu_node);
	const struct frame_node *to = frame_find_node(row->frame, row->group->memory_node);

	if (!from || !to || from->node.distances.count != row->frame->nodes.count)
		return UNKNOWN_VALUE;
	return of_natural(from->node.distances.items[to - row->frame->nodes.items]);
}

static const struct profile_location *location_at(const struct row *row, uint32_t location)
{
	return location == NO_ENTRY ? NULL : &profile_of(row)->locations.items[location];
}

struct value get_symbol(const struct row *row)
{
	return of_text(row->group->names.items[0]);
}

struct value get_object(const struct row *row)
{
	const struct profile_location *location = location_at(row, row->group->location);

	return location ? name_of_area(row, location->key.area) : UNKNOWN_VALUE;
}

struct value get_source(const struct row *row)
{
	const struct profile_location *location = location_at(row, row->group->location);

	if (row->depth < row->group->sources.count)
		return of_text(row->group->sources.items[row->depth]);
	return of_text(location ? location->source : NULL);
}

struct value get_variable(const struct row *row)
{
	const struct profile_location *location = location_at(row, row->group->variable);

	return of_text(location ? location->name : NULL);
}

struct value get_frames(const struct row *row)
{
	const struct strings *names = &row->group->names;

	return (struct value){ { FIGURE_KNOWN, .number = (double)names->count }, .names = names };
}

static struct value once_a_chain(const struct row *row, struct value value)
{
	value.is_blank = row->depth;
	return value;
}

struct value get_chain_samples(const struct row *row)
{
	return once_a_chain(row, get_samples(row));
}

struct value get_chain_pct(const struct row *row)
{
	return once_a_chain(row, get_share_pct(row));
}

struct value get_frame(const struct row *row)
{
	return of_text(row->group->names.items[row->depth]);
}

struct value get_line(const struct row *row)
{
	return of_address(row->group->start & -(uint64_t)profile_line_bytes(row->frame->profile));
}

struct value get_offset(const struct row *row)
{
	return of_count(row->group->start % profile_line_bytes(row->frame->profile));
}

struct value get_sharing(const struct row *row)
{
	static const char *const names[] = {
		[SHARING_UNKNOWN] = "unknown", [SHARING_FALSE] = "false", [SHARING_TRUE] = "true"
	};

	return of_text(names[row->group->sharing]);
}

struct value get_sharing_words(const struct row *row)
{
	static const char *const names[] = { [SHARING_UNKNOWN] = "contended",
					     [SHARING_FALSE] = "false sharing",
					     [SHARING_TRUE] = "true sharing" };

	return of_text(names[row->group->sharing]);
}

struct value get_offsets(const struct row *row)
{
	return of_list(&row->group->offsets);
}

struct value get_pids(const struct row *row)
{
	return of_list(&row->group->pids);
}

struct value get_tids(const struct row *row)
{
	return of_list(&row->group->tids);
}

struct value get_locality(const struct row *row)
{
	static const char *const names[] = {
		[LOCALITY_NONE] = "other", [LOCALITY_LOCAL] = "local", [LOCALITY_REMOTE] = "remote"
	};

	return of_text(names[row->group->key.kind]);
}

static struct value of_percentile(const struct row *row, enum percentile percentile)
{
	uint32_t cycles = row->group->percentiles[percentile];

	return cycles ? of_count(cycles) : UNKNOWN_VALUE;
}

struct value get_p50(const struct row *row)
{
	return of_percentile(row, P50);
}

struct value get_p90(const struct row *row)
{
	return of_percentile(row, P90);
}

struct value get_p99(const struct row *row)
{
	return of_percentile(row, P99);
}

struct value get_from_cycles(const struct row *row)
{
	return of_count(row->group->start);
}

struct value get_to_cycles(const struct row *row)
{
	return of_count(row->group->end - 1);
}

struct value get_local(const struct row *row)
{
	return of_count(row->group->by_locality[LOCALITY_LOCAL].samples);
}

struct value get_remote(const struct row *row)
{
	return of_count(row->group->by_locality[LOCALITY_REMOTE].samples);
}

struct value get_other(const struct row *row)
{
	return of_count(row->group->by_locality[LOCALITY_NONE].samples);
}

struct value get_local_bar(const struct row *row)
{
	return of_ratio(row->group->by_locality[LOCALITY_LOCAL].weight, MAX(row->group->whole, 1));
}

struct value get_remote_bar(const struct row *row)
{
	return of_ratio(row->group->by_locality[LOCALITY_REMOTE].weight, MAX(row->group->whole, 1));
}
