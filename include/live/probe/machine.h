/* What this machine is, and what it lets this user measure. Each feature is probed on its own. */
#ifndef NUMATOP_LIVE_PROBE_MACHINE_H
#define NUMATOP_LIVE_PROBE_MACHINE_H
#include "frame/frame.h"
#include "host/kvm.h"
#include "host/pmu.h"
#include "host/rights.h"
#include "perf/event.h"
#include "platform/arch.h"

enum feature_id {
	FEATURE_SYSTEM_WIDE,
	FEATURE_OWN_TASKS,
	FEATURE_RMA,
	FEATURE_LMA,
	FEATURE_CPI,
	FEATURE_INVARIANT_CYCLES,
	FEATURE_PLACEMENT,
	FEATURE_ALL_TASKS,
	FEATURE_ALL_CPUS,
	FEATURE_HARDWARE_SAMPLER,
	FEATURE_SOFTWARE_SAMPLER,
	FEATURE_BANDWIDTH,
	FEATURE_L3,
	FEATURE_RESCTRL,
	FEATURE_SOURCE_LINES,
	FEATURE_DEMANGLING,
	FEATURE_HTTP,
	FEATURE_MINI_DEBUG_INFO,
	FEATURE_DEBUGINFOD,
	FEATURES
};

enum availability {
	UNAVAILABLE,
	AVAILABLE,
	UNPROBED
};

/* Why a feature is not available. */
enum cause {
	CAUSE_NONE,
	/* Each of these takes several counters away for one reason: */
	CAUSE_COPIED_ROOT,
	CAUSE_NO_PERF_ACCESS,
	CAUSE_NO_CORE_PMU,
	CAUSE_UNLISTED_CPU,
	CAUSE_NO_KNOWN_EVENTS,
	/* These have a reason for each feature: */
	CAUSE_CPU_LACKS_IT, /* there is no remedy, and the fix says so */
	CAUSE_NOT_OFFERED,  /* by the kernel or the hypervisor */
	CAUSE_DOES_NOT_OPEN,
	CAUSE_RESTRICTED, /* by our rights, our namespace or our options */
	CAUSE_NOT_BUILT,
};

/* An available feature has no cause, no reason and no fix. */
struct feature {
	enum availability state;
	enum cause cause;
	char reason[200];
	char fix[200];
};

/* Nehalem needs a second group, which the kernel alternates with the first. */
#define COUNTER_GROUPS 2

/* POWER counts RMA in two parts. The second part's event comes after those of the counters. */
#define DISTANT_RMA COUNTERS
#define COUNTER_EVENTS (COUNTERS + 1)

static inline enum counter counter_of_event(int event)
{
	return event == DISTANT_RMA ? COUNTER_RMA : (enum counter)event;
}

/* The events to open on the CPUs of one PMU. */
struct counter_plan {
	unsigned int counters; /* COUNTER_BITs */
	bool has_distant_rma;
	struct event_code codes[COUNTER_EVENTS];
	int group_of[COUNTERS];
	uint64_t generic_config; /* what the config of a generic event needs beside its id */
};

static inline bool plan_has_event(const struct counter_plan *plan, int event)
{
	return event == DISTANT_RMA ? plan->has_distant_rma : plan->counters & COUNTER_BIT(event);
}

struct machine {
	struct sysroot root;
	char kernel_release[128];
	struct cpu_identity cpu;
	const struct platform *platform;
	struct topology topology;
	struct rights rights;
	struct pmus pmus;
	ARRAY(struct counter_plan) plans; /* one for each of the PMUs */
	const struct sampler *sampler;	  /* the hardware's, if it opens */
	struct uncore_plan uncore;	  /* as it was at the start */
	enum access_level access;
	bool ids_are_ours;
	enum mediated_pmu mediated_pmu;
	bool excludes_guests; /* from the core PMU's events */
	struct feature features[FEATURES];
};

/*
 * @sysroot is NULL for this machine; a copied tree is read, but nothing can be tried on it.
 * Whatever the result, @machine is to be closed.
 */
int machine_probe(struct machine *machine, const char *sysroot, struct error *err);
/* Apart from the rest, because it loads dozens of libraries. */
void machine_probe_debuginfod(struct machine *machine);
void machine_close(struct machine *machine);

/* Never NULL: a CPU without a PMU has a plan without counters. */
const struct counter_plan *machine_plan_for(const struct machine *machine, int cpu);
/* As sampler_plan_for(). It fills in what @request does not say of the machine. */
void machine_plan_sampler(const struct machine *machine, const struct sampler *sampler,
			  struct sampler_context request, struct sampler_plan *plan);
/* Looks at KVM anew. Returns whether the plans have changed, so that events must be reopened. */
bool machine_follow_kvm(struct machine *machine);
const char *feature_name(enum feature_id id);
/* Of two of the counters' features: whether one reason and one remedy explain both. */
bool features_share_cause(const struct feature *a, const struct feature *b);
/* @fix is NULL if there is none. */
void feature_deny(struct feature *feature, enum cause cause, const char *fix,
		  const char *reason_format, ...) __attribute__((format(printf, 4, 5)));
#endif
