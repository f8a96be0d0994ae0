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
static bool must_unpin(const struct uncore_counters *watch)
{
	for (size_t i = 0; watch->with_details && !watch->only_bytes && i < watch->plan.count; i++)
		if (watch->plan.items[i].is_pinned && !watch->plan.items[i].failure)
			return lacks_counters(&watch->plan, i, 2);
	return false;
}

/* One that its group has no room for, or that is refused, costs no other. */
static int add_item(struct uncore_counters *watch, size_t index)
{
	const struct uncore_item *item = &watch->plan.items[index];
	struct uncore_group *group =
		watch->groups.count ? &watch->groups.items[watch->groups.count - 1] : NULL;
	int fd = group && !item->starts_group && !group->failure && group->count < GROUP_MAX_EVENTS
			 ? uncore_item_open(item, group->fds[0], false)
			 : NO_EVENT;

	if (fd < 0) {
		group = array_push(&watch->groups);
		if (!group)
			return -ENOMEM;
		fd = uncore_item_open(item, NO_EVENT, item->is_pinned && !watch->is_unpinned);
		*group = (struct uncore_group){ .failure = MIN(fd, 0),
						.is_detail = item->event->is_detail };
	}
	group->items[group->count] = index;
	group->fds[group->count++] = MAX(fd, NO_EVENT);
	return 0;
}

static bool is_wanted(const struct uncore_counters *watch, const struct uncore_item *item,
		      bool are_details)
{
	if (watch->only_bytes && item->event->quantity > QUANTITY_MIXED_BYTES)
		return false;
	return item->event->is_detail == are_details &&
	       (watch->with_directions || item->event->quantity < QUANTITY_READ_ACTIVATE);
}

static int open_items(struct uncore_counters *watch, bool are_details)
{
	size_t first = watch->groups.count, count = 0;
	int rc = 0;

	array_for_each(item, &watch->plan)
		count += is_wanted(watch, item, are_details);
	if (count)
		descriptors_reserve(&watch->machine->root, count);
	for (size_t i = 0; !rc && i < watch->plan.count; i++)
		if (is_wanted(watch, &watch->plan.items[i], are_details))
			rc = add_item(watch, i);
	for (struct uncore_group *group = watch->groups.items + first;
	     first++ < watch->groups.count; group++) {
		group->failure = group->failure ?: event_enable(group->fds[0]);
		group->read_ns = monotonic_ns();
		group->missed_ns = watch->cut_ns ? group->read_ns - watch->cut_ns : 0;
	}
	return rc;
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
static int keep_offline_items(struct uncore_plan *plan, const struct uncore_plan *before)
{
	size_t found = plan->count;

	for (size_t i = 0; i < before->count; i++) {
		struct uncore_item item = before->items[i];

		if (has_unit_of(plan, found, &item))
			continue;
		item.failure = UNCORE_OFFLINE;
		if (!array_append(plan, item))
			return -ENOMEM;
	}
	return 0;
}

/* The drivers move an event to the CPU of their cpumask, so no other CPU can count it instead. */
static void spare_isolated_cpus(struct uncore_plan *plan, const struct topology *topology)
{
	array_for_each(item, plan)
		if (!item->failure && idset_has(&topology->isolated, item->cpu))
			item->failure = UNCORE_ISOLATED;
}

static int open_after(struct uncore_counters *watch, const struct uncore_plan *before)
{
	const struct machine *machine = watch->machine;
	int rc;

	rc = uncore_plan_read(&watch->plan, &machine->root, machine->platform, &machine->topology);
	/* With a PMU that cannot be read, the plan is empty until the next try. */
	watch->is_stale = rc < 0;
	rc = rc ?: keep_offline_items(&watch->plan, before);
	if (!watch->with_isolated_cpus)
		spare_isolated_cpus(&watch->plan, &machine->topology);
	watch->is_unpinned = must_unpin(watch);
	if (rc != -ENOMEM)
		rc = open_items(watch, false) ?: watch->with_details ? open_items(watch, true) : 0;
	watch->cut_ns = watch->cut_ns ?: monotonic_ns();
	return rc;
}

int uncore_counters_open(struct uncore_counters *watch)
{
	return open_after(watch, &(struct uncore_plan){ 0 });
}

static int reopen(struct uncore_counters *watch)
{
	struct uncore_plan before = watch->plan;
	int rc;

	watch->plan = (struct uncore_plan){ 0 };
	uncore_counters_close(watch);
	rc = open_after(watch, &before);
	array_free(&before);
	return rc;
}

/* Whether the details that follow the first pinned group find no counters beside it. */
static bool crowds_out_details(const struct uncore_counters *watch)
{
	array_for_each(group, &watch->groups) {
		size_t next = group->items[group->count - 1] + 1;

		if (watch->plan.items[group->items[0]].is_pinned && !group->failure)
			return next < watch->plan.count && lacks_counters(&watch->plan, next, 1);
	}
	return false;
}

int uncore_counters_set_details(struct uncore_counters *watch, bool are_wanted)
{
	bool is_new = are_wanted && !watch->with_details;

	watch->with_details = are_wanted;
	watch->is_stale |= is_new && crowds_out_details(watch);
	while (!are_wanted && watch->groups.count &&
	       watch->groups.items[watch->groups.count - 1].is_detail)
		close_group(&watch->groups.items[--watch->groups.count]);
	return is_new ? open_items(watch, true) : 0;
}

void uncore_counters_close(struct uncore_counters *watch)
{
	array_for_each(group, &watch->groups)
		close_group(group);
	array_free(&watch->groups);
	array_free(&watch->plan);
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

/* Returns what the counts are to be multiplied by, or 0 with the reason in *@why. */
static double read_group(struct uncore_counters *watch, struct uncore_group *group,
			 struct group_values *now, const char **why)
{
	uint64_t least_ns = monotonic_ns() - group->read_ns;
	double enabled_ns, running_ns;
	int rc;

	if (group->failure) {
		*why = explain_failure(group->failure);
		return 0;
	}
	rc = event_read_group(group->fds[0], now);
	if (rc < 0 || now->count != group->count ||
	    now->enabled_ns - group->last.enabled_ns + CLOCK_SLACK_NS + least_ns / 100 < least_ns) {
		*why = rc == -ENODATA ? HELD_BY_OTHERS : "its CPU went offline";
		watch->is_stale = true;
		return 0;
	}
	enabled_ns = (double)(now->enabled_ns - group->last.enabled_ns + group->missed_ns);
	running_ns = (double)(now->running_ns - group->last.running_ns);
	if (running_ns && running_ns >= ENOUGH_TO_SCALE * enabled_ns)
		return running_ns >= WHOLE * enabled_ns ? 1 : enabled_ns / running_ns;
	/* The trial costs several calls, so a group that stays without counters has only one. */
	group->is_shut_out = !running_ns && (group->is_shut_out ||
					     lacks_counters(&watch->plan, group->items[0], 1));
	*why = group->is_shut_out ? HELD_BY_OTHERS
				  : "it had its counters for too little of the time";
	return 0;
}

static int add_count(struct frame *frame, const struct uncore_item *item, uint64_t events,
		     double factor)
{
	struct uncore_count count = {
		item->key, .value = (uint64_t)llround((double)events * factor * item->event->scale),
		.state = !factor       ? COUNT_UNKNOWN
			 : factor == 1 ? COUNT_EXACT
				       : COUNT_SCALED
	};
	int rc;

	memcpy(count.pmu, item->pmu, sizeof(count.pmu));
	rc = frame_add_uncore(frame, &count);
	count.key.quantity = QUANTITY_CAS;
	count.value = (uint64_t)llround((double)events * factor);
	return rc ?: item->event->is_cas ? frame_add_uncore(frame, &count) : 0;
}

static bool has_directions(const struct uncore_plan *plan)
{
	array_for_each(item, plan)
		if (item->event->quantity >= QUANTITY_READ_ACTIVATE)
			return true;
	return false;
}

int uncore_counters_end_interval(struct uncore_counters *watch, struct frame *frame)
{
	static const char *const kind_names[UNCORE_KINDS] = { "a memory channel", "a link",
							      "an L3 cache", "a home agent" };
	int rc = 0;

	watch->cut_ns = frame->end_ns;
	frame->has_uncore_details = watch->with_details;
	array_for_each(group, &watch->groups) {
		enum uncore_kind kind = watch->plan.items[group->items[0]].key.kind;
		const char *why = "";
		struct group_values now = group->last;
		double factor = read_group(watch, group, &now, &why);

		for (size_t i = 0; !rc && i < group->count; i++)
			rc = add_count(frame, &watch->plan.items[group->items[i]],
				       factor ? now.values[i] - group->last.values[i] : 0, factor);
		if (!rc && !factor)
			rc = (notes_add(&frame->notes, NOTE_UNCORE_GAP, .subject = kind_names[kind],
					.reason = why),
			      0);
		group->is_shut_out &= !factor;
		group->last = now;
		group->read_ns = monotonic_ns();
		group->missed_ns = 0;
	}
	if (!rc && watch->is_stale && !watch->plan.count)
		rc = (notes_add(&frame->notes, NOTE_UNCORE_UNREADABLE), 0);
	if (!rc && watch->with_directions && watch->plan.count && !has_directions(&watch->plan))
		rc = (notes_add(&frame->notes, NOTE_NO_DRAM_DIRECTIONS), 0);
	if (!rc && watch->is_unpinned) {
		rc = (notes_add(&frame->notes, NOTE_UNCORE_SHARED), 0);
		watch->is_stale |= !must_unpin(watch);
	}
	return rc < 0 || !watch->is_stale ? rc : reopen(watch);
}
