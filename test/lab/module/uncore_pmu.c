// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * An event keeps the index of its code in hw.config and its domain in hw.idx. Its count is the
 * growth of the ledger while it holds a counter.
 */
#include <linux/module.h>

#include "sysfs_files.h"
#include "uncore_pmu.h"

#define NO_CPU (-1)

static unsigned int uncore_counters;
module_param(uncore_counters, uint, 0644);
MODULE_PARM_DESC(uncore_counters, "Counters in each uncore PMU, in place of its own");

static char uncore_refuses[64];
module_param_string(uncore_refuses, uncore_refuses, sizeof(uncore_refuses), 0644);
MODULE_PARM_DESC(uncore_refuses, "An event to refuse, such as uncore_imc_2/0xf005");

static atomic_t open_events;

static struct uncore_pmu *uncore_of(struct pmu *pmu)
{
	return container_of(pmu, struct uncore_pmu, pmu);
}

static bool has_fixed_counters(const struct uncore_pmu *pmu)
{
	return !READ_ONCE(uncore_counters) && !pmu->family->counters;
}

static unsigned int counters_of(const struct uncore_pmu *pmu)
{
	return READ_ONCE(uncore_counters) ?: pmu->family->counters ?: pmu->family->code_count;
}

/* Returns the index of the code, or -EINVAL. */
static int find_code(const struct uncore_pmu *pmu, const struct perf_event_attr *attr)
{
	char name[sizeof(uncore_refuses)];
	size_t i;

	snprintf(name, sizeof(name), "%s/0x%llx", pmu->name, attr->config);
	if (sysfs_streq(name, uncore_refuses))
		return -EINVAL;
	for (i = 0; !attr->config1 && i < pmu->family->code_count; i++)
		if (pmu->family->codes[i].config == attr->config)
			return i;
	pr_info("fakepmu: %s has no event with config %#llx, config1 %#llx\n", pmu->name,
		attr->config, attr->config1);
	return -EINVAL;
}

static bool group_fits(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	const struct uncore_pmu *pmu = uncore_of(event->pmu);
	unsigned int members = 1;

	if (leader == event)
		return true;
	if (leader->pmu != event->pmu && !is_software_event(leader))
		return false;
	members += leader->pmu == event->pmu;
	for_each_sibling_event(sibling, leader)
		members += sibling->pmu == event->pmu;
	return members <= counters_of(pmu);
}

static void uncore_event_destroy(struct perf_event *event)
{
	atomic_dec(&open_events);
}

static int uncore_event_init(struct perf_event *event)
{
	struct uncore_pmu *pmu = uncore_of(event->pmu);
	const struct uncore_family *family = pmu->family;
	int code, domain;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event))
		return family->driver->sampling_error;
	if (event->cpu < 0 || event->attach_state & PERF_ATTACH_TASK)
		return family->driver->per_task_error;
	/* HiSilicon's driver takes any CPU, even of another die. */
	domain = family->naming == NAMED_AFTER_DIE ? pmu->domain
						   : traffic_domain(family->reach, event->cpu);
	if (pmu->boxes[domain].cpu == NO_CPU)
		return -ENODEV;
	code = find_code(pmu, &event->attr);
	if (code < 0)
		return code;
	if (!group_fits(event))
		return -EINVAL;
	event->cpu = pmu->boxes[domain].cpu;
	event->hw.config = code;
	event->hw.idx = domain;
	event->destroy = uncore_event_destroy;
	atomic_inc(&open_events);
	return 0;
}

/*
 * The kernel starts, stops and reads a group's leader first, and its members take the same view.
 * Otherwise another CPU could book a whole batch between two of them, and tilt their ratio.
 */
static u64 read_counter(struct perf_event *event)
{
	const struct uncore_pmu *pmu = uncore_of(event->pmu);
	const struct uncore_family *family = pmu->family;
	u64 weighed;

	if (event->group_leader == event || event->group_leader->pmu != event->pmu)
		traffic_look();
	weighed = traffic_weigh(family->reach, event->hw.idx,
				family->codes[event->hw.config].weights);
	return weighed * pmu->share_pct / (100 * WEIGHT_SCALE);
}

static void uncore_event_read(struct perf_event *event)
{
	u64 now;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	now = read_counter(event);
	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void uncore_event_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, read_counter(event));
	event->hw.state = 0;
}

static void uncore_event_stop(struct perf_event *event, int flags)
{
	uncore_event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int uncore_event_add(struct perf_event *event, int flags)
{
	struct uncore_pmu *pmu = uncore_of(event->pmu);
	struct uncore_box *box = &pmu->boxes[event->hw.idx];

	if (box->running >= counters_of(pmu) ||
	    (has_fixed_counters(pmu) && box->running_codes & BIT_ULL(event->hw.config)))
		return -EAGAIN;
	box->running++;
	box->running_codes |= BIT_ULL(event->hw.config);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		uncore_event_start(event, 0);
	return 0;
}

static void uncore_event_del(struct perf_event *event, int flags)
{
	struct uncore_box *box = &uncore_of(event->pmu)->boxes[event->hw.idx];

	uncore_event_stop(event, PERF_EF_UPDATE);
	box->running--;
	box->running_codes &= ~BIT_ULL(event->hw.config);
}

static ssize_t cpumask_show(struct device *device, struct device_attribute *attr, char *page)
{
	const struct uncore_pmu *pmu = uncore_of(dev_get_drvdata(device));
	unsigned long cpus = 0;
	int domain;

	for (domain = 0; domain < MAX_LAB_CPUS; domain++)
		if (pmu->boxes[domain].cpu != NO_CPU)
			cpus |= BIT(pmu->boxes[domain].cpu);
	/* HiSilicon's driver prints its one CPU as a number, even when it has none. */
	if (!cpus && pmu->family->naming == NAMED_AFTER_DIE)
		return sysfs_emit(page, "%d\n", NO_CPU);
	return sysfs_emit(page, "%*pbl\n", MAX_LAB_CPUS, &cpus);
}

static const struct attribute_group *common_sysfs[] = {
	DIRECTORY(NULL, SHOWN_FILE("cpumask", cpumask_show, NULL)),
	NULL,
};

int uncore_pmu_register(struct uncore_pmu *pmu)
{
	int domain;

	for (domain = 0; domain < MAX_LAB_CPUS; domain++)
		pmu->boxes[domain].cpu = NO_CPU;
	pmu->pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
		.attr_groups = pmu->family->sysfs,
		.attr_update = common_sysfs,
		.event_init = uncore_event_init,
		.add = uncore_event_add,
		.del = uncore_event_del,
		.start = uncore_event_start,
		.stop = uncore_event_stop,
		.read = uncore_event_read,
	};
	return perf_pmu_register(&pmu->pmu, pmu->name, -1);
}

void uncore_pmu_cpu_online(struct uncore_pmu *pmu, int cpu)
{
	int domain = traffic_domain(pmu->family->reach, cpu);

	if ((pmu->domain == ANY_DOMAIN || pmu->domain == domain) &&
	    pmu->boxes[domain].cpu == NO_CPU)
		pmu->boxes[domain].cpu = cpu;
}

/* Without an heir the events stay, and the kernel turns them off for good. */
void uncore_pmu_cpu_offline(struct uncore_pmu *pmu, int cpu)
{
	int heir, domain = traffic_domain(pmu->family->reach, cpu);
	struct uncore_box *box = &pmu->boxes[domain];

	if (box->cpu != cpu)
		return;
	box->cpu = NO_CPU;
	for_each_online_cpu(heir) {
		if (heir == cpu || traffic_domain(pmu->family->reach, heir) != domain)
			continue;
		perf_pmu_migrate_context(&pmu->pmu, cpu, heir);
		box->cpu = heir;
		return;
	}
}

bool uncore_pmu_in_use(void)
{
	return atomic_read(&open_events);
}
