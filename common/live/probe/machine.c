#include "live/probe/machine.h"

#include "host/resctrl.h"
#include "probe.h"
#include "symbols/symbols.h"
#include <stdarg.h>
#include <string.h>

/* A longer list of CPUs would not leave room for the rest of a reason. */
#define MAX_QUOTED_LIST 120

void feature_deny(struct feature *feature, enum cause cause, const char *fix,
		  const char *reason_format, ...)
{
	va_list args;

	feature->state = UNAVAILABLE;
	feature->cause = cause;
	snprintf(feature->fix, sizeof(feature->fix), "%s", fix ?: "none on this CPU");
	va_start(args, reason_format);
	vsnprintf(feature->reason, sizeof(feature->reason), reason_format, args);
	va_end(args);
}

void feature_deny_unbuilt(struct feature *feature, const char *library, const char *package)
{
	char fix[sizeof(feature->fix)];

	snprintf(fix, sizeof(fix), "install %s and build again", package);
	feature_deny(feature, CAUSE_NOT_BUILT, fix, "numatop was built without %s", library);
}

bool features_share_cause(const struct feature *a, const struct feature *b)
{
	return a->cause == b->cause && a->cause != CAUSE_NONE && a->cause < CAUSE_CPU_LACKS_IT;
}

void feature_grant(struct feature *feature, const struct machine *machine)
{
	if (machine->root.is_host) {
		*feature = (struct feature){ .state = AVAILABLE };
		return;
	}
	feature_deny(feature, CAUSE_COPIED_ROOT, "run numatop doctor on that machine",
		     "a copy of /proc and /sys cannot be probed");
	feature->state = UNPROBED;
}

static void probe_placement(struct machine *machine)
{
	struct feature *feature = &machine->features[FEATURE_PLACEMENT];
	struct stat status;

	feature_grant(feature, machine);
	if (!machine->root.is_host)
		return;
	if (sysroot_stat(&machine->root, &status, "proc/1/numa_maps") == -ENOENT &&
	    sysroot_stat(&machine->root, &status, "proc/self/numa_maps") == -ENOENT)
		feature_deny(feature, CAUSE_NOT_OFFERED, "boot a kernel built with CONFIG_NUMA",
			     "this kernel has no /proc/PID/numa_maps");
	else if (!machine->rights.cap_sys_ptrace)
		feature_deny(feature, CAUSE_RESTRICTED,
			     "run as root, or grant CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH",
			     "only the pages of your own processes can be located");
}

static void probe_reach(struct machine *machine)
{
	struct feature *tasks = &machine->features[FEATURE_ALL_TASKS];
	struct feature *cpus = &machine->features[FEATURE_ALL_CPUS];
	struct stat status;
	char *isolated;

	feature_grant(tasks, machine);
	if (machine->root.is_host && task_ids_hide_others(&machine->root))
		feature_deny(tasks, CAUSE_RESTRICTED,
			     "run in the host's PID namespace (docker run --pid=host)",
			     "tasks outside this PID namespace are not visible");
	else if (machine->root.is_host && sysroot_stat(&machine->root, &status, "proc/1/stat") < 0)
		feature_deny(tasks, CAUSE_RESTRICTED, "run as root",
			     "/proc hides other users' tasks");

	feature_grant(cpus, machine);
	if (!idset_size(&machine->topology.isolated))
		return;
	isolated = idset_format(&machine->topology.isolated);
	feature_deny(cpus, CAUSE_RESTRICTED, "pass --isolated-cpus to count there too",
		     "isolated CPUs (%s) are left undisturbed, with CPU time from /proc only",
		     strlen(isolated) <= MAX_QUOTED_LIST ? isolated : "too many to list");
	free(isolated);
}

static void probe_resctrl(struct machine *machine)
{
	struct feature *feature = &machine->features[FEATURE_RESCTRL];

	feature_grant(feature, machine);
	if (!resctrl_can_monitor(&machine->root))
		feature_deny(feature, CAUSE_NOT_OFFERED,
			     "on a CPU with cache monitoring, run mount -t resctrl resctrl "
			     "/sys/fs/resctrl",
			     "resctrl is not mounted, or cannot monitor");
}

static void probe_libraries(struct machine *machine)
{
	struct feature *features = machine->features;

	features[FEATURE_SOURCE_LINES].state = features[FEATURE_DEMANGLING].state = AVAILABLE;
	if (!symbols_have_source_lines())
		feature_deny_unbuilt(&features[FEATURE_SOURCE_LINES], "libdw", "libdw-dev");
	if (!symbols_have_demangling())
		feature_deny_unbuilt(&features[FEATURE_DEMANGLING], "libiberty", "libiberty-dev");
	features[FEATURE_HTTP].state = AVAILABLE;
#ifndef HAVE_MICROHTTPD
	feature_deny_unbuilt(&features[FEATURE_HTTP], "libmicrohttpd", "libmicrohttpd-dev");
#endif
	features[FEATURE_MINI_DEBUG_INFO].state = features[FEATURE_DEBUGINFOD].state = AVAILABLE;
#ifndef HAVE_LZMA
	feature_deny_unbuilt(&features[FEATURE_MINI_DEBUG_INFO], "liblzma", "liblzma-dev");
#endif
}

void machine_probe_debuginfod(struct machine *machine)
{
	if (!symbols_have_debuginfod())
		feature_deny(&machine->features[FEATURE_DEBUGINFOD], CAUSE_NOT_BUILT,
			     "install libdebuginfod1", "libdebuginfod is not installed");
}

int machine_probe(struct machine *machine, const char *sysroot, struct error *err)
{
	int rc;

	*machine = (struct machine){ 0 };
	rc = sysroot_open(&machine->root, sysroot, err);
	if (!rc)
		rc = topology_read(&machine->topology, &machine->root, err);
	if (rc < 0)
		return rc;
	sysroot_read(&machine->root, machine->kernel_release, sizeof(machine->kernel_release),
		     "proc/sys/kernel/osrelease");
	machine->kernel_release[strcspn(machine->kernel_release, "\n")] = '\0';
	cpu_identity_read(&machine->cpu, &machine->root);
	machine->platform = platform_find(&machine->cpu);
	rights_read(&machine->rights, &machine->root);
	machine->ids_are_ours = task_ids_are_ours(&machine->root);
	probe_access(machine);
	probe_placement(machine);
	probe_reach(machine);
	machine_follow_kvm(machine);
	pmus_read_core(&machine->pmus, &machine->root);
	probe_counters(machine);
	probe_uncore(machine);
	probe_sampler(machine);
	probe_software_sampler(machine);
	probe_resctrl(machine);
	probe_libraries(machine);
	return 0;
}

void machine_close(struct machine *machine)
{
	array_free(&machine->plans);
	array_free(&machine->uncore);
	pmus_free(&machine->pmus);
	topology_free(&machine->topology);
	sysroot_close(&machine->root);
}

const struct counter_plan *machine_plan_for(const struct machine *machine, int cpu)
{
	static const struct counter_plan no_counters;
	const struct pmu *pmu = pmus_for_cpu(&machine->pmus, cpu);

	return pmu ? &machine->plans.items[pmu - machine->pmus.items] : &no_counters;
}

void machine_plan_sampler(const struct machine *machine, const struct sampler *sampler,
			  struct sampler_context request, struct sampler_plan *plan)
{
	request.root = &machine->root;
	request.cpu = &machine->cpu;
	request.platform = machine->platform;
	request.excludes_guests = machine->excludes_guests;
	sampler_plan_for(plan, sampler, &request);
}

static bool must_exclude_guests(const struct machine *machine)
{
	if (!machine->platform->arch->has_mediated_pmu ||
	    machine->mediated_pmu == MEDIATED_PMU_ABSENT)
		return false;
	/* A task's events cannot be reopened in time, should KVM be loaded anew. */
	return machine->mediated_pmu != MEDIATED_PMU_OFF || machine->access != ACCESS_SYSTEM;
}

bool machine_follow_kvm(struct machine *machine)
{
	bool excluded = machine->excludes_guests;

	machine->mediated_pmu = kvm_mediated_pmu(&machine->root);
	/* A task's events stay as they were opened. */
	machine->excludes_guests =
		must_exclude_guests(machine) || (excluded && machine->access != ACCESS_SYSTEM);
	array_for_each(plan, &machine->plans)
		for (int event = 0; event < COUNTER_EVENTS; event++)
			plan->codes[event].excludes_guests = machine->excludes_guests;
	return machine->plans.count && machine->excludes_guests != excluded;
}

const char *feature_name(enum feature_id id)
{
	static const char *const names[FEATURES] = {
		[FEATURE_SYSTEM_WIDE] = "system_wide",
		[FEATURE_OWN_TASKS] = "own_tasks",
		[FEATURE_RMA] = "rma",
		[FEATURE_LMA] = "lma",
		[FEATURE_CPI] = "cpi",
		[FEATURE_INVARIANT_CYCLES] = "invariant_cycles",
		[FEATURE_PLACEMENT] = "placement",
		[FEATURE_ALL_TASKS] = "all_tasks",
		[FEATURE_ALL_CPUS] = "all_cpus",
		[FEATURE_HARDWARE_SAMPLER] = "hardware_sampler",
		[FEATURE_SOFTWARE_SAMPLER] = "software_sampler",
		[FEATURE_BANDWIDTH] = "bandwidth",
		[FEATURE_L3] = "l3",
		[FEATURE_RESCTRL] = "resctrl",
		[FEATURE_SOURCE_LINES] = "source_lines",
		[FEATURE_DEMANGLING] = "demangling",
		[FEATURE_MINI_DEBUG_INFO] = "mini_debug_info",
		[FEATURE_DEBUGINFOD] = "debuginfod",
		[FEATURE_HTTP] = "http",
	};

	return names[id];
}
