#include "host/pmu.h"

#include "base/util.h"
#include <string.h>

#define PMU_DIR "sys/bus/event_source/devices"
#define TERMS_SIZE 256

/* Arm's are named after the core: armv8_pmuv3_0, armv9_neoverse_v2 and so on. */
static bool is_core(const char *name)
{
	return !strcmp(name, "cpu") || !strcmp(name, "cpu_core") || !strcmp(name, "cpu_atom") ||
	       !strncmp(name, "armv", 4);
}

int pmu_read(struct pmu *pmu, const struct sysroot *root, const char *name)
{
	long type = 0;
	int rc = sysroot_number(root, &type, PMU_DIR "/%s/type", name);

	*pmu = (struct pmu){ .type = (uint32_t)type };
	snprintf(pmu->name, sizeof(pmu->name), "%s", name);
	if (!rc)
		sysroot_idset(root, &pmu->cpus, PMU_DIR "/%s/cpus", name);
	return rc;
}

int pmu_read_cpumask(const struct pmu *pmu, const struct sysroot *root, struct idset *cpus)
{
	return sysroot_idset(root, cpus, PMU_DIR "/%s/cpumask", pmu->name);
}

/* A PMU's directory is in that of its device, or for CXL one further down. */
int pmu_device_node(const struct pmu *pmu, const struct sysroot *root)
{
	long node = -1;

	if (sysroot_number(root, &node, PMU_DIR "/%s/../numa_node", pmu->name) < 0)
		sysroot_number(root, &node, PMU_DIR "/%s/../../numa_node", pmu->name);
	return (int)node;
}

void pmus_list(struct strings *names, const struct sysroot *root)
{
	sysroot_list(root, names, PMU_DIR);
}

void pmus_read_core(struct pmus *pmus, const struct sysroot *root)
{
	struct strings names = { 0 };
	struct pmu pmu;

	pmus_list(&names, root);
	array_for_each(name, &names)
		if (is_core(*name) && !pmu_read(&pmu, root, *name))
			array_append(pmus, pmu);
	strings_free(&names);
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

bool pmu_lists(const struct pmu *pmu, const struct sysroot *root, const char *directory,
	       const char *name)
{
	struct stat status;

	return !sysroot_stat(root, &status, PMU_DIR "/%s/%s/%s", pmu->name, directory, name);
}

int pmu_set_field(const struct pmu *pmu, const struct sysroot *root, const char *field,
		  uint64_t value, uint64_t configs[3])
{
	static const char *const words[] = { "config:", "config1:", "config2:" };
	struct idset bits = { 0 };
	char format[128];
	int word = 0, rc = (int)MIN(sysroot_read(root, format, sizeof(format),
						 PMU_DIR "/%s/format/%s", pmu->name, field),
				    0);

	/* Such as "config:0-7,32-35". */
	while (!rc && strncmp(format, words[word], strlen(words[word])) != 0)
		rc = ++word < 3 ? 0 : -EINVAL;
	rc = rc ?: idset_parse_list(&bits, format + strlen(words[word]));
	for (int bit = 0; !rc && bit < 64; bit++) {
		if (!idset_has(&bits, bit))
			continue;
		configs[word] = (configs[word] & ~(1ULL << bit)) | (value & 1) << bit;
		value >>= 1;
	}
	array_free(&bits);
	return !rc && value ? -ERANGE : rc;
}

int pmu_set_terms(const struct pmu *pmu, const struct sysroot *root, const char *terms,
		  uint64_t configs[3])
{
	char copy[TERMS_SIZE], *rest = copy;
	int rc = 0;

	snprintf(copy, sizeof(copy), "%s", terms);
	for (char *value; !rc && (value = strsep(&rest, ",\n")) && *value;) {
		const char *field = strsep(&value, "=");
		uint64_t number = value ? strtoull(value, NULL, 0) : 1;

		/* HiSilicon's aliases give the whole word. */
		if (!strcmp(field, "config"))
			configs[0] = number;
		else
			rc = pmu_set_field(pmu, root, field, number, configs);
	}
	return rc;
}

int pmu_set_alias(const struct pmu *pmu, const struct sysroot *root, const char *alias,
		  uint64_t configs[3])
{
	char terms[TERMS_SIZE];
	ssize_t length =
		sysroot_read(root, terms, sizeof(terms), PMU_DIR "/%s/events/%s", pmu->name, alias);

	return length < 0 ? (int)length : pmu_set_terms(pmu, root, terms, configs);
}
