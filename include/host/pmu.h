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

/* The core PMUs: none in most VMs, two on hybrid CPUs. */
void pmus_read_core(struct pmus *pmus, const struct sysroot *root);
void pmus_free(struct pmus *pmus);
const struct pmu *pmus_for_cpu(const struct pmus *pmus, int cpu);

/* The names of all. */
/* The node of the device that it is part of, or a negative number. */
int pmu_device_node(const struct pmu *pmu, const struct sysroot *root);
void pmus_list(struct strings *names, const struct sysroot *root);
/* Any PMU, by name. Returns 0 or -errno. The caller frees its CPUs. */
int pmu_read(struct pmu *pmu, const struct sysroot *root, const char *name);
/* Adds the CPUs on which an uncore PMU is to be opened. */
int pmu_read_cpumask(const struct pmu *pmu, const struct sysroot *root, struct idset *cpus);
/* @directory is "events", "format" or "caps". */
bool pmu_lists(const struct pmu *pmu, const struct sysroot *root, const char *directory,
	       const char *name);
/* Sets a field of config, config1 or config2, as format/ places it. Returns 0 or -errno. */
int pmu_set_field(const struct pmu *pmu, const struct sysroot *root, const char *field,
		  uint64_t value, uint64_t configs[3]);
/* Sets those of a list such as "event=0xcd,umask=0x1,edge". */
int pmu_set_terms(const struct pmu *pmu, const struct sysroot *root, const char *terms,
		  uint64_t configs[3]);
/* Sets the fields that an alias in events/ names. */
int pmu_set_alias(const struct pmu *pmu, const struct sysroot *root, const char *alias,
		  uint64_t configs[3]);
#endif
