#include "rules.h"

/* A cause comes before its symptom. */
const struct rule advice_rules[] = {
	{ "bouncing_lines", FINDING_SHARING, advise_bouncing_lines },
	{ "bouncing_pages", FINDING_PLACEMENT, advise_bouncing_pages },
	{ "memoryless_node", FINDING_PLACEMENT, advise_memoryless_node, true },
	{ "cpuless_node", FINDING_PLACEMENT, advise_cpuless_node, true },
	{ "forced_placement", FINDING_PLACEMENT, advise_forced, true },
	{ "balancing_at_work", FINDING_PLACEMENT, advise_balancing_at_work, true },
	{ "slow_tier", FINDING_PLACEMENT, advise_slow_tier, true },
	{ "page_cache", FINDING_PLACEMENT, advise_page_cache, true },
	{ "node_full", FINDING_PLACEMENT, advise_full_node, true },
	{ "bouncing_threads", FINDING_PLACEMENT, advise_bouncing_threads, true },
	{ "first_touch", FINDING_PLACEMENT, advise_first_touch, true },
	{ "remote_memory", FINDING_PLACEMENT, advise_remote_memory, true },
	{ "misplaced_objects", FINDING_PLACEMENT, advise_misplaced_objects },
	{ "far_device", FINDING_PLACEMENT, advise_far_device },
	{ "lopsided_sockets", FINDING_MACHINE, advise_lopsided_sockets },
	{ 0 },
};
