#include "live/counting/task_counters.h"

/* One counter of all the PMUs together. */
struct counter_sum {
	struct counter_value span;
	uint64_t absent_ns; /* on cores that do not have it */
};

int task_counters_open(struct task_counters *counters, pid_t tid, const struct machine *machine,
		       bool with_descendants)
{
	struct counter_target target = { .tid = tid,
					 .cpu = -1,
					 .with_descendants = with_descendants };
	struct perf_event_attr attr =
		counter_target_attr(&target, SOFTWARE_EVENT(PERF_COUNT_SW_TASK_CLOCK));
	int rc = 0;

	/* SWITCH records, because the context-switches event counts only in kernel mode. */
	if (!with_descendants) {
		attr.context_switch = attr.task = attr.comm = attr.comm_exec = 1;
		attr.sample_type = THREAD_SAMPLE_TYPE;
	}
	*counters = (struct task_counters){ .clock_fd = event_open(&attr, tid, -1, NO_EVENT) };
	if (counters->clock_fd < 0)
		return counters->clock_fd;
	for (size_t i = 0; !rc && machine && i < machine->plans.count; i++) {
		struct pmu_counters *pmu;

		if (!machine->plans.items[i].counters)
			continue;
		pmu = array_push(&counters->pmus);
		rc = counter_set_open(&pmu->counters, &machine->plans.items[i], &target, NO_EVENT);
		if (!rc)
			rc = counter_set_enable(&pmu->counters);
	}
	return rc;
}

void task_counters_close(struct task_counters *counters)
{
	array_for_each(pmu, &counters->pmus)
		counter_set_close(&pmu->counters);
	array_free(&counters->pmus);
	event_close(&counters->clock_fd);
}

/* Each PMU's events are enabled all the time, and run for their own part of it. */
static int add_pmu(struct counter_sum sums[COUNTERS], struct pmu_counters *pmu)
{
	unsigned int counters = pmu->counters.plan->counters;
	struct counter_reading reading = pmu->at;
	int rc = counter_set_read(&pmu->counters, &reading);

	for (int counter = 0; !rc && counter < COUNTERS; counter++) {
		bool is_counted = counters & COUNTER_BIT(counter);
		int timed = is_counted ? counter : __builtin_ctz(counters);
		struct counter_value span = counter_between(pmu->at.of[timed], reading.of[timed]);
		struct counter_sum *sum = &sums[counter];

		if (!is_counted) {
			sum->absent_ns += span.running_ns;
			continue;
		}
		sum->span.count += span.count;
		sum->span.running_ns += span.running_ns;
		sum->span.enabled_ns = MAX(sum->span.enabled_ns, span.enabled_ns);
	}
	pmu->at = reading;
	return rc;
}

static void take_count(struct usage *usage, enum counter counter, struct counter_sum sum)
{
	struct counter_value span = sum.span;

	span.enabled_ns = excess(span.enabled_ns, sum.absent_ns);
	if (!counter_scale(span, &usage->counts[counter]))
		usage->counts[counter] = 0;
	else if (sum.absent_ns)
		usage->covered_ns[counter] =
			share_of(usage->cpu_ns, span.enabled_ns, sum.span.enabled_ns);
	else
		usage->covered_ns[counter] = usage->cpu_ns;
	if (counter_fell_behind(span)) {
		usage->flags |= USAGE_SAMPLED_COUNTS;
		usage->counting_ns = MIN(usage->counting_ns, span.running_ns + sum.absent_ns);
	}
}

struct usage task_counters_take(struct task_counters *counters)
{
	struct counter_sum sums[COUNTERS] = { 0 };
	struct usage usage = { 0 };
	struct group_values clock;
	unsigned int counted = 0;

	if (event_read_group(counters->clock_fd, &clock) < 0 || !clock.count)
		return usage;
	usage.cpu_ns = excess(clock.values[0], counters->clock_ns);
	counters->clock_ns += usage.cpu_ns;
	array_for_each(pmu, &counters->pmus) {
		if (add_pmu(sums, pmu) < 0)
			return usage;
		counted |= pmu->counters.plan->counters;
	}
	usage.counting_ns = counted ? usage.cpu_ns : 0;
	for (int counter = 0; counter < COUNTERS; counter++)
		if (counted & COUNTER_BIT(counter))
			take_count(&usage, counter, sums[counter]);
	return usage;
}
