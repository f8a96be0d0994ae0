/* The list of architectures, and the way from a CPU to its architecture and its row. */
#include "platform/arch.h"

#include <string.h>

const struct arch *const archs[] = { &x86_arch, &arm64_arch, &powerpc_arch, NULL };

static void describe_unidentified(const struct cpu_identity *cpu, char *text, size_t size)
{
	(void)cpu;
	snprintf(text, size, "not identified");
}

/* It has only what is reached through a platform row. */
static const struct arch unidentified = {
	.cache_line_bytes = 64,
	.describe = describe_unidentified,

	.unlisted = UNLISTED_PLATFORM(&unidentified),
};

static bool matches(const struct platform *platform, struct cpu_model cpu)
{
	for (int i = 0; i < PLATFORM_MAX_MATCHES && platform->matches[i].family; i++) {
		const struct cpu_match *match = &platform->matches[i];

		if (platform->matches_later_families && cpu.family >= match->family)
			return true;
		if (cpu.family == match->family && cpu.model >= match->first_model &&
		    cpu.model <= match->last_model &&
		    (!match->last_stepping || (cpu.stepping >= match->first_stepping &&
					       cpu.stepping <= match->last_stepping)))
			return true;
	}
	return false;
}

static const struct platform *find_in(const struct arch *arch, const struct cpu_identity *cpu)
{
	for (const struct platform *const *table = arch->platforms; *table; table++)
		for (const struct platform *row = *table; row->uarch; row++)
			if ((!row->vendor || !strcmp(row->vendor, cpu->vendor)) &&
			    matches(row, arch->model_of(cpu)))
				return row;
	return &arch->unlisted;
}

const struct platform *platform_find(const struct cpu_identity *cpu)
{
	for (const struct arch *const *arch = archs; *arch; arch++)
		if ((*arch)->recognises(cpu))
			return find_in(*arch, cpu);
	return &unidentified.unlisted;
}

const struct arch *host_arch(void)
{
	for (const struct arch *const *arch = archs; *arch; arch++)
		if ((*arch)->is_host)
			return *arch;
	return NULL;
}

const struct instruction_set *host_instructions(void)
{
	return host_arch() ? host_arch()->instructions : NULL;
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
		[ROLE_RMA_DISTANT] = "rma_distant",
	};

	return names[role];
}

const char *platform_pmu_name(const struct platform *platform, enum event_role role)
{
	return platform->events[role].pmu ?: platform->arch->core_pmu;
}
