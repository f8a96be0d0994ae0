#include "live/uncore/uncore_counters.h"

#include "base/clock.h"
#include "base/util.h"
#include <math.h>
#include <string.h>

/* Shares of the interval: in which a count is exact, and from which it is scaled up. */
#define WHOLE 0.999
#define ENOUGH_TO_SCALE 0.05
/* The events' clock is not ours. */
#define CLOCK_SLACK_NS (2 * NS_PER_MS)

#define HELD_BY_OTHERS "other programs, such as another numatop, hold its counters"

int uncore_item_open(const struct uncore_item *item, int leader_fd, bool is_pinned)
{
	struct perf_event_attr attr = event_attr((struct event_code){
		item->type, item->configs[0], item->configs[1], item->configs[2] });

	/* A PMU without interrupts refuses a clock of our choice. */
	attr.use_clockid = attr.clockid = attr.sample_id_all = 0;
	attr.disabled = leader_fd == NO_EVENT;
	attr.pinned = is_pinned && leader_fd == NO_EVENT;
	return item->failure ?: event_open(&attr, -1, item->cpu, leader_fd);
}

static void close_group(struct uncore_group *group)
{
	for (size_t i = 0; i < group->count; i++)
		event_close(&group->fds[i]);
}

/* Opens a pinned copy of the group that starts at the item @index. Returns the index after it. */
static size_t pin_copy(const struct uncore_plan *plan, size_t index, struct uncore_group *copy)
{
	do {
		int fd = uncore_item_open(&plan->items[index],
					  copy->count ? copy->fds[0] : NO_EVENT, true);

		if (fd >= 0)
			copy->fds[copy->count++] = fd;
	} while (++index < plan->count && !plan->items[index].starts_group &&
		 copy->count < GROUP_MAX_EVENTS);
	return index;
}

/*
 * Whether pinned events leave too few counters for the @groups that start at the item @index.
 * Nothing tells that but a trial: a pinned group that finds no room reads as empty.
 */
static bool lacks_counters(const struct uncore_plan *plan, size_t index, int groups)
{
	struct uncore_group copy = { 0 };
	struct group_values values;
	size_t next = pin_copy(plan, index, &copy);
	bool lacks = copy.count && !event_enable(copy.fds[0]) &&
		     event_read_group(copy.fds[0], &values) == -ENODATA;

	if (!lacks && groups > 1 && next < plan->count)
		lacks = lacks_counters(plan, next, groups - 1);
	close_group(&copy);
	return lacks;
}

/*
 * Whether pinning our bytes, beside those that another numatop has pinned, would leave no counter
 * for details. One channel stands for all. Ours must not be pinned at the time.
 */
static bool must_unpin(const struct uncore_counters *uncore)
{
	for (size_t i = 0; uncore->with_details && !uncore->only_bytes && i < uncore->plan.count;
	     i++)
		if (uncore->plan.items[i].is_pinned && !uncore->plan.items[i].failure)
			return lacks_counters(&uncore->plan, i, 2);
	return false;
}

/* One that its group has no room for, or that is refused, costs no other. */
static void add_item(struct uncore_counters *uncore, size_t index)
{
	const struct uncore_item *item = &uncore->plan.items[index];
	struct uncore_group *group =
		uncore->groups.count ? &uncore->groups.items[uncore->groups.count - 1] : NULL;
	int fd = group && !item->starts_group && !group->failure && group->count < GROUP_MAX_EVENTS
			 ? uncore_item_open(item, group->fds[0], false)
			 : NO_EVENT;

	if (fd < 0) {
		group = array_push(&uncore->groups);
		fd = uncore_item_open(item, NO_EVENT, item->is_pinned && !uncore->is_unpinned);
		*group = (struct uncore_group){ .failure = MIN(fd, 0),
						.is_detail = item->event->is_detail };
	}
	group->items[group->count] = index;
	group->fds[group->count++] = MAX(fd, NO_EVENT);
}

static bool is_wanted(const struct uncore_counters *uncore, const struct uncore_item *item,
		      bool are_details)
{
	if (uncore->only_bytes && item->event->quantity > QUANTITY_MIXED_BYTES)
		return false;
	return item->event->is_detail == are_details &&
	       (uncore->with_directions || item->event->quantity < QUANTITY_READ_ACTIVATE);
}

static void open_items(struct uncore_counters *uncore, bool are_details)
{
	size_t first = uncore->groups.count, count = 0;

	array_for_each(item, &uncore->plan)
		count += is_wanted(uncore, item, are_details);
	if (count)
		descriptors_reserve(&uncore->machine->root, count);
	for (size_t i = 0; i < uncore->plan.count; i++)
		if (is_wanted(uncore, &uncore->plan.items[i], are_details))
			add_item(uncore, i);
	for (struct uncore_group *group = uncore->groups.items + first;
	     first++ < uncore->groups.count; group++) {
		group->failure = group->failure ?: event_enable(group->fds[0]);
		group->read_ns = monotonic_ns();
		group->missed_ns = uncore->began_ns ? group->read_ns - uncore->began_ns : 0;
	}
}

/* Whether one of the first @count items is of the same PMU, socket and channel as @item. */
static bool has_unit_of(const struct uncore_plan *plan, size_t count,
			const struct uncore_item *item)
{
	for (size_t i = 0; i < count; i++)
		if (plan->items[i].type == item->type &&
		    plan->items[i].key.socket == item->key.socket &&
		    plan->items[i].key.id == item->key.id)
			return true;
	return false;
}

/*
 * Sysfs stops naming a socket or die without online CPUs, but its memory is still in use, so its
 * counts stay as unknown ones. A cache without CPUs is idle, and leaves no gap among others.
 */
static void keep_offline_items(struct uncore_plan *plan, const struct uncore_plan *before)
{
	size_t found = plan->count;

	for (size_t i = 0; i < before->count; i++) {
		struct uncore_item item = before->items[i];

		if (has_unit_of(plan, found, &item))
			continue;
		item.failure = UNCORE_OFFLINE;
		array_append(plan, item);
	}
}

/* The drivers move an event to the CPU of their cpumask, so no other CPU can count it instead. */
static void spare_isolated_cpus(struct uncore_plan *plan, const struct topology *topology)
{
	array_for_each(item, plan)
		if (!item->failure && idset_has(&topology->isolated, item->cpu))
			item->failure = UNCORE_ISOLATED;
}

static void open_after(struct uncore_counters *uncore, const struct uncore_plan *before)
{
	const struct machine *machine = uncore->machine;
	int rc;

	rc = uncore_plan_read(&uncore->plan, &machine->root, machine->platform, &machine->topology);
	/* With a PMU that cannot be read, the plan is empty until the next try. */
	uncore->is_stale = rc < 0;
	if (!rc)
		keep_offline_items(&uncore->plan, before);
	if (!uncore->with_isolated_cpus)
		spare_isolated_cpus(&uncore->plan, &machine->topology);
	uncore->is_unpinned = must_unpin(uncore);
	open_items(uncore, false);
	if (uncore->with_details)
		open_items(uncore, true);
	uncore->began_ns = uncore->began_ns ?: monotonic_ns();
}

void uncore_counters_open(struct uncore_counters *uncore)
{
	open_after(uncore, &(struct uncore_plan){ 0 });
}

static void reopen(struct uncore_counters *uncore)
{
	struct uncore_plan before = uncore->plan;

	uncore->plan = (struct uncore_plan){ 0 };
	uncore_counters_close(uncore);
	open_after(uncore, &before);
	array_free(&before);
}

/* Whether the details that follow the first pinned group find no counters beside it. */
static bool crowds_out_details(const struct uncore_counters *uncore)
{
	array_for_each(group, &uncore->groups) {
		size_t next = group->items[group->count - 1] + 1;

		if (uncore->plan.items[group->items[0]].is_pinned && !group->failure)
			return next < uncore->plan.count && lacks_counters(&uncore->plan, next, 1);
	}
	return false;
}

void uncore_counters_set_details(struct uncore_counters *uncore, bool are_wanted)
{
	bool is_new = are_wanted && !uncore->with_details;

	uncore->with_details = are_wanted;
	uncore->is_stale |= is_new && crowds_out_details(uncore);
	while (!are_wanted && uncore->groups.count &&
	       uncore->groups.items[uncore->groups.count - 1].is_detail)
		close_group(&uncore->groups.items[--uncore->groups.count]);
	if (is_new)
		open_items(uncore, true);
}

void uncore_counters_follow_cpus(struct uncore_counters *uncore)
{
	uncore->is_stale |= uncore->began_ns != 0;
}

void uncore_counters_close(struct uncore_counters *uncore)
{
	array_for_each(group, &uncore->groups)
		close_group(group);
	array_free(&uncore->groups);
	array_free(&uncore->plan);
}

static const char *explain_failure(int failure)
{
	if (failure == UNCORE_OFFLINE)
		return "all its CPUs are offline";
	if (failure == UNCORE_ISOLATED)
		return "the kernel counts it on an isolated CPU; pass --isolated-cpus to allow "
		       "that";
	return strerror(-failure);
}

/*
 * Returns what the counts are to be multiplied by, or 0 with the reason in *@why. At least @min_ns
 * have passed since the last reading.
 */
static double read_group(struct uncore_counters *uncore, struct uncore_group *group,
			 uint64_t min_ns, struct group_values *now, const char **why)
{
	double enabled_ns, running_ns;
	int rc;

	if (group->failure) {
		*why = explain_failure(group->failure);
		return 0;
	}
	rc = event_read_group(group->fds[0], now);
	if (rc < 0 || now->count != group->count ||
	    now->enabled_ns - group->last.enabled_ns + CLOCK_SLACK_NS + min_ns / 100 < min_ns) {
		*why = rc == -ENODATA ? HELD_BY_OTHERS : "its CPU went offline";
		uncore->is_stale = true;
		return 0;
	}
	enabled_ns = (double)(now->enabled_ns - group->last.enabled_ns + group->missed_ns);
	running_ns = (double)(now->running_ns - group->last.running_ns);
	if (running_ns && running_ns >= ENOUGH_TO_SCALE * enabled_ns)
		return running_ns >= WHOLE * enabled_ns ? 1 : enabled_ns / running_ns;
	/* The trial costs several calls, so a group that stays without counters has only one. */
	group->is_shut_out = !running_ns && (group->is_shut_out ||
					     lacks_counters(&uncore->plan, group->items[0], 1));
	*why = group->is_shut_out ? HELD_BY_OTHERS
				  : "it had its counters for too little of the time";
	return 0;
}

static void add_count(struct frame *frame, const struct uncore_item *item, uint64_t events,
		      double factor)
{
	struct uncore_count count = { item->key,
				      .value = (uint64_t)llround((double)events * factor *
								 fabs(item->event->scale)),
				      .state = factor == 1 ? COUNT_EXACT : COUNT_SCALED };

	if (!factor)
		count.state = COUNT_UNKNOWN;
	memcpy(count.pmu, item->pmu, sizeof(count.pmu));
	if (item->event->scale < 0)
		frame_subtract_uncore(frame, &count);
	else
		frame_add_uncore(frame, &count);
	count.key.quantity = QUANTITY_CAS;
	count.value = (uint64_t)llround((double)events * factor);
	if (item->event->is_cas)
		frame_add_uncore(frame, &count);
}

static bool has_directions(const struct uncore_plan *plan)
{
	array_for_each(item, plan)
		if (item->event->quantity >= QUANTITY_READ_ACTIVATE)
			return true;
	return false;
}

void uncore_counters_end_interval(struct uncore_counters *uncore, struct frame *frame)
{
	static const char *const kind_names[UNCORE_KINDS] = { "a memory channel", "a link",
							      "an L3 cache", "a home agent" };
	uint64_t now_ns = monotonic_ns();

	uncore->began_ns = frame->end_ns;
	frame->has_uncore_details = uncore->with_details;
	array_for_each(group, &uncore->groups) {
		enum uncore_kind kind = uncore->plan.items[group->items[0]].key.kind;
		const char *why = "";
		struct group_values now = group->last;
		double factor = read_group(uncore, group, now_ns - group->read_ns, &now, &why);

		for (size_t i = 0; i < group->count; i++)
			add_count(frame, &uncore->plan.items[group->items[i]],
				  factor ? now.values[i] - group->last.values[i] : 0, factor);
		if (!factor)
			notes_add(&frame->notes, NOTE_UNCORE_GAP, .subject = kind_names[kind],
				  .reason = why);
		group->is_shut_out &= !factor;
		group->last = now;
		group->read_ns = now_ns = monotonic_ns();
		group->missed_ns = 0;
	}
	if (uncore->is_stale && !uncore->plan.count)
		notes_add(&frame->notes, NOTE_UNCORE_UNREADABLE);
	if (uncore->with_directions && uncore->plan.count && !has_directions(&uncore->plan))
		notes_add(&frame->notes, NOTE_NO_DRAM_DIRECTIONS);
	if (uncore->is_unpinned) {
		notes_add(&frame->notes, NOTE_UNCORE_SHARED);
		uncore->is_stale |= !must_unpin(uncore);
	}
	if (uncore->is_stale)
		reopen(uncore);
}
