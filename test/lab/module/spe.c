// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* The only operations that count toward the period are the workloads' accesses. */
#include <linux/module.h>
#include <linux/random.h>

#include "kernel_version.h"
#include "sampling.h"
#include "spe.h"
#include "spe_buffer.h"
#include "sysfs_files.h"

#define TS_ENABLE BIT_ULL(0)
#define PA_ENABLE BIT_ULL(1)
#define PCT_ENABLE BIT_ULL(2)
#define JITTER BIT_ULL(16)
#define BRANCH_FILTER BIT_ULL(32)
#define LOAD_FILTER BIT_ULL(33)
#define STORE_FILTER BIT_ULL(34)
/* The first version of SPE filters on retired, L1 refill, TLB walk and mispredicted. */
#define FILTERABLE_EVENTS (BIT_ULL(1) | BIT_ULL(3) | BIT_ULL(5) | BIT_ULL(7))
#define MIN_LATENCY_MASK 0xfff
#define PERIOD_UNIT 256
#define MIN_INTERVAL 1024
#define MAY_SEE_CONTEXT BIT(0) /* in hw.flags */

static bool spe_context = true;
module_param(spe_context, bool, 0644);
MODULE_PARM_DESC(spe_context, "Put the thread ID in SPE records");

static DEFINE_PER_CPU(struct perf_event *, running_event);
static DEFINE_PER_CPU(struct spe_window, windows);

static bool may_profile_kernel(void)
{
#if KERNEL_AT_LEAST(6, 12)
	return perf_allow_kernel() == 0;
#else
	return perfmon_capable();
#endif
}

static int spe_event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	if ((attr->config1 & ~FILTERABLE_EVENTS) || attr->exclude_idle)
		return -EOPNOTSUPP;
	if (attr->freq)
		return -EINVAL;
	if (may_profile_kernel())
		event->hw.flags = MAY_SEE_CONTEXT;
	else if (attr->config & (PA_ENABLE | PCT_ENABLE))
		return -EACCES;
	return 0;
}

static void spe_event_start(struct perf_event *event, int flags)
{
	struct hw_perf_event *hw = &event->hw;

	/* Here, because PERF_EVENT_IOC_PERIOD restarts the event with any period. */
	hw->sample_period = max_t(u64, round_down(hw->sample_period, PERIOD_UNIT), MIN_INTERVAL);
	sampling_reload(event);
	if (spe_window_open(this_cpu_ptr(&windows), event))
		hw->state = 0;
}

static void spe_event_stop(struct perf_event *event, int flags)
{
	spe_window_close(this_cpu_ptr(&windows));
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int spe_event_add(struct perf_event *event, int flags)
{
	/* A CPU has one window, whatever the kernel's own test for exclusive use lets through. */
	if (this_cpu_read(running_event))
		return -EBUSY;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START) {
		spe_event_start(event, PERF_EF_RELOAD);
		if (event->hw.state & PERF_HES_STOPPED)
			return -EINVAL;
	}
	this_cpu_write(running_event, event);
	return 0;
}

static void spe_event_del(struct perf_event *event, int flags)
{
	spe_event_stop(event, PERF_EF_UPDATE);
	this_cpu_write(running_event, NULL);
}

/* An SPE event has no count. */
static void spe_event_read(struct perf_event *event)
{
}

static bool passes_filters(const struct perf_event_attr *attr, const struct batch *batch)
{
	u64 types = attr->config & (BRANCH_FILTER | LOAD_FILTER | STORE_FILTER);

	if (types && !(types & (batch->kind == STORES ? STORE_FILTER : LOAD_FILTER)))
		return false;
	if (attr->config1 & ~spe_record_events(batch))
		return false;
	return batch_latency(batch) >= (attr->config2 & MIN_LATENCY_MASK);
}

/* As in the hardware, an operation is drawn first and filtered afterwards. */
static int write_record(struct perf_event *event, struct perf_sample_data *unused,
			const struct activity *activity)
{
	const struct spe_optional_packets wanted = {
		.context = (event->hw.flags & MAY_SEE_CONTEXT) && READ_ONCE(spe_context),
		.physical_address = event->attr.config & PA_ENABLE,
		.timestamp = event->attr.config & TS_ENABLE,
	};
	struct spe_record record;

	if (event->attr.config & JITTER)
		local64_add(get_random_u32() % PERIOD_UNIT, &event->hw.period_left);
	if (passes_filters(&event->attr, &activity->batch)) {
		spe_record_encode(&record, activity, &wanted);
		spe_window_write(this_cpu_ptr(&windows), &record);
	}
	return 0;
}

static void spe_on_tick(const struct activity *activity)
{
	struct perf_event *event = this_cpu_read(running_event);

	if (!event || (event->hw.state & PERF_HES_STOPPED) || sampling_excludes(event, activity))
		return;
	local64_sub(activity->batch.accesses, &event->hw.period_left);
	sampling_deliver(event, activity, write_record);
}

static struct pmu spe_pmu = {
	.module = THIS_MODULE,
	.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
	.task_ctx_nr = perf_sw_context,
	.event_init = spe_event_init,
	.add = spe_event_add,
	.del = spe_event_del,
	.start = spe_event_start,
	.stop = spe_event_stop,
	.read = spe_event_read,
	.setup_aux = spe_buffer_setup,
	.free_aux = spe_buffer_free,
};

/* clang-format off */
static const struct attribute_group *spe_sysfs[] = {
	DIRECTORY(NULL, ALL_CPUS_FILE("cpumask")),
	DIRECTORY("format",
		  TEXT_FILE("ts_enable", "config:0"),
		  TEXT_FILE("pa_enable", "config:1"),
		  TEXT_FILE("pct_enable", "config:2"),
		  TEXT_FILE("jitter", "config:16"),
		  TEXT_FILE("branch_filter", "config:32"),
		  TEXT_FILE("load_filter", "config:33"),
		  TEXT_FILE("store_filter", "config:34"),
		  TEXT_FILE("event_filter", "config1:0-63"),
		  TEXT_FILE("min_latency", "config2:0-11")),
	DIRECTORY("caps", TEXT_FILE("min_interval", __stringify(MIN_INTERVAL))),
	NULL,
};
/* clang-format on */

const struct sampler spe_hip08 = {
	.pmu_name = "arm_spe_0",
	.pmu = &spe_pmu,
	.sysfs = spe_sysfs,
	.on_tick = spe_on_tick,
};
