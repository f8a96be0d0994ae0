/* Whether the PMUs of the memory controllers and of the L3 caches are there, and open. */
#include "probe.h"

#include "live/uncore/uncore_counters.h"
#include <string.h>

static void explain_absence(struct feature *feature, const struct machine *machine,
			    enum uncore_kind kind)
{
	const char *what = kind == UNCORE_CACHE ? "L3 caches" : "memory controllers";
	bool is_amd = !strcmp(machine->cpu.vendor, "AuthenticAMD"),
	     is_arm = machine->cpu.implementer >= 0;

	if (machine->cpu.is_virtual)
		feature_deny(feature, "use a bare-metal host",
			     "this virtual machine has no PMU for its %s", what);
	else if (kind == UNCORE_CACHE && !is_amd && !is_arm)
		feature_deny(feature, NO_REMEDY,
			     "only AMD's and HiSilicon's L3 caches are counted");
	else
		feature_deny(feature,
			     is_amd ? "run modprobe amd-uncore; Zen 4 and later need Linux 6.7 for "
				      "the channels, and earlier ones lack the L3 events"
			     : is_arm ? "on HiSilicon, run modprobe -a hisi_uncore_ddrc_pmu "
					"hisi_uncore_hha_pmu hisi_uncore_l3c_pmu"
				      : "run modprobe intel-uncore, or try a newer kernel",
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
		feature_deny(feature, "please report this", "%s does not open: %s", first->pmu,
			     strerror(-fd));
	event_close(&fd);
}

int probe_uncore(struct machine *machine)
{
	int rc = uncore_plan_read(&machine->uncore, &machine->root, machine->platform,
				  &machine->topology);
	char why[64];

	probe_kind(machine, FEATURE_BANDWIDTH, UNCORE_CHANNEL);
	probe_kind(machine, FEATURE_L3, UNCORE_CACHE);
	if (!rc || rc == -ENOMEM)
		return rc;
	if (rc == -E2BIG)
		snprintf(why, sizeof(why), LIMIT_FORMAT, (unsigned long long)MAX_UNCORE_UNITS,
			 "units");
	feature_deny(&machine->features[FEATURE_BANDWIDTH], "check /sys/bus/event_source/devices",
		     "an uncore PMU cannot be read: %s", rc == -E2BIG ? why : strerror(-rc));
	machine->features[FEATURE_L3] = machine->features[FEATURE_BANDWIDTH];
	return 0;
}
