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
	ROLE_RMA_DISTANT, /* is added to RMA */
	ROLE_COUNT
};

struct platform_event {
	const char *name; /* the vendor's; NULL where the CPU has no such event */
	uint64_t config, config1;
	const char *alias; /* if set, the PMU must list the event under this name */
	const char *pmu;   /* on a hybrid CPU, the one that has it */
};

/* Inclusive ranges, of the numbers that the architecture's model_of() gives. */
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

struct arch;

struct platform {
	const struct arch *arch;
	const char *uarch; /* as perf names its event tables */
	const char *title;
	const char *vendor; /* that the CPU must name; NULL for any of its architecture */
	struct cpu_match matches[PLATFORM_MAX_MATCHES];
	bool matches_later_families; /* so its events are an unverified guess */
	struct platform_event events[ROLE_COUNT];
	int counters;		    /* general ones that a thread has at least, for all uses */
	bool has_fixed_counters;    /* for instructions and both kinds of cycles */
	bool has_no_spare_counters; /* beside LMA and RMA, so CPI needs the row's own events */
	bool sampler_needs_rma_counter;
	const char *own_driver_alias; /* a fallback driver, which miscounts, lacks this event */
	bool alternates_lma_and_rma;  /* they need the same register */
	bool ref_cycles_are_timer;    /* they tick at the system timer's rate, so CPI omits them */
	bool ibs_lacks_hit_state;
	enum spe_sources spe_sources;
	const char *caveat;	     /* what a reader of RMA and LMA must know, if anything */
	const char *why_no_accesses; /* if it has neither, though the CPU may */
};

/* Never NULL: an unlisted CPU is "generic". */
const struct platform *platform_find(const struct cpu_identity *cpu);
const char *event_role_name(enum event_role role);
/* The name of the PMU that counts it, without a number at the end. */
const char *platform_pmu_name(const struct platform *platform, enum event_role role);
#endif
