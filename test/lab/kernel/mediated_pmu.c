// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * Stands in for KVM's mediated PMU, which Linux 6.12 lacks. While a VM has one, a core event that
 * counts guests gives EOPNOTSUPP; while such an event is open, a VM cannot have one.
 */
#include <linux/moduleparam.h>
#include <linux/perf_event.h>

#include "../perf_event.h"
#include "x86_models.h"

static bool has_vm;
static atomic_t guest_events;
static int (*init_in_driver)(struct perf_event *event);
static void (*destroy_in_driver)(struct perf_event *event);

static void destroy_guest_event(struct perf_event *event)
{
	atomic_dec(&guest_events);
	destroy_in_driver(event);
}

/* The NMI watchdog is the kernel's own, and is left alone. */
static int init_event(struct perf_event *event)
{
	int rc = init_in_driver(event);

	if (rc < 0 || event->attr.exclude_guest || !is_default_overflow_handler(event))
		return rc;
	if (READ_ONCE(has_vm))
		return -EOPNOTSUPP;
	atomic_inc(&guest_events);
	destroy_in_driver = event->destroy;
	event->destroy = destroy_guest_event;
	return 0;
}

int mediated_pmu_start(void)
{
	struct pmu *pmu = x86_get_pmu(0);

	init_in_driver = pmu->event_init;
	pmu->event_init = init_event;
	return 0;
}

static int set_vm(const char *text, const struct kernel_param *param)
{
	bool is_wanted;

	if (kstrtobool(text, &is_wanted) < 0)
		return -EINVAL;
	return is_wanted && atomic_read(&guest_events) ? -EBUSY : param_set_bool(text, param);
}

module_param_call(mediated_vm, set_vm, param_get_bool, &has_vm, 0644);
MODULE_PARM_DESC(mediated_vm, "A VM with a mediated PMU exists");

/* KVM's own is read-only. Writing this one stands for loading its module anew. */
#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "kvm_intel."
static bool enable_mediated_pmu;
module_param(enable_mediated_pmu, bool, 0644);
