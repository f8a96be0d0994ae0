/*
 * All that differs between architectures: one constant table for each, built on every host so that
 * a file or a copy of /sys from one can be read on another.
 */
#ifndef NUMATOP_PLATFORM_ARCH_H
#define NUMATOP_PLATFORM_ARCH_H
#include "platform/sampler.h"
#include "platform/uncore.h"

/* What a struct cpu_match is compared with. */
struct cpu_model {
	int family, model, stepping;
};

/* What a kernel should offer for a CPU, and what to do where it does not. */
struct arch_remedies {
	const struct sampler *sampler;
	const char *sampler_pmu; /* as a message names it */
	const char *for_sampler;
	const char *for_uncore; /* NULL if numatop knows no such PMU */
	bool has_l3_pmu;
};

/* The registers that unwinding needs, by perf's numbers. */
struct stack_registers {
	int ip, stack_pointer, frame_pointer;
	int link;	    /* NO_REGISTER where a call pushes its return address */
	uint64_t code_mask; /* takes the signature off a return address; 0: nothing is unwound */
};

struct arch {
	bool is_host; /* numatop was compiled for it */
	unsigned int cache_line_bytes;
	bool has_mediated_pmu; /* its KVM can hand the core PMU to a guest */
	/* Its driver adds the rest of the old period to a running event that gets a new one. */
	bool miscounts_new_period;

	bool (*recognises)(const struct cpu_identity *cpu);
	/* These get a CPU that it recognises. */
	struct cpu_model (*model_of)(const struct cpu_identity *cpu);
	void (*describe)(const struct cpu_identity *cpu, char *text, size_t size);
	/* NULL if numatop knows no sampler and no uncore PMU of this architecture. */
	const struct arch_remedies *(*remedies)(const struct cpu_identity *cpu);

	/* The tables end with NULL, and each with a row that has no uarch. The first match wins. */
	const struct platform *const *platforms;
	struct platform unlisted; /* UNLISTED_PLATFORM() */
	const char *core_pmu;	  /* its name, without a number at the end */

	const struct sampler *const *samplers;	    /* the best first; ends with NULL */
	const struct uncore_family *uncore;	    /* ends with a row that has no name */
	const struct instruction_set *instructions; /* NULL if they are not decoded */
	struct stack_registers stack_registers;
};

#define UNLISTED_PLATFORM(its_arch)                                                                \
	{                                                                                          \
		.uarch = "generic", .title = "unlisted CPU", .arch = (its_arch)                    \
	}

extern const struct arch x86_arch, arm64_arch, powerpc_arch;
/* Ends with NULL. */
extern const struct arch *const archs[];
/* NULL if numatop was compiled for another. */
const struct arch *host_arch(void);
#endif
