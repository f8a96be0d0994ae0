/* The steps of machine_probe(). */
#ifndef NUMATOP_LIVE_PROBE_PROBE_H
#define NUMATOP_LIVE_PROBE_PROBE_H
#include "live/probe/machine.h"

/* The three-way result for a feature that nothing has denied. */
void feature_grant(struct feature *feature, const struct machine *machine);

void probe_access(struct machine *machine);
/* After probe_access(). Returns 0 or -ENOMEM. */
int probe_counters(struct machine *machine);
void probe_sampler(struct machine *machine);
void probe_software_sampler(struct machine *machine);
int probe_uncore(struct machine *machine); /* 0 or -ENOMEM */
#endif
