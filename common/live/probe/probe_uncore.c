/* Whether the PMUs of the memory controllers and of the L3 caches are there, and open. */
#include "probe.h"

#include "live/uncore/uncore_counters.h"
#include <string.h>

static void explain_absence(struct feature *feature, const struct machine *machine,
			    enum uncore_kind kind)
{
	const char *what = kind == UNCORE_CACHE ? "L3 caches" : "memory controllers";
	const struct arch *arch = machine->platform->arch;
	const struct arch_remedies *remedies =
		arch->remedies ? arch->remedies(&machine->cpu) : NULL;

	if (!remedies || !remedies->for_uncore)
		feature_deny(feature, CAUSE_CPU_LACKS_IT, NULL,
			     "numatop knows no PMU for the %s of this CPU", what);
	else if (machine->cpu.is_virtual)
		feature_deny(feature, CAUSE_NOT_OFFERED, "use a bare-metal host",
			     "this virtual machine has no PMU for its %s", what);
	else if (kind == UNCORE_CACHE && !remedies->has_l3_pmu)
		feature_deny(feature, CAUSE_CPU_LACKS_IT, NULL,
			     "only AMD's and HiSilicon's L3 caches are counted");
	else
		feature_deny(feature, CAUSE_NOT_OFFERED, remedies->for_uncore,
			     "the kernel offers no known PMU for the %s", what);
}

static void probe_kind(struct machine *machine, enum feature_id id, enum uncore_kind kind)
{
	struct feature *feature = &machine->features[id];
	const struct uncore_item *first = NULL;
	bool is_offered = false;
	int fd;

	/* Even opening an event interrupts its CPU. */
	array_for_each(item, &machine->uncore) {
		if (item->key.kind != kind)
			continue;
		is_offered = true;
		if (!first && !idset_has(&machine->topology.isolated, item->cpu))
			first = item;
	}
	if (!is_offered) {
		explain_absence(feature, machine, kind);
		return;
	}
	*feature = machine->features[FEATURE_SYSTEM_WIDE];
	if (feature->state != AVAILABLE || !first)
		return;
	fd = uncore_item_open(first, NO_EVENT, false);
	if (fd < 0)
		feature_deny(feature, CAUSE_DOES_NOT_OPEN, "please report this",
			     "%s does not open: %s", first->pmu, strerror(-fd));
	event_close(&fd);
}

void probe_uncore(struct machine *machine)
{
	int rc = uncore_plan_read(&machine->uncore, &machine->root, machine->platform,
				  &machine->topology);
	char why[64];

	probe_kind(machine, FEATURE_BANDWIDTH, UNCORE_CHANNEL);
	probe_kind(machine, FEATURE_L3, UNCORE_CACHE);
	if (!rc)
		return;
	if (rc == -E2BIG)
		snprintf(why, sizeof(why), LIMIT_FORMAT, (unsigned long long)MAX_UNCORE_UNITS,
			 "units");
	feature_deny(&machine->features[FEATURE_BANDWIDTH], CAUSE_DOES_NOT_OPEN,
		     "check /sys/bus/event_source/devices", "an uncore PMU cannot be read: %s",
		     rc == -E2BIG ? why : strerror(-rc));
	machine->features[FEATURE_L3] = machine->features[FEATURE_BANDWIDTH];
}
