#include "thread_counters.h"

#include "base/util.h"
#include <unistd.h>

/* Small, so that many threads fit the limit on locked memory, and a storm costs little to read. */
#define RING_BYTES (8 * KIB)

int thread_counters_open(struct thread_counters *watch, struct thread *thread,
			 const struct machine *machine, int node)
{
	int rc;

	*watch = (struct thread_counters){ .thread = thread, .node = node };
	rc = task_counters_open(&watch->meter, thread->key.id, machine, false);
	if (rc < 0)
		return rc;
	ring_open(&watch->ring, watch->meter.clock_fd, MAX(RING_BYTES, (size_t)getpagesize()));
	thread->is_watched = true;
	return 0;
}

void thread_counters_close(struct thread_counters *watch)
{
	watch->thread->is_watched = false;
	ring_close(&watch->ring);
	task_counters_close(&watch->meter);
	array_free(&watch->node_times);
}

static int add_run(struct thread_counters *watch, uint64_t until_ns)
{
	struct node_time run = { watch->node, excess(until_ns, watch->running_since_ns) };

	if (!watch->running_since_ns)
		return 0;
	array_for_each(time, &watch->node_times) {
		if (time->node == run.node) {
			time->ns += run.ns;
			return 0;
		}
	}
	return array_append(&watch->node_times, run) ? 0 : -ENOMEM;
}

int thread_counters_feed(struct thread_counters *watch, const struct record *record, int node)
{
	int rc = record->kind == RECORD_SWITCH_OUT ? add_run(watch, record->time_ns) : 0;

	watch->has_gap |= record->kind == RECORD_LOST;
	watch->node = record->cpu < 0 ? watch->node : node;
	watch->running_since_ns = record->kind == RECORD_SWITCH_IN ? record->time_ns : 0;
	return rc;
}

void thread_counters_credit(struct thread_counters *watch, struct tasks *tasks, uint64_t now_ns)
{
	struct usage usage = task_counters_take(&watch->meter);
	uint64_t seen_ns = 0;

	tasks->out_of_memory |= add_run(watch, watch->thread->last_seen_ns ?: now_ns) < 0;
	if (watch->running_since_ns)
		watch->running_since_ns = now_ns;
	array_for_each(time, &watch->node_times)
		seen_ns += time->ns;
	if (watch->node_times.count > 1 || watch->has_gap || !watch->ring.control)
		usage.flags |= USAGE_GUESSED_NODE;
	if (usage.cpu_ns && !seen_ns)
		tasks_credit(tasks, watch->thread, watch->node, &usage);
	array_for_each(time, &watch->node_times) {
		struct usage share = usage_split(&usage, time->ns, &seen_ns);

		if (share.cpu_ns)
			tasks_credit(tasks, watch->thread, time->node, &share);
	}
	watch->node_times.count = 0;
	watch->has_gap = false;
}
