/* The PMUs that the kernel offers. CPUID is no guide: hypervisors filter it. */
#ifndef NUMATOP_HOST_PMU_H
#define NUMATOP_HOST_PMU_H
#include "base/sysroot.h"

struct pmu {
	char name[64];
	uint32_t type;	   /* for perf_event_attr */
	struct idset cpus; /* empty: every CPU */
};

struct pmus {
	ARRAY_FIELDS(struct pmu);
};

/* The core PMUs: none in most VMs, two on hybrid CPUs. Returns 0 or -ENOMEM. */
int pmus_read_core(struct pmus *pmus, const struct sysroot *root);
void pmus_free(struct pmus *pmus);
const struct pmu *pmus_for_cpu(const struct pmus *pmus, int cpu);
bool pmu_has_event(const struct pmu *pmu, const struct sysroot *root, const char *alias);
#endif
