/* Parsers for the values of options. On failure, @err says what was expected. */
#ifndef NUMATOP_CLI_OPTION_VALUES_H
#define NUMATOP_CLI_OPTION_VALUES_H
#include "cli/options.h"

typedef int option_parser(struct options *options, const char *value, struct error *err);

option_parser parse_precision, parse_duration, parse_interval, parse_intervals, parse_log_level,
	parse_top;
option_parser parse_pids, parse_user, parse_cgroup, parse_views, parse_format;
option_parser parse_sampler, parse_min_latency, parse_event;
option_parser parse_from, parse_to, parse_keep, parse_group_by, parse_gate;
option_parser parse_listen, parse_served_processes, parse_expiry;

/* Adds to a message that lists what was expected. */
void list_choice(struct error *err, const char *choice, bool is_first);
#endif
