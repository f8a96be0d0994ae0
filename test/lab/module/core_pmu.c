// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * An event keeps its quantity in hw.config, its offcore mask in hw.extra_reg.config and its
 * slot in hw.idx. Any event fits any general counter.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

#include "core_pmu.h"
#include "models.h"
#include "sampling.h"

#define MAX_COUNTERS 16
#define FIXED_QUANTITIES (BIT(CORE_CYCLES) | BIT(INVARIANT_CYCLES) | BIT(INSTRUCTIONS))
#define FIRST_COUNTER_OF_GROUP BIT(0) /* in hw.flags */

struct counter_bank {
	struct perf_event *event[MAX_COUNTERS];
};

/* What a set of events needs in order to run at the same time. */
struct demand {
	unsigned int events;
	unsigned int general_counters;
	unsigned long fixed_counters; /* a bit for each quantity */
	unsigned int offcore_registers;
	u64 offcore_mask[MAX_COUNTERS + 1];
};

static DEFINE_PER_CPU(struct counter_bank, banks);
static const struct model *model;
static unsigned long fixed_counters; /* a bit for each quantity that has one */

static void demand_counter(struct demand *demand, enum quantity quantity)
{
	if (fixed_counters & ~demand->fixed_counters & BIT(quantity))
		demand->fixed_counters |= BIT(quantity);
	else
		demand->general_counters++;
}

/* Events with the same mask share an offcore register. */
static void demand_add(struct demand *demand, const struct perf_event *event)
{
	u64 mask = event->hw.extra_reg.config;
	unsigned int i;

	demand->events++;
	demand_counter(demand, event->hw.config);
	if (!mask)
		return;
	for (i = 0; i < demand->offcore_registers; i++)
		if (demand->offcore_mask[i] == mask)
			return;
	demand->offcore_mask[demand->offcore_registers++] = mask;
}

static bool demand_fits(const struct demand *demand)
{
	return demand->general_counters <= model->general_counters &&
	       demand->offcore_registers <= model->offcore_registers;
}

static int decode_generic_event(struct perf_event *event)
{
	u64 config = event->attr.config;

	if (config == PERF_COUNT_HW_CPU_CYCLES)
		event->hw.config = CORE_CYCLES;
	else if (config == PERF_COUNT_HW_INSTRUCTIONS)
		event->hw.config = INSTRUCTIONS;
	else if (config == PERF_COUNT_HW_REF_CPU_CYCLES && model->has_generic_ref_cycles)
		event->hw.config = INVARIANT_CYCLES;
	else
		return -ENOENT;
	return 0;
}

/* A real PMU takes any code and counts nonsense. Refusing it makes a wrong code fail a test. */
static int decode_raw_event(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct event_code *code = model_find_event(model, attr->config, attr->config1);

	if (!code) {
		pr_info("fakepmu: %s has no event with config %#llx, config1 %#llx\n", model->name,
			attr->config, attr->config1);
		return -EINVAL;
	}
	event->hw.config = code->quantity;
	event->hw.extra_reg.config = code->offcore_mask;
	return 0;
}

/* As in the real drivers, the group must fit an empty PMU; competitors are not considered. */
static int join_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct demand demand = {};

	demand_add(&demand, event);
	if (leader != event) {
		if (leader->pmu == event->pmu)
			demand_add(&demand, leader);
		for_each_sibling_event(sibling, leader)
			if (sibling->pmu == event->pmu)
				demand_add(&demand, sibling);
	}
	event->hw.flags = demand.events == 1 ? FIRST_COUNTER_OF_GROUP : 0;
	return demand_fits(&demand) ? 0 : -EINVAL;
}

static int core_event_init(struct perf_event *event)
{
	int rc = -ENOENT;

	if (event->attr.type == PERF_TYPE_HARDWARE)
		rc = decode_generic_event(event);
	else if (event->attr.type == PERF_TYPE_RAW || event->attr.type == event->pmu->type)
		rc = decode_raw_event(event);
	if (rc < 0)
		return rc;
	if (has_branch_stack(event) || event->attr.precise_ip)
		return -EOPNOTSUPP;
	return join_group(event);
}

static void core_event_start(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_RELOAD)
		sampling_reload(event);
	event->hw.state = 0;
}

static void core_event_stop(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/* Failing here is what makes the kernel rotate groups, or put a pinned one in error. */
static int core_event_add(struct perf_event *event, int flags)
{
	struct counter_bank *bank = this_cpu_ptr(&banks);
	struct demand demand = {};
	unsigned int i, vacant = 0;

	demand_add(&demand, event);
	for (i = 0; i < MAX_COUNTERS; i++) {
		if (bank->event[i])
			demand_add(&demand, bank->event[i]);
		else
			vacant = i;
	}
	if (!demand_fits(&demand))
		return -EAGAIN;
	bank->event[vacant] = event;
	event->hw.idx = vacant;
	core_event_stop(event, 0);
	sampling_reload(event);
	if (flags & PERF_EF_START)
		core_event_start(event, 0);
	return 0;
}

static void core_event_del(struct perf_event *event, int flags)
{
	core_event_stop(event, PERF_EF_UPDATE);
	this_cpu_ptr(&banks)->event[event->hw.idx] = NULL;
}

/* A group is read in order. Flushing only once keeps the ratios between its members exact. */
static void core_event_read(struct perf_event *event)
{
	if (event->hw.flags & FIRST_COUNTER_OF_GROUP)
		activity_flush();
}

/* The kernel calls this before it changes the set of running events. */
static void core_pmu_disable(struct pmu *pmu)
{
	activity_flush();
}

/* The kernel uses pmu_disable only if pmu_enable is there too. */
static void core_pmu_enable(struct pmu *pmu)
{
}

static u64 amount_seen_by(const struct perf_event *event, const struct activity *activity)
{
	if (!event || (event->hw.state & PERF_HES_STOPPED))
		return 0;
	if (sampling_excludes(event, activity))
		return 0;
	return activity->amount[event->hw.config];
}

void core_pmu_count(const struct activity *activity)
{
	struct counter_bank *bank = this_cpu_ptr(&banks);
	unsigned int i;

	for (i = 0; i < MAX_COUNTERS; i++) {
		u64 amount = amount_seen_by(bank->event[i], activity);

		if (amount)
			sampling_count(bank->event[i], amount);
	}
	if (!activity->regs)
		return;
	/* A second pass, so that a sample that reads its group sees every member up to date. */
	for (i = 0; i < MAX_COUNTERS; i++) {
		struct perf_event *event = bank->event[i];

		if (amount_seen_by(event, activity))
			sampling_deliver(event, activity);
	}
}

static struct pmu core_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_hw_context,
	.event_init = core_event_init,
	.add = core_event_add,
	.del = core_event_del,
	.start = core_event_start,
	.stop = core_event_stop,
	.read = core_event_read,
	.pmu_disable = core_pmu_disable,
	.pmu_enable = core_pmu_enable,
};

int core_pmu_register(void)
{
	model = model_chosen();
	if (!model)
		return -EINVAL;
	fixed_counters = model->has_fixed_counters ? FIXED_QUANTITIES : 0;
	core_pmu.attr_groups = model->sysfs;
	core_pmu.capabilities = model->pmu_capabilities;
	return sampling_init() ?: perf_pmu_register(&core_pmu, model->pmu_name, model->pmu_type);
}
