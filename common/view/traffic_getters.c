/* The values of the columns about memory controllers, links and caches. */
#include "getters.h"

#define HIGH_LOAD 1.5
#define LOW_LOAD 0.5

struct value get_scope(const struct row *row)
{
	static const char *const names[] = { "socket", "node", "channel", "link", "socket" };

	return of_text(names[row->traffic->key.scope]);
}

struct value get_unit_id(const struct row *row)
{
	return of_natural(row->traffic->key.id);
}

struct value get_unit_socket(const struct row *row)
{
	return of_natural(row->traffic->key.socket);
}

struct value get_medium(const struct row *row)
{
	return of_text(medium_name(row->traffic->key.medium));
}

static struct value blank_unless_known(struct value value)
{
	value.is_blank = value.figure.state != FIGURE_KNOWN;
	return value;
}

struct value get_pmu(const struct row *row)
{
	return blank_unless_known(of_text(row->traffic->pmu));
}

#define COUNT_GETTER(name, quantity)                                                               \
	struct value get_##name(const struct row *row)                                             \
	{                                                                                          \
		return of_figure(traffic_count(row->traffic, QUANTITY_##quantity));                \
	}
COUNT_GETTER(read_bytes, READ_BYTES)
COUNT_GETTER(write_bytes, WRITE_BYTES)
COUNT_GETTER(cas, CAS)
COUNT_GETTER(activate, ACTIVATE)
COUNT_GETTER(precharge, PRECHARGE)
COUNT_GETTER(read_commands, READ_COMMANDS)
COUNT_GETTER(write_commands, WRITE_COMMANDS)
COUNT_GETTER(rank_changes, RANK_CHANGES)
COUNT_GETTER(read_write_changes, READ_WRITE_CHANGES)
COUNT_GETTER(read_activate, READ_ACTIVATE)
COUNT_GETTER(write_activate, WRITE_ACTIVATE)
COUNT_GETTER(read_precharge, READ_PRECHARGE)
COUNT_GETTER(write_precharge, WRITE_PRECHARGE)

#define RATIO_GETTER(name, top, bottom, scale)                                                     \
	struct value get_##name(const struct row *row)                                             \
	{                                                                                          \
		return of_figure(                                                                  \
			traffic_ratio(row->traffic, QUANTITY_##top, QUANTITY_##bottom, scale));    \
	}
/* A clock has two slots. */
RATIO_GETTER(bus_util_pct, DATA_SLOTS, CLOCKS, 100 / 2.0)
RATIO_GETTER(read_bus_util_pct, READ_DATA_SLOTS, CLOCKS, 100 / 2.0)
RATIO_GETTER(write_bus_util_pct, WRITE_DATA_SLOTS, CLOCKS, 100 / 2.0)
RATIO_GETTER(cas_rate, CAS, CLOCKS, 1000)
RATIO_GETTER(activate_rate, ACTIVATE, CLOCKS, 1000)
RATIO_GETTER(precharge_rate, PRECHARGE, CLOCKS, 1000)
RATIO_GETTER(other_die_pct, OTHER_DIE, REQUESTS, 100)
RATIO_GETTER(other_socket_pct, OTHER_SOCKET, REQUESTS, 100)
RATIO_GETTER(miss_ns, MISS_NS + row->depth, MISSES + row->depth, 1)

struct value get_total_bytes(const struct row *row)
{
	return of_figure(traffic_bytes(row->traffic));
}

struct value get_read_rate(const struct row *row)
{
	return per_second(row, get_read_bytes(row));
}

struct value get_write_rate(const struct row *row)
{
	return per_second(row, get_write_bytes(row));
}

struct value get_total_rate(const struct row *row)
{
	return per_second(row, get_total_bytes(row));
}

struct value get_read_pct(const struct row *row)
{
	struct value read = get_read_bytes(row);
	double total = traffic_bytes(row->traffic).number;

	if (!total)
		return UNKNOWN_VALUE;
	read.figure.number *= 100 / total;
	return read;
}

struct value get_traffic_bar(const struct row *row)
{
	return of_number(row->traffic->max_bytes
				 ? traffic_bytes(row->traffic).number / row->traffic->max_bytes
				 : 0);
}

struct value get_trend(const struct row *row)
{
	return history_trend(row->history, row->traffic);
}

struct value get_balance(const struct row *row)
{
	double bytes = traffic_bytes(row->traffic).number, mean = row->traffic->peer_bytes;

	if (bytes && mean && (bytes > HIGH_LOAD * mean || bytes < LOW_LOAD * mean))
		return of_text(bytes > mean ? "high" : "low");
	return blank_unless_known(UNKNOWN_VALUE);
}

struct value get_traffic_method(const struct row *row)
{
	struct figure bytes = traffic_bytes(row->traffic);

	if (bytes.state != FIGURE_KNOWN)
		return UNKNOWN_VALUE;
	return of_text(bytes.is_estimate ? "estimated" : "counted");
}

struct value get_l3_source(const struct row *row)
{
	static const char *const names[L3_SOURCES] = { "all",	     "near_dram", "far_dram",
						       "near_cache", "far_cache", "near_cxl",
						       "far_cxl" };

	return of_text(names[row->depth]);
}

struct value get_hit_pct(const struct row *row)
{
	return row->depth ? blank_unless_known(UNKNOWN_VALUE)
			  : of_figure(traffic_ratio(row->traffic, QUANTITY_HITS, QUANTITY_LOOKUPS,
						    100));
}

struct value get_l3_misses(const struct row *row)
{
	return row->depth ? blank_unless_known(UNKNOWN_VALUE)
			  : of_figure(traffic_misses(row->traffic));
}

struct value get_dram_bytes(const struct row *row)
{
	return row->activity ? of_figure(row->activity->dram_bytes) : UNKNOWN_VALUE;
}

struct value get_dram_rate(const struct row *row)
{
	return per_second(row, get_dram_bytes(row));
}

struct value get_occupancy(const struct row *row)
{
	return of_natural(row->frame->cache_use.occupancy);
}

struct value get_monitored_total(const struct row *row)
{
	return of_natural(row->frame->cache_use.total);
}

struct value get_monitored_local(const struct row *row)
{
	return of_natural(row->frame->cache_use.local);
}
