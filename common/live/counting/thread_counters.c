#include "thread_counters.h"

#include "base/util.h"
#include <unistd.h>

/* Small, so that many threads fit the limit on locked memory, and a storm costs little to read. */
#define RING_BYTES (8 * KIB)

int thread_counters_open(struct thread_counters *counters, struct thread *thread,
			 const struct machine *machine, int node)
{
	int rc;

	*counters = (struct thread_counters){ .thread = thread, .node = node };
	rc = task_counters_open(&counters->task, thread->key.id, machine, false);
	if (rc < 0)
		return rc;
	ring_open(&counters->ring, counters->task.clock_fd, MAX(RING_BYTES, (size_t)getpagesize()));
	thread->has_events = true;
	return 0;
}

void thread_counters_close(struct thread_counters *counters)
{
	counters->thread->has_events = false;
	ring_close(&counters->ring);
	task_counters_close(&counters->task);
	array_free(&counters->node_times);
}

static void add_run(struct thread_counters *counters, uint64_t until_ns)
{
	struct node_time run = { counters->node, excess(until_ns, counters->running_since_ns) };

	if (!counters->running_since_ns)
		return;
	array_for_each(time, &counters->node_times) {
		if (time->node == run.node) {
			time->ns += run.ns;
			return;
		}
	}
	array_append(&counters->node_times, run);
}

void thread_counters_feed(struct thread_counters *counters, const struct record *record, int node)
{
	if (record->kind == RECORD_SWITCH_OUT)
		add_run(counters, record->time_ns);
	counters->has_gap |= record->kind == RECORD_LOST;
	counters->node = record->cpu < 0 ? counters->node : node;
	counters->running_since_ns = record->kind == RECORD_SWITCH_IN ? record->time_ns : 0;
}

void thread_counters_credit(struct thread_counters *counters, struct tasks *tasks, uint64_t now_ns)
{
	struct usage usage = task_counters_take(&counters->task);
	uint64_t seen_ns = 0;

	add_run(counters, counters->thread->last_seen_ns ?: now_ns);
	if (counters->running_since_ns)
		counters->running_since_ns = now_ns;
	array_for_each(time, &counters->node_times)
		seen_ns += time->ns;
	if (counters->node_times.count > 1 || counters->has_gap || !counters->ring.control)
		usage.flags |= USAGE_GUESSED_NODE;
	if (usage.cpu_ns && !seen_ns)
		tasks_credit(tasks, counters->thread, counters->node, &usage);
	array_for_each(time, &counters->node_times) {
		struct usage share = usage_split(&usage, time->ns, &seen_ns);

		if (share.cpu_ns)
			tasks_credit(tasks, counters->thread, time->node, &share);
	}
	counters->node_times.count = 0;
	counters->has_gap = false;
}
