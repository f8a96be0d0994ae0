/* Whether perf events may be opened at all, and if not, the real reason. */
#include "probe.h"

#include <sched.h>
#include <string.h>

static int try_software_event(pid_t tid, int cpu)
{
	struct perf_event_attr attr = event_attr(SOFTWARE_EVENT(PERF_COUNT_SW_DUMMY));
	int fd, rc;

	attr.disabled = 1;
	attr.exclude_kernel = attr.exclude_hv = cpu < 0;
	rc = fd = event_open(&attr, tid, cpu, NO_EVENT);
	event_close(&fd);
	return rc < 0 ? rc : 0;
}

/* @level is the highest perf_event_paranoid that allows what was refused with @code. */
static void explain_refusal(struct feature *feature, const struct rights *rights, int code,
			    int level)
{
	/* Level 3 and up is a distributions' patch, which does not know CAP_PERFMON. */
	bool is_exempt = rights->cap_sys_admin || (rights->cap_perfmon && rights->paranoid < 3);
	char fix[160];

	if (!rights->has_perf_events && code == -ENOSYS) {
		feature_deny(feature, CAUSE_NO_PERF_ACCESS,
			     "boot a kernel built with CONFIG_PERF_EVENTS",
			     "this kernel has no perf events");
	} else if (rights->has_seccomp_filter && (code == -EPERM || code == -ENOSYS)) {
		feature_deny(feature, CAUSE_NO_PERF_ACCESS,
			     "allow it in the container's profile (docker run --cap-add SYS_ADMIN)",
			     "a seccomp filter blocks perf_event_open");
	} else if (code == -EACCES && rights->paranoid > level && !is_exempt) {
		snprintf(fix, sizeof(fix), "run as root%s, grant %s, or set it to %d",
			 rights->in_user_namespace ? " on the host" : "",
			 rights->paranoid < 3 ? "CAP_PERFMON" : "CAP_SYS_ADMIN", level);
		feature_deny(feature, CAUSE_NO_PERF_ACCESS, fix, "kernel.perf_event_paranoid is %d",
			     rights->paranoid);
	} else if (code == -EACCES || code == -EPERM) {
		feature_deny(feature, CAUSE_NO_PERF_ACCESS,
			     "allow perf events in the SELinux, AppArmor or seccomp policy",
			     "a security policy refuses perf_event_open");
	} else {
		feature_deny(feature, CAUSE_NO_PERF_ACCESS,
			     code == -EMFILE ? "raise ulimit -n" : "please report this",
			     "perf_event_open fails: %s", strerror(-code));
	}
}

static void probe_level(struct machine *machine, enum feature_id id, pid_t tid, int cpu, int level)
{
	struct feature *feature = &machine->features[id];
	int rc;

	feature_grant(feature, machine);
	if (!machine->root.is_host)
		return;
	if (!machine->ids_are_ours) {
		feature_deny(feature, CAUSE_NO_PERF_ACCESS,
			     "mount /proc for this namespace (unshare --mount-proc)",
			     "/proc belongs to another PID namespace, so its ids are not perf's");
		return;
	}
	rc = try_software_event(tid, cpu);
	if (rc < 0)
		explain_refusal(feature, &machine->rights, rc, level);
}

void probe_access(struct machine *machine)
{
	probe_level(machine, FEATURE_SYSTEM_WIDE, -1, sched_getcpu(), 0);
	probe_level(machine, FEATURE_OWN_TASKS, 0, -1, 2);
	if (machine->features[FEATURE_SYSTEM_WIDE].state == AVAILABLE)
		machine->access = ACCESS_SYSTEM;
	else if (machine->features[FEATURE_OWN_TASKS].state == AVAILABLE)
		machine->access = ACCESS_OWN_TASKS;
}
