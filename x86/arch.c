#include "tables.h"

#include <string.h>

static bool recognises(const struct cpu_identity *cpu)
{
	/* IBM Z names a vendor too. */
	return *cpu->vendor && cpu->family >= 0;
}

static struct cpu_model model_of(const struct cpu_identity *cpu)
{
	return (struct cpu_model){ cpu->family, cpu->model, cpu->stepping };
}

static void describe(const struct cpu_identity *cpu, char *text, size_t size)
{
	snprintf(text, size, "%s, family %#x, model %#x, stepping %d", cpu->vendor, cpu->family,
		 cpu->model, cpu->stepping);
}

static const struct arch_remedies *remedies(const struct cpu_identity *cpu)
{
	static const char firmware[] =
		"enable it in the firmware's settings, or try a newer kernel";
	static const struct arch_remedies amd = {
		&ibs_sampler,
		"IBS",
		.for_sampler = firmware,
		.for_uncore = "run modprobe amd-uncore; Zen 4 and later need Linux 6.7 for the "
			      "channels, and earlier ones lack the L3 events",
		.has_l3_pmu = true,
	};
	static const struct arch_remedies intel = {
		&pebs_sampler,
		"PEBS",
		.for_sampler = firmware,
		.for_uncore = "run modprobe intel-uncore, or try a newer kernel",
	};
	static const struct arch_remedies hygon = {
		&ibs_sampler,
		"IBS",
		.for_sampler = firmware,
		.for_uncore = "models 0 to 3 need a kernel with Hygon's hygon_df driver; for later "
			      "ones, no public table says where the channels are",
	};

	if (!strcmp(cpu->vendor, VENDOR_HYGON))
		return &hygon;
	return strcmp(cpu->vendor, VENDOR_AMD) ? &intel : &amd;
}

const struct arch x86_arch = {
#ifdef __x86_64__
	.is_host = true,
#endif
	.cache_line_bytes = LINE_BYTES,
	.has_mediated_pmu = true,
	.recognises = recognises,
	.model_of = model_of,
	.describe = describe,
	.remedies = remedies,
	.platforms = (const struct platform *const[]){ amd_platforms, intel_platforms, NULL },
	.unlisted = UNLISTED_PLATFORM(&x86_arch),
	.core_pmu = "cpu",
	.samplers = (const struct sampler *const[]){ &ibs_sampler, &pebs_sampler, NULL },
	.uncore = x86_uncore,
	.instructions = &x86_64_instructions,
	.stack_registers = { .ip = 8,
			     .stack_pointer = 7,
			     .frame_pointer = 6,
			     .link = NO_REGISTER,
			     .code_mask = UINT64_MAX },
};
