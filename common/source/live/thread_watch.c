#include "thread_watch.h"

#include "base/util.h"
#include <unistd.h>

/* Small, so that many threads fit the limit on locked memory, and a storm costs little to read. */
#define RING_BYTES (8 * KIB)

int task_meter_open(struct task_meter *meter, pid_t tid, const struct counter_plan *plan,
		    bool with_descendants)
{
	struct counter_target target = { .tid = tid,
					 .cpu = -1,
					 .with_descendants = with_descendants };
	struct perf_event_attr attr =
		counter_target_attr(&target, SOFTWARE_EVENT(PERF_COUNT_SW_TASK_CLOCK));

	/* SWITCH records, because the context-switches event counts only in kernel mode. */
	if (!with_descendants) {
		attr.context_switch = attr.task = attr.comm = attr.comm_exec = 1;
		attr.sample_type = THREAD_SAMPLE_TYPE;
	}
	*meter = (struct task_meter){ .clock_fd = event_open(&attr, tid, -1, NO_EVENT) };
	if (meter->clock_fd < 0)
		return meter->clock_fd;
	return counter_set_open(&meter->counters, plan, &target)
		       ?: counter_set_enable(&meter->counters);
}

void task_meter_close(struct task_meter *meter)
{
	counter_set_close(&meter->counters);
	event_close(&meter->clock_fd);
}

struct usage task_meter_take(struct task_meter *meter)
{
	struct counter_reading reading = meter->at;
	struct usage usage = { 0 };
	struct group_values clock;

	if (event_read_group(meter->clock_fd, &clock) < 0 || !clock.count)
		return usage;
	usage.cpu_ns = excess(clock.values[0], meter->clock_ns);
	meter->clock_ns += usage.cpu_ns;
	if (!meter->counters.plan->counters || counter_set_read(&meter->counters, &reading) < 0)
		return usage;
	usage.counting_ns = usage.cpu_ns;
	for (int counter = 0; counter < COUNTERS; counter++) {
		struct counter_value span =
			counter_between(meter->at.of[counter], reading.of[counter]);

		if (!(meter->counters.plan->counters & COUNTER_BIT(counter)))
			continue;
		if (counter_scale(span, &usage.counts[counter]))
			usage.covered_ns[counter] = usage.cpu_ns;
		else
			usage.counts[counter] = 0;
		if (counter_fell_behind(span)) {
			usage.flags |= USAGE_SAMPLED_COUNTS;
			usage.counting_ns = MIN(usage.counting_ns, span.running_ns);
		}
	}
	meter->at = reading;
	return usage;
}

int thread_watch_open(struct thread_watch *watch, struct thread *thread,
		      const struct counter_plan *plan, int node)
{
	int rc;

	*watch = (struct thread_watch){ .thread = thread, .node = node };
	rc = task_meter_open(&watch->meter, thread->key.id, plan, false);
	if (rc < 0)
		return rc;
	ring_open(&watch->ring, watch->meter.clock_fd, MAX(RING_BYTES, (size_t)getpagesize()));
	thread->is_watched = true;
	return 0;
}

void thread_watch_close(struct thread_watch *watch)
{
	watch->thread->is_watched = false;
	ring_close(&watch->ring);
	task_meter_close(&watch->meter);
	array_free(&watch->node_times);
}

static int add_run(struct thread_watch *watch, uint64_t until_ns)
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

int thread_watch_feed(struct thread_watch *watch, const struct record *record, int node)
{
	int rc = record->kind == RECORD_SWITCH_OUT ? add_run(watch, record->time_ns) : 0;

	watch->has_gap |= record->kind == RECORD_LOST;
	watch->node = record->cpu < 0 ? watch->node : node;
	watch->running_since_ns = record->kind == RECORD_SWITCH_IN ? record->time_ns : 0;
	return rc;
}

void thread_watch_credit(struct thread_watch *watch, struct tasks *tasks, uint64_t now_ns)
{
	struct usage usage = task_meter_take(&watch->meter);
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
