/* Which CPU this is, from the first entry of /proc/cpuinfo. */
#ifndef NUMATOP_HOST_CPU_IDENTITY_H
#define NUMATOP_HOST_CPU_IDENTITY_H
#include "base/sysroot.h"

/* What the file does not give is empty or -1. */
struct cpu_identity {
	char name[96];
	char vendor[16]; /* x86 */
	int family, model, stepping;
	int implementer, part; /* Arm */
	int pvr_version;       /* POWER: the upper half of the PVR */
	bool is_virtual;
	uint64_t nominal_khz; /* 0 if unknown */
};

#define UNKNOWN_CPU                                                                                \
	{                                                                                          \
		.family = -1, .model = -1, .stepping = -1, .implementer = -1, .part = -1,          \
		.pvr_version = -1                                                                  \
	}

void cpu_identity_read(struct cpu_identity *cpu, const struct sysroot *root);
/* The frequency in a name such as "Xeon @ 2.00GHz", or 0. */
uint64_t cpu_name_khz(const char *name);
#endif
