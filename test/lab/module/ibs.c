// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* An event keeps the caps word in hw.config_base and its control bits in hw.config. */
#include <linux/module.h>

#include "ibs.h"
#include "ibs_sample.h"
#include "kernel_version.h"
#include "models.h"
#include "sysfs_files.h"

#define L3_MISS_ONLY BIT_ULL(16)
#define COUNT_OPS BIT_ULL(19)
#define LDLAT_MASK 0xfff
#define MIN_LDLAT 128
#define MAX_LDLAT 2048
#define SOFTWARE_FILTER BIT_ULL(0)
#define PERIOD_UNIT 16

/*
 * A batch of 1000 weighs as much as a tick of 1 ms, however long its own tick took. Otherwise a
 * busy host would give a few batches most of the samples.
 */
#define OPS_PER_ACCESS 1000
#define CYCLES_PER_OP 2

static DEFINE_PER_CPU(struct perf_event *, running_event);

static bool has_feature(const struct perf_event *event, u32 feature)
{
	return event->hw.config_base & feature;
}

/* Without the feature, config1 is ignored and not refused. */
static unsigned int ldlat_of(const struct perf_event *event)
{
	return has_feature(event, IBS_HAS_LDLAT) ? event->attr.config1 & LDLAT_MASK : 0;
}

static int decode_config(struct perf_event *event)
{
	u64 known = COUNT_OPS | (has_feature(event, IBS_HAS_ZEN4_EXTENSIONS) ? L3_MISS_ONLY : 0);
	unsigned int ldlat = ldlat_of(event);

	if (event->attr.config & ~known)
		return -EINVAL;
	if (ldlat && (ldlat < MIN_LDLAT || ldlat > MAX_LDLAT))
		return -EINVAL;
	event->hw.config = event->attr.config | (ldlat ? L3_MISS_ONLY : 0);
	return 0;
}

/* swfilt belongs to the driver, not the CPU. The lab ties it to ldlat, which is as recent. */
static bool can_exclude_as_asked(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->exclude_idle || attr->exclude_host || attr->exclude_guest)
		return false;
	if (has_feature(event, IBS_HAS_LDLAT) && (attr->config2 & SOFTWARE_FILTER))
		return true;
	return !attr->exclude_user && !attr->exclude_kernel && !attr->exclude_hv;
}

static bool group_has_another(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;

	if (leader == event)
		return false;
	for_each_sibling_event(sibling, leader)
		if (sibling->pmu == event->pmu)
			return true;
	return leader->pmu == event->pmu;
}

static int ibs_check_period(struct perf_event *event, u64 period)
{
	return period && (event->attr.freq || period % PERIOD_UNIT == 0) ? 0 : -EINVAL;
}

static int ibs_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (has_branch_stack(event))
		return -EOPNOTSUPP;
	event->hw.config_base = model_chosen()->sampler->features;
	if (!can_exclude_as_asked(event) || group_has_another(event))
		return -EINVAL;
	return decode_config(event) ?: ibs_check_period(event, event->attr.sample_period);
}

static void ibs_event_start(struct perf_event *event, int flags)
{
	sampling_reload(event);
	event->hw.state = 0;
}

static void ibs_event_stop(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int ibs_event_add(struct perf_event *event, int flags)
{
	if (this_cpu_read(running_event))
		return -ENOSPC;
	this_cpu_write(running_event, event);
	ibs_event_stop(event, 0);
	if (flags & PERF_EF_START)
		ibs_event_start(event, 0);
	return 0;
}

static void ibs_event_del(struct perf_event *event, int flags)
{
	ibs_event_stop(event, PERF_EF_UPDATE);
	this_cpu_write(running_event, NULL);
}

/* Every tick brings the count up to date. */
static void ibs_event_read(struct perf_event *event)
{
}

static bool passes_filters(const struct perf_event *event, const struct activity *activity)
{
	const struct batch *batch = &activity->batch;
	unsigned int ldlat = ldlat_of(event);

	if (sampling_excludes(event, activity))
		return false;
	if (!batch->accesses)
		return !(event->hw.config & L3_MISS_ONLY);
	return !ldlat || (batch->kind != STORES && batch_latency(batch) > ldlat);
}

static u64 amount_seen_by(const struct perf_event *event, const struct activity *activity)
{
	u64 accesses = activity->batch.accesses;
	u64 ops = accesses ? accesses * OPS_PER_ACCESS : activity->amount[INSTRUCTIONS];

	return event->hw.config & COUNT_OPS ? ops : ops * CYCLES_PER_OP;
}

static void ibs_on_tick(const struct activity *activity)
{
	struct perf_event *event = this_cpu_read(running_event);

	if (!event || (event->hw.state & PERF_HES_STOPPED) || !passes_filters(event, activity))
		return;
	sampling_count(event, amount_seen_by(event, activity));
	sampling_deliver(event, activity, ibs_write_sample);
}

static struct pmu ibs_pmu = {
	.module = THIS_MODULE,
	/* Before 6.2, only one hardware PMU can follow a task. */
	.task_ctx_nr = KERNEL_AT_LEAST(6, 2) ? perf_hw_context : perf_invalid_context,
	.event_init = ibs_event_init,
	.check_period = ibs_check_period,
	.add = ibs_event_add,
	.del = ibs_event_del,
	.start = ibs_event_start,
	.stop = ibs_event_stop,
	.read = ibs_event_read,
};

/* clang-format off */
static const struct attribute_group *zen3_sysfs[] = {
	DIRECTORY("format", TEXT_FILE("cnt_ctl", "config:19")),
	NULL,
};

static const struct attribute_group *zen4_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("cnt_ctl", "config:19"),
		  TEXT_FILE("l3missonly", "config:16")),
	DIRECTORY("caps", TEXT_FILE("zen4_ibs_extensions", "1")),
	NULL,
};

static const struct attribute_group *zen5_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("cnt_ctl", "config:19"),
		  TEXT_FILE("l3missonly", "config:16"),
		  TEXT_FILE("ldlat", "config1:0-11"),
		  TEXT_FILE("swfilt", "config2:0")),
	DIRECTORY("caps",
		  TEXT_FILE("zen4_ibs_extensions", "1"),
		  TEXT_FILE("ldlat", "1")),
	NULL,
};
/* clang-format on */

#define IBS_OP .pmu_name = "ibs_op", .pmu = &ibs_pmu, .on_tick = ibs_on_tick

const struct sampler ibs_zen3 = {
	IBS_OP,
	.sysfs = zen3_sysfs,
	.features = IBS_HAS_BASICS,
};

const struct sampler ibs_zen4 = {
	IBS_OP,
	.sysfs = zen4_sysfs,
	.features = IBS_HAS_BASICS | IBS_HAS_ZEN4_EXTENSIONS,
};

const struct sampler ibs_zen5 = {
	IBS_OP,
	.sysfs = zen5_sysfs,
	.features = IBS_HAS_BASICS | IBS_HAS_ZEN4_EXTENSIONS | IBS_HAS_LDLAT,
};
