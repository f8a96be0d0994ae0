/* What we know about each kind of CPU. Plain data, built on every host. */
#ifndef NUMATOP_PLATFORM_PLATFORM_H
#define NUMATOP_PLATFORM_PLATFORM_H
#include "host/cpu_identity.h"

enum event_role {
	ROLE_CYCLES,
	ROLE_INSTRUCTIONS,
	ROLE_REF_CYCLES,
	ROLE_LMA,
	ROLE_RMA,
	ROLE_RMA_SNC, /* replaces RMA where a socket holds several nodes */
	ROLE_REMOTE_ACCESS,
	ROLE_LMA_CORE, /* hybrid CPUs */
	ROLE_LMA_ATOM,
	ROLE_COUNT
};

struct platform_event {
	const char *name; /* the vendor's; NULL where the CPU has no such event */
	uint64_t config, config1;
	const char *alias; /* if set, the PMU must list the event under this name */
};

/* Inclusive ranges. For Arm, `family` is the implementer and the models are parts. */
struct cpu_match {
	int family, first_model, last_model;
	int first_stepping, last_stepping; /* both 0: any */
};

/* How a CPU numbers the data sources in its SPE records. */
enum spe_sources {
	SPE_SOURCES_UNKNOWN,
	SPE_SOURCES_NEOVERSE,
	SPE_SOURCES_AMPEREONE,
	SPE_SOURCES_HIP12
};

#define PLATFORM_MAX_MATCHES 5

struct platform {
	const char *uarch; /* as perf names its event tables */
	const char *title;
	const char *vendor; /* NULL for Arm */
	struct cpu_match matches[PLATFORM_MAX_MATCHES];
	struct platform_event events[ROLE_COUNT];
	int counters;		     /* general ones that a thread has at least, for all uses */
	bool has_fixed_counters;     /* for instructions and both kinds of cycles */
	bool alternates_lma_and_rma; /* they need the same register */
	bool ibs_lacks_hit_state;
	enum spe_sources spe_sources;
	const char *caveat; /* what a reader of RMA and LMA must know, if anything */
};

/* Each ends with a row that has no uarch. */
extern const struct platform amd_platforms[], intel_platforms[], arm_platforms[];

/* Never NULL: an unlisted CPU is "generic". */
const struct platform *platform_find(const struct cpu_identity *cpu);
const char *event_role_name(enum event_role role);
/* The name of the PMU that counts it, without the suffix that Arm's carry. */
const char *platform_pmu_name(const struct platform *platform, enum event_role role);
#endif
