#include "host/pmu.h"

#include <string.h>

#define PMU_DIR "sys/bus/event_source/devices"

/* Arm's are named after the core: armv8_pmuv3_0, armv9_neoverse_v2 and so on. */
static bool is_core(const char *name)
{
	return !strcmp(name, "cpu") || !strcmp(name, "cpu_core") || !strcmp(name, "cpu_atom") ||
	       !strncmp(name, "armv", 4);
}

int pmus_read_core(struct pmus *pmus, const struct sysroot *root)
{
	struct strings names = { 0 };
	int rc = sysroot_list(root, &names, PMU_DIR);

	for (size_t i = 0; rc != -ENOMEM && i < names.count; i++) {
		const char *name = names.items[i];
		struct pmu *pmu;
		long type;

		if (!is_core(name) || sysroot_number(root, &type, PMU_DIR "/%s/type", name) < 0)
			continue;
		pmu = array_push(pmus);
		if (!pmu) {
			rc = -ENOMEM;
			break;
		}
		snprintf(pmu->name, sizeof(pmu->name), "%s", name);
		pmu->type = (uint32_t)type;
		rc = sysroot_idset(root, &pmu->cpus, PMU_DIR "/%s/cpus", name);
	}
	strings_free(&names);
	return rc == -ENOMEM ? rc : 0;
}

void pmus_free(struct pmus *pmus)
{
	array_for_each(pmu, pmus)
		array_free(&pmu->cpus);
	array_free(pmus);
}

const struct pmu *pmus_for_cpu(const struct pmus *pmus, int cpu)
{
	/* A sole PMU also serves the CPUs that were offline when its list was read. */
	array_for_each(pmu, pmus)
		if (pmus->count == 1 || idset_has(&pmu->cpus, cpu))
			return pmu;
	return NULL;
}

bool pmu_has_event(const struct pmu *pmu, const struct sysroot *root, const char *alias)
{
	struct stat status;

	return !sysroot_stat(root, &status, PMU_DIR "/%s/events/%s", pmu->name, alias);
}
