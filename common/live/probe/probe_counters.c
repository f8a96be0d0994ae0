/* Chooses the hardware event for each counter, and tries each in the group that it will run in. */
#include "probe.h"

#include "live/counting/counter_set.h"
#include <string.h>

struct probe {
	struct machine *machine;
	const struct pmu *pmu;
	struct counter_plan *plan;
};

static struct event_code generic_code(const struct probe *probe, uint64_t id)
{
	/* With several core PMUs, the upper half says which is meant. */
	uint64_t pmu = probe->machine->pmus.count > 1 ? (uint64_t)probe->pmu->type << 32 : 0;

	return (struct event_code){ .type = PERF_TYPE_HARDWARE, .config = pmu | id };
}

static struct event_code raw_code(const struct probe *probe, const struct platform_event *event)
{
	return (struct event_code){ probe->pmu->type, event->config, event->config1 };
}

static int probing_cpu(const struct probe *probe)
{
	const struct topology *topology = &probe->machine->topology;
	int chosen = -1;

	idset_for_each(cpu, &topology->online) {
		if (pmus_for_cpu(&probe->machine->pmus, cpu) != probe->pmu)
			continue;
		chosen = cpu;
		if (!idset_has(&topology->isolated, cpu))
			break;
	}
	return chosen;
}

/* Adds the counter to the plan if the whole plan then still opens. */
static int try_counter(const struct probe *probe, enum counter counter, struct event_code code)
{
	const struct platform_event *distant = &probe->machine->platform->events[ROLE_RMA_DISTANT];
	struct counter_plan plan = *probe->plan;
	struct counter_target target = { .tid = 0, .cpu = -1 };
	struct counter_set set;
	int rc = 0;

	plan.counters |= COUNTER_BIT(counter);
	code.excludes_guests = probe->machine->excludes_guests;
	plan.codes[counter] = code;
	if (counter == COUNTER_RMA && distant->name) {
		plan.has_distant_rma = true;
		plan.codes[DISTANT_RMA] = raw_code(probe, distant);
	}
	plan.group_of[counter] = counter == COUNTER_LMA &&
				 plan.counters & COUNTER_BIT(COUNTER_RMA) &&
				 probe->machine->platform->alternates_lma_and_rma;
	if (probe->machine->access == ACCESS_SYSTEM)
		target = (struct counter_target){ .tid = -1, .cpu = probing_cpu(probe) };
	if (probe->machine->root.is_host) {
		rc = counter_set_open(&set, &plan, &target, NO_EVENT);
		counter_set_close(&set);
	}
	if (!rc)
		*probe->plan = plan;
	return rc;
}

static void explain_failure(struct feature *feature, const char *event, int code)
{
	if (code == -ENXIO)
		feature_deny(feature, CAUSE_DOES_NOT_OPEN, "use a bare-metal host",
			     "%s needs the offcore registers, which the hypervisor withholds",
			     event);
	else if (code == -EINVAL || code == -ENOENT)
		feature_deny(feature, CAUSE_DOES_NOT_OPEN,
			     "try a newer kernel, or give the VM a full virtual PMU",
			     "the kernel does not know %s, or has no counter left for it", event);
	else
		feature_deny(feature, CAUSE_DOES_NOT_OPEN, "please report this",
			     "%s does not open: %s", event, strerror(-code));
}

static const struct platform_event *memory_event(const struct probe *probe, enum counter counter)
{
	const struct platform_event *events = probe->machine->platform->events;

	if (counter == COUNTER_LMA) {
		if (!strcmp(probe->pmu->name, "cpu_atom"))
			return &events[ROLE_LMA_ATOM];
		/* With its efficiency cores turned off, a hybrid CPU's PMU is plain "cpu". */
		return events[ROLE_LMA].name ? &events[ROLE_LMA] : &events[ROLE_LMA_CORE];
	}
	if (probe->machine->topology.has_sub_numa && events[ROLE_RMA_SNC].name)
		return &events[ROLE_RMA_SNC];
	return events[ROLE_RMA].name ? &events[ROLE_RMA] : &events[ROLE_REMOTE_ACCESS];
}

static void probe_memory_counter(const struct probe *probe, enum counter counter,
				 struct feature *feature)
{
	const struct platform *platform = probe->machine->platform;
	const struct platform_event *event = memory_event(probe, counter);
	int rc;

	if (!platform->counters) {
		feature_deny(feature, CAUSE_UNLISTED_CPU,
			     "report this output, so that the CPU can be added",
			     "numatop knows no memory events for this CPU");
	} else if (platform->why_no_accesses) {
		feature_deny(feature, CAUSE_NO_KNOWN_EVENTS, NULL, "%s", platform->why_no_accesses);
	} else if (!event->name) {
		feature_deny(feature, CAUSE_CPU_LACKS_IT, NULL, "%s has no event for %s memory",
			     platform->title, counter == COUNTER_LMA ? "local" : "remote");
	} else if (platform->own_driver_alias && !pmu_lists(probe->pmu, &probe->machine->root,
							    "events", platform->own_driver_alias)) {
		feature_deny(feature, CAUSE_NOT_OFFERED, "use a kernel that knows this CPU",
			     "this kernel has only a generic driver for %s", platform->title);
	} else if (event->alias &&
		   !pmu_lists(probe->pmu, &probe->machine->root, "events", event->alias)) {
		feature_deny(feature, CAUSE_CPU_LACKS_IT, NULL, "the PMU %s does not list %s",
			     probe->pmu->name, event->alias);
	} else {
		rc = try_counter(probe, counter, raw_code(probe, event));
		if (rc < 0)
			explain_failure(feature, event->name, rc);
	}
}

static bool try_invariant_cycles(const struct probe *probe, struct feature *feature)
{
	const struct platform *platform = probe->machine->platform;
	const struct platform_event *event = &platform->events[ROLE_REF_CYCLES];
	struct event_code code = generic_code(probe, PERF_COUNT_HW_REF_CPU_CYCLES);

	if (platform->counters && (!event->name || platform->ref_cycles_are_timer)) {
		feature_deny(feature, CAUSE_CPU_LACKS_IT, NULL,
			     "%s has no invariant cycles to count, so CPI is in core cycles",
			     platform->title);
		return false;
	}
	/* Linux 6.1 has no generic name for AMD's. */
	if (event->name && !platform->has_fixed_counters)
		code = raw_code(probe, event);
	if (!try_counter(probe, COUNTER_CYCLES, code))
		return true;
	feature_deny(feature, CAUSE_DOES_NOT_OPEN,
		     "try a newer kernel, or give the VM a full virtual PMU",
		     "invariant cycles do not open, so CPI is in core cycles");
	return false;
}

/* The generic events of POWER8 and POWER9 take general counters, of which too few are left. */
static struct event_code cpi_code(const struct probe *probe, enum event_role role, uint64_t id)
{
	const struct platform *platform = probe->machine->platform;

	return platform->has_no_spare_counters ? raw_code(probe, &platform->events[role])
					       : generic_code(probe, id);
}

static void probe_cpi(const struct probe *probe, struct feature *features)
{
	int rc = try_counter(probe, COUNTER_INSTRUCTIONS,
			     cpi_code(probe, ROLE_INSTRUCTIONS, PERF_COUNT_HW_INSTRUCTIONS));

	if (rc < 0)
		explain_failure(&features[FEATURE_CPI], "the instruction count", rc);
	if (try_invariant_cycles(probe, &features[FEATURE_INVARIANT_CYCLES]))
		return;
	rc = try_counter(probe, COUNTER_CYCLES,
			 cpi_code(probe, ROLE_CYCLES, PERF_COUNT_HW_CPU_CYCLES));
	if (rc < 0)
		explain_failure(&features[FEATURE_CPI], "the cycle count", rc);
}

/* A feature is available if it is on any of the PMUs. */
static void probe_pmu(const struct probe *probe, bool is_first)
{
	struct feature found[FEATURES], *known = probe->machine->features;

	for (int id = FEATURE_RMA; id <= FEATURE_INVARIANT_CYCLES; id++)
		feature_grant(&found[id], probe->machine);
	probe_memory_counter(probe, COUNTER_RMA, &found[FEATURE_RMA]);
	probe_memory_counter(probe, COUNTER_LMA, &found[FEATURE_LMA]);
	probe_cpi(probe, found);
	probe->plan->generic_config = generic_code(probe, 0).config;
	for (int id = FEATURE_RMA; id <= FEATURE_INVARIANT_CYCLES; id++)
		if (is_first || known[id].state == UNAVAILABLE)
			known[id] = found[id];
}

void probe_counters(struct machine *machine)
{
	struct feature *features = machine->features;

	for (size_t i = 0; i < machine->pmus.count; i++)
		array_push(&machine->plans);
	for (int id = FEATURE_RMA; id <= FEATURE_INVARIANT_CYCLES; id++) {
		/* More rights would not help without a PMU, so that reason comes first. */
		if (machine->pmus.count)
			features[id] = features[FEATURE_OWN_TASKS];
		else if (machine->cpu.is_virtual)
			feature_deny(&features[id], CAUSE_NO_CORE_PMU,
				     "enable the VM's virtual PMU, or use a bare-metal host",
				     "this virtual machine has no PMU");
		else
			feature_deny(&features[id], CAUSE_NO_CORE_PMU,
				     "see why with: dmesg | grep -i -e pmu -e 'performance events'",
				     "the kernel offers no core PMU");
	}
	if (machine->root.is_host && machine->access == ACCESS_PROC)
		return;
	for (size_t i = 0; i < machine->pmus.count; i++)
		probe_pmu(&(struct probe){ machine, &machine->pmus.items[i],
					   &machine->plans.items[i] },
			  !i);
}
