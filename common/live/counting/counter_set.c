#include "live/counting/counter_set.h"

struct perf_event_attr counter_target_attr(const struct counter_target *target,
					   struct event_code code)
{
	struct perf_event_attr attr = event_attr(code);

	if (target->tid < 0) {
		attr.sample_period = PERIOD_NEVER;
		attr.sample_type = CPU_SAMPLE_TYPE;
	} else {
		attr.exclude_kernel = attr.exclude_hv = 1;
		attr.inherit = target->with_descendants;
	}
	return attr;
}

int counter_set_open(struct counter_set *set, const struct counter_plan *plan,
		     const struct counter_target *target, int leader_fd)
{
	int rc = 0;

	set->plan = plan;
	set->has_software_leader = leader_fd != NO_EVENT;
	for (int group = 0; group < COUNTER_GROUPS; group++)
		set->leaders[group] = group ? NO_EVENT : leader_fd;
	for (int event = 0; event < COUNTER_EVENTS; event++) {
		struct perf_event_attr attr = counter_target_attr(target, plan->codes[event]);
		int *leader = &set->leaders[plan->group_of[counter_of_event(event)]], fd;

		set->fds[event] = NO_EVENT;
		if (rc < 0 || !plan_has_event(plan, event))
			continue;
		attr.disabled = *leader == NO_EVENT;
		fd = event_open(&attr, target->tid, target->cpu, *leader);
		if (fd < 0) {
			rc = fd;
			continue;
		}
		set->fds[event] = fd;
		if (*leader == NO_EVENT)
			*leader = fd;
	}
	return rc;
}

void counter_set_close(struct counter_set *set)
{
	for (int event = COUNTER_EVENTS - 1; set->plan && event >= 0; event--)
		event_close(&set->fds[event]);
	set->plan = NULL;
}

int counter_set_enable(const struct counter_set *set)
{
	int rc = 0;

	for (int group = 0; !rc && group < COUNTER_GROUPS; group++)
		if (set->leaders[group] != NO_EVENT)
			rc = event_enable(set->leaders[group]);
	return rc;
}

int counter_set_read(const struct counter_set *set, struct counter_reading *reading)
{
	for (int group = 0; group < COUNTER_GROUPS; group++) {
		struct group_values values;
		int rc;

		if (set->leaders[group] == NO_EVENT)
			continue;
		rc = event_read_group(set->leaders[group], &values);
		if (rc < 0)
			return rc;
		if (!counter_reading_take(reading, set, group, &values))
			return -ENODATA;
	}
	return 0;
}

int counter_set_period(int fd, uint64_t period)
{
	if (!host_arch() || !host_arch()->miscounts_new_period)
		return event_set_period(fd, period);
	return event_disable(fd) ?: event_set_period(fd, period) ?: event_enable(fd);
}

bool counter_reading_take(struct counter_reading *reading, const struct counter_set *set, int group,
			  const struct group_values *values)
{
	const struct counter_plan *plan = set->plan;
	size_t next = !group && set->has_software_leader;

	for (int counter = 0; counter < COUNTERS; counter++) {
		if (!(plan->counters & COUNTER_BIT(counter)) || plan->group_of[counter] != group)
			continue;
		if (next >= values->count)
			return false;
		reading->of[counter] =
			(struct counter_value){ values->values[next++], values->enabled_ns,
						values->running_ns };
	}
	if (!plan->has_distant_rma || plan->group_of[COUNTER_RMA] != group)
		return true;
	if (next >= values->count)
		return false;
	reading->of[COUNTER_RMA].count += values->values[next];
	return true;
}

bool counter_scale(struct counter_value span, uint64_t *count)
{
	*count = span.count;
	if (!counter_fell_behind(span))
		return true;
	if (span.running_ns < span.enabled_ns / 10)
		return false;
	*count = share_of(span.count, span.enabled_ns, span.running_ns);
	return true;
}
