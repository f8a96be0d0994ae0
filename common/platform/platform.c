#include "platform/platform.h"

#include "base/util.h"
#include <string.h>

static const struct platform generic = { .uarch = "generic", .title = "unlisted CPU" };

static bool matches(const struct platform *platform, const struct cpu_identity *cpu)
{
	int family = platform->vendor ? cpu->family : cpu->implementer;
	int model = platform->vendor ? cpu->model : cpu->part;

	if (platform->vendor && strcmp(platform->vendor, cpu->vendor) != 0)
		return false;
	for (int i = 0; i < PLATFORM_MAX_MATCHES && platform->matches[i].family; i++) {
		const struct cpu_match *match = &platform->matches[i];

		if (family == match->family && model >= match->first_model &&
		    model <= match->last_model &&
		    (!match->last_stepping || (cpu->stepping >= match->first_stepping &&
					       cpu->stepping <= match->last_stepping)))
			return true;
	}
	return false;
}

const struct platform *platform_find(const struct cpu_identity *cpu)
{
	static const struct platform *const tables[] = { amd_platforms, intel_platforms,
							 arm_platforms };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct platform *platform = tables[i]; platform->uarch; platform++)
			if (matches(platform, cpu))
				return platform;
	return &generic;
}

const char *event_role_name(enum event_role role)
{
	static const char *const names[ROLE_COUNT] = {
		[ROLE_CYCLES] = "cycles",
		[ROLE_INSTRUCTIONS] = "instructions",
		[ROLE_REF_CYCLES] = "ref_cycles",
		[ROLE_LMA] = "lma",
		[ROLE_RMA] = "rma",
		[ROLE_RMA_SNC] = "rma_snc",
		[ROLE_REMOTE_ACCESS] = "remote_access",
		[ROLE_LMA_CORE] = "lma_core",
		[ROLE_LMA_ATOM] = "lma_atom",
	};

	return names[role];
}

const char *platform_pmu_name(const struct platform *platform, enum event_role role)
{
	if (!platform->vendor)
		return "armv8_pmuv3";
	if (role == ROLE_LMA_CORE)
		return "cpu_core";
	return role == ROLE_LMA_ATOM ? "cpu_atom" : "cpu";
}
