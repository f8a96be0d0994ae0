#include "tables.h"

static bool recognises(const struct cpu_identity *cpu)
{
	return cpu->pvr_version > 0;
}

static struct cpu_model model_of(const struct cpu_identity *cpu)
{
	return (struct cpu_model){ cpu->pvr_version };
}

static void describe(const struct cpu_identity *cpu, char *text, size_t size)
{
	snprintf(text, size, "PVR version %#x", cpu->pvr_version);
}

static const struct arch_remedies *remedies(const struct cpu_identity *cpu)
{
	static const struct arch_remedies any = {
		&marked_sampler,
		"mem-loads event, which POWER9 and later have",
		.for_sampler = "on those, use a kernel that knows the CPU",
	};

	(void)cpu;
	return &any;
}

/* It needs no stack registers, because the ABI gives every frame a link to its caller's. */
const struct arch powerpc_arch = {
#ifdef __powerpc64__
	.is_host = true,
#endif
	.cache_line_bytes = 128,
	.miscounts_new_period = true,
	.recognises = recognises,
	.model_of = model_of,
	.describe = describe,
	.remedies = remedies,
	.platforms = (const struct platform *const[]){ power_platforms, NULL },
	.unlisted = UNLISTED_PLATFORM(&powerpc_arch),
	.core_pmu = "cpu",
	.samplers = (const struct sampler *const[]){ &marked_sampler, NULL },
	.uncore = (const struct uncore_family[]){ { 0 } },
};
