#include "frame/total.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/util.h"
#include <math.h>
#include <string.h>

/* How long a total's estimates may go unmeasured: a few turns, and a small part of its time. */
#define MAX_BRIDGED_NS (100 * NS_PER_MS)
#define MAX_BRIDGED_PART 10

static void add_node(struct frame *frame, const struct frame_node *more)
{
	struct frame_node *sum = frame_find_node(frame, more->node.id) ?: array_push(&frame->nodes);

	NODE_FIELDS(FIELD_MERGE)
	node_free(&sum->node);
	node_copy(&sum->node, &more->node);
	usage_add(&sum->total, &more->total);
	usage_add(&sum->unattributed, &more->unattributed);
	for (int event = 0; event < PAGE_EVENTS; event++)
		sum->page_events[event] += more->page_events[event];
}

/* The index of @id in @map. A new id gets @count, the index of the next item. */
static uint32_t index_for(struct idmap *map, uint64_t id, size_t count)
{
	ptrdiff_t index = idmap_get_index(map, id);

	if (index >= 0)
		return (uint32_t)index;
	idmap_put_index(map, id, count);
	return (uint32_t)count;
}

static void add_process(struct total *total, const struct frame_process *more)
{
	typeof(total->frame->processes) *rows = &total->frame->processes;
	uint32_t at = index_for(&total->processes, task_key_number(more->key), rows->count);
	struct frame_process *sum = at < rows->count ? &rows->items[at] : array_push(rows);

	PROCESS_FIELDS(FIELD_MERGE)
	sum->key = more->key;
	sum->name = more->name;
	if (more->tree) {
		sum->tree = more->tree;
		sum->tree_name = more->tree_name;
	}
	if (more->placement &&
	    (!more->placement->failure || !sum->placement || sum->placement->failure))
		frame_set_placement(sum, more->placement);
}

/* Returns its index in the total. */
static uint32_t add_thread(struct total *total, const struct frame *frame,
			   const struct frame_thread *more)
{
	typeof(total->frame->threads) *rows = &total->frame->threads;
	struct task_key owner = frame->processes.items[more->process].key;
	uint32_t process = (uint32_t)idmap_get_index(&total->processes, task_key_number(owner));
	struct task_key key = total->merges_threads ? (struct task_key){ NO_TASK } : more->key;
	/* A row without a thread id is one of a kind in its process. */
	uint64_t id = key.id == NO_TASK ? ~(uint64_t)process : task_key_number(key);
	uint32_t at = index_for(&total->threads, id, rows->count);
	struct frame_thread *sum = at < rows->count ? &rows->items[at] : array_push(rows);

	THREAD_FIELDS(FIELD_MERGE)
	sum->key = key;
	sum->process = process;
	sum->name = more->name;
	return at;
}

/* Only the threads that ran are kept, and each is added once. */
static void add_usages(struct total *total, const struct frame *more)
{
	typeof(total->frame->usages) *rows = &total->frame->usages;
	uint32_t *numbers = ecalloc(more->threads.count, sizeof(*numbers)); /* indexes plus 1 */

	array_for_each(usage, &more->usages) {
		uint32_t *number = &numbers[usage->thread], at;

		if (!*number)
			*number = 1 + add_thread(total, more, &more->threads.items[usage->thread]);
		at = index_for(&total->usages, (uint64_t)*number << 32 | (uint32_t)usage->node,
			       rows->count);
		if (at == rows->count)
			array_append(rows, (struct frame_usage){ *number - 1, usage->node });
		usage_add(&rows->items[at].usage, &usage->usage);
	}
	free(numbers);
}

/*
 * Before the interval is added. A count that either side lacks is not known for the whole. But a
 * run's last interval may end before an event's turn comes, so an estimate keeps its rate.
 */
static void add_uncore(struct total *total, const struct frame *more)
{
	struct frame *sum = total->frame;
	size_t earlier = sum->uncore.count;
	bool *is_matched = ecalloc(earlier, sizeof(*is_matched));
	uint64_t bridged_ns = total->bridged_ns + more->interval_ns;
	bool may_bridge = bridged_ns <= MIN(MAX_BRIDGED_NS, sum->interval_ns / MAX_BRIDGED_PART);

	for (size_t i = 0; i < more->uncore.count; i++) {
		struct uncore_count count = more->uncore.items[i];
		uint32_t at = hash_table_find_or_add(&sum->uncore.index, &sum->uncore, &count.key,
						     NO_ENTRY);

		if (at < earlier)
			is_matched[at] = true;
		else if (sum->interval_ns)
			count.state = COUNT_UNKNOWN;
		if (may_bridge && at < earlier && count.state == COUNT_UNKNOWN &&
		    sum->uncore.items[at].state == COUNT_SCALED) {
			double rate =
				(double)sum->uncore.items[at].value / (double)sum->interval_ns;

			count.value = (uint64_t)llround(rate * (double)more->interval_ns);
			count.state = COUNT_SCALED;
			total->bridged_ns = bridged_ns;
		}
		frame_add_uncore(sum, &count);
	}
	for (size_t i = 0; i < earlier; i++)
		if (!is_matched[i])
			sum->uncore.items[i].state = COUNT_UNKNOWN;
	free(is_matched);
}

/* After its uncore counts, since a gap that was bridged needs no note. */
static void add_notes(struct frame *sum, const struct frame *more)
{
	struct notes kept = { 0 };
	bool has_gap = false;

	array_for_each(count, &sum->uncore)
		has_gap |= count->state == COUNT_UNKNOWN;
	array_for_each(note, &more->notes)
		if (has_gap || note->code != NOTE_UNCORE_GAP)
			array_append(&kept, *note);
	notes_add_all(&sum->notes, &kept);
	array_free(&kept);
}

static void add_cgroup(struct total *total, const struct frame_cgroup *more)
{
	typeof(total->frame->cgroups) *rows = &total->frame->cgroups;
	uint32_t at = index_for(&total->cgroups, hash_text(0, more->path), rows->count);

	if (at == rows->count)
		array_append(rows, (struct frame_cgroup){ estrdup(more->path) });
	for (int event = 0; event < CGROUP_EVENTS; event++)
		rows->items[at].events[event] += more->events[event];
	rows->items[at].unknown_events |= more->unknown_events;
}

void total_add(struct total *total, const struct frame *more)
{
	struct frame *sum = total->frame = total->frame ?: ecalloc(1, sizeof(*sum));

	add_uncore(total, more);
	FRAME_FIELDS(FIELD_MERGE)
	sum->is_recorded = more->is_recorded;
	sum->has_merged_threads = total->merges_threads;
	add_notes(sum, more);
	array_for_each(node, &more->nodes)
		add_node(sum, node);
	array_for_each(process, &more->processes)
		add_process(total, process);
	add_usages(total, more);
	array_for_each(cgroup, &more->cgroups)
		add_cgroup(total, cgroup);
	if (more->has_devices)
		devices_copy(&sum->devices, &more->devices);
	if (more->profile) {
		sum->profile = sum->profile ?: profile_new(TOTAL_PROFILE_LIMIT);
		profile_merge(sum->profile, more->profile, NULL);
	}
}

static struct frame_process *process_of(const struct frame *frame, const struct frame_usage *usage)
{
	return &frame->processes.items[frame->threads.items[usage->thread].process];
}

/*
 * A command's counts go to one process in the intervals that it has to itself, and else to a row
 * for the whole command. Those of a process with too few such intervals are withheld, so that row
 * must have them too.
 */
static void complete_command_row(struct frame *frame)
{
	struct usage *sums = ecalloc(frame->processes.count, sizeof(*sums)), *command = NULL;

	for (size_t i = 0; i < frame->usages.count; i++) {
		struct frame_usage *usage = &frame->usages.items[i];

		usage_add(&sums[process_of(frame, usage) - frame->processes.items], &usage->usage);
		if (process_of(frame, usage)->key.id == NO_TASK &&
		    !task_key_is_coalesced(process_of(frame, usage)->key) &&
		    usage->usage.counting_ns)
			command = &usage->usage;
	}
	for (size_t i = 0; command && i < frame->processes.count; i++) {
		if (!frame->processes.items[i].in_command ||
		    frame->processes.items[i].key.id == NO_TASK)
			continue;
		for (int counter = 0; counter < COUNTERS; counter++)
			if ((double)sums[i].covered_ns[counter] <
			    ENOUGH_FOR_A_COUNT * (double)sums[i].cpu_ns)
				command->counts[counter] += sums[i].counts[counter];
	}
	free(sums);
}

struct frame *total_take(struct total *total)
{
	struct frame *frame = total->frame;

	total->frame = NULL;
	total_free(total);
	if (!frame)
		return NULL;
	complete_command_row(frame);
	frame_sort_cgroups(frame);
	return frame;
}

void total_free(struct total *total)
{
	frame_free(total->frame);
	idmap_free(&total->processes);
	idmap_free(&total->threads);
	idmap_free(&total->usages);
	idmap_free(&total->cgroups);
	total->bridged_ns = 0;
	total->frame = NULL;
}
