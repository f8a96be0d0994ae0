/* The memory samplers: which events each needs, and what its samples mean. They open nothing. */
#ifndef NUMATOP_PLATFORM_SAMPLER_H
#define NUMATOP_PLATFORM_SAMPLER_H
#include "host/pmu.h"
#include "perf/memory.h"
#include "platform/instruction.h"
#include "platform/platform.h"

#define SAMPLER_MAX_EVENTS 2
/* Above the L2 cache, so that samples are not spent on hits. */
#define DEFAULT_MIN_LATENCY 30

struct sampler_context {
	const struct sysroot *root;
	const struct cpu_identity *cpu;
	const struct platform *platform;
	const struct pmu *core_pmu; /* may be NULL */
	uint32_t min_latency;	    /* in cycles; 0 for the sampler's default */
	bool is_user_only;
	bool excludes_guests; /* the core PMU's events must */
	bool wants_lines;
};

enum sampler_purpose {
	PURPOSE_ACCESSES,
	PURPOSE_STORES,
	/* It takes turns with the first event, which filters out contended lines. */
	PURPOSE_LINES,
};

struct sampler_event {
	struct event_code code;
	struct event_code leader; /* if its config is not 0, it must lead the event's group */
	int precise_ip;
	enum sampler_purpose purpose;
	/* The first gives about 2,500 samples a second at a core's highest rate of events. */
	uint64_t first_period, shortest_period;
	bool is_diluted; /* most of its samples are no loads, so it needs more of them */
};

struct sampler_plan {
	const struct sampler *sampler;			 /* NULL: there is none for these CPUs */
	struct sampler_event events[SAMPLER_MAX_EVENTS]; /* all but the first may fail to open */
	int event_count;
	uint32_t min_latency; /* that the hardware applies by itself */
	bool only_l3_misses;
	uint64_t register_mask; /* the user registers that a sample needs */
	bool cannot_exclude_kernel;
	bool has_erratum_1293;
	enum hitm_detection hitm;
	enum spe_sources spe_sources;
};

struct sampler {
	const char *name;
	/* Returns 0, or -ENODEV if this machine does not have it. */
	int (*plan)(struct sampler_plan *plan, const struct sampler_context *context);
	/* False if the sample is no memory access. NULL for the timer, and with a trace. */
	bool (*decode)(const struct sampler_plan *plan, const struct sample_fields *sample,
		       struct memory_access *access);
	/* NULL if it tells every load that found its line modified. */
	enum hitm_detection (*hitm_detection)(const struct platform *platform);
	uint64_t sample_type; /* what the decoder needs */
	uint64_t period_step;
	bool uses_core_pmu;   /* so its events have counts, and differ between kinds of core */
	bool writes_trace;    /* to an AUX area */
	bool mistakes_guests; /* a guest's samples can look like the host's */
};

extern const struct sampler pebs_sampler, ibs_sampler, spe_sampler, marked_sampler, timer_sampler;
/* Its accesses are first touches. It runs beside one of the others. */
extern const struct sampler fault_sampler;

/* NULL on an architecture that has no decoder. */
const struct instruction_set *host_instructions(void);

/* The decoder of a sampler whose driver fills in the kernel's data source. */
bool sampler_decode_data_source(const struct sampler_plan *plan, const struct sample_fields *sample,
				struct memory_access *access);
bool ibs_has_erratum_1293(const struct cpu_identity *cpu);
enum hitm_detection sampler_hitm_detection(const struct sampler *sampler,
					   const struct platform *platform);
/* Decodes a sample of the plan's @event. False if it is no memory access. */
static inline bool sampler_decode(const struct sampler_plan *plan, int event,
				  const struct sample_fields *sample, struct memory_access *access)
{
	if (!plan->sampler->decode(plan, sample, access))
		return false;
	/* Most kernels mark the stores of Intel's efficiency cores as loads. */
	access->is_store |= plan->events[event].purpose == PURPOSE_STORES;
	return true;
}

/* For @sampler, or for the hardware's if NULL. Leaves @plan without one if there is none. */
void sampler_plan_for(struct sampler_plan *plan, const struct sampler *sampler,
		      const struct sampler_context *context);
#endif
