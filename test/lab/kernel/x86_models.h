/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The x86 processors whose registers are modelled, as plain data. */
#ifndef FAKEPMU_X86_MODELS_H
#define FAKEPMU_X86_MODELS_H
#include "activity.h"

/* One vendor's registers. All of these act on the current CPU, with interrupts off. */
struct x86_vendor {
	u64 (*read_msr)(u32 msr);
	void (*write_msr)(u32 msr, u64 value);
	u32 (*msr_of_counter)(u32 rdpmc_index);
	void (*read_cpuid)(u32 leaf, u32 registers[4]);
	bool (*has_feature)(int feature);
	/* Queues the events of @activity for the counters and samplers that are enabled. */
	void (*count)(const struct activity *activity);
	/* Uses up queued events until an interrupt is due. Returns false if none is. */
	bool (*run_to_interrupt)(const struct activity *activity);
	/* Uses up the rest, and only counts the interrupts that silicon would deliver. */
	void (*skip_interrupts)(const struct activity *activity);
};

/* A table of these ends with an empty row. */
struct offcore_mask {
	u64 mask;
	enum quantity quantity;
};

/* How PEBS numbers the sources that differ between cores. */
struct pebs_sources {
	u8 local_hitm, remote_hitm;
};

struct x86_model {
	const char *name;
	const struct x86_vendor *vendor;
	int counters; /* general ones; on a hybrid CPU, of an efficiency core */
	union {
		struct { /* AMD */
			bool is_zen4_or_later;
			bool has_zen4_fabric;
		};
		struct { /* Intel */
			int perfmon_version, pebs_format;
			bool is_hybrid; /* the odd CPUs are efficiency cores */
			bool has_instruction_latency;
			const struct offcore_mask *offcore_masks;
			struct pebs_sources sources, atom_sources;
		};
	};
};

extern const struct x86_vendor amd_registers, intel_registers;

/* The one that the kernel command line names. An unknown name panics. */
const struct x86_model *cpu_model(void);
/* Returns 0 or -errno. */
int mediated_pmu_start(void);
#endif
