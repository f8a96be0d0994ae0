/* The steps of machine_probe(). */
#ifndef NUMATOP_LIVE_PROBE_PROBE_H
#define NUMATOP_LIVE_PROBE_PROBE_H
#include "live/probe/machine.h"

/* The three-way result for a feature that nothing has denied. */
void feature_grant(struct feature *feature, const struct machine *machine);
void feature_deny_unbuilt(struct feature *feature, const char *library, const char *package);

void probe_access(struct machine *machine);
/* These come after probe_access(). */
void probe_counters(struct machine *machine);
void probe_sampler(struct machine *machine);
void probe_software_sampler(struct machine *machine);
void probe_uncore(struct machine *machine);
#endif
