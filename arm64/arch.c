#include "tables.h"

static bool recognises(const struct cpu_identity *cpu)
{
	return cpu->implementer >= 0;
}

static struct cpu_model model_of(const struct cpu_identity *cpu)
{
	return (struct cpu_model){ cpu->implementer, cpu->part };
}

static void describe(const struct cpu_identity *cpu, char *text, size_t size)
{
	snprintf(text, size, "implementer %#x, part %#x", cpu->implementer, cpu->part);
}

static const struct arch_remedies *remedies(const struct cpu_identity *cpu)
{
	static const struct arch_remedies any = {
		&spe_sampler,
		"arm_spe_0",
		.for_sampler = "on a bare-metal host, enable SPE in the firmware, boot with "
			       "kpti=off, and run modprobe arm_spe_pmu",
		.for_uncore = "modprobe this chip's driver: arm-cmn, arm_dmc620_pmu, nvidia_cspmu, "
			      "alibaba_uncore_drw_pmu, or hisi_uncore_ddrc_pmu with "
			      "hisi_uncore_hha_pmu and hisi_uncore_l3c_pmu",
		.has_l3_pmu = true,
	};

	(void)cpu;
	return &any;
}

const struct arch arm64_arch = {
#ifdef __aarch64__
	.is_host = true,
#endif
	.cache_line_bytes = 64,
	.recognises = recognises,
	.model_of = model_of,
	.describe = describe,
	.remedies = remedies,
	.platforms = (const struct platform *const[]){ arm_platforms, NULL },
	.unlisted = { PMUV3("generic", "unlisted Arm CPU") },
	.core_pmu = "armv8_pmuv3",
	.samplers = (const struct sampler *const[]){ &spe_sampler, NULL },
	.uncore = arm64_uncore,
	.instructions = &arm64_instructions,
	.stack_registers = { .ip = 32,
			     .stack_pointer = 31,
			     .frame_pointer = 29,
			     .link = 30,
			     .code_mask = UINT64_MAX >> 16 },
};
