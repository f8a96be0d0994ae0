/* The back end of counting for a user who may count only their own tasks: -p, or a command. */
#include "back_ends.h"

#include "base/clock.h"
#include "engine/ring_merge.h"
#include "thread_counters.h"
#include <string.h>

enum {
	THREADS_PER_RESERVATION = 16
};

struct own_thread {
	struct thread_counters counters;
	struct per_task *owner;
};

struct per_task {
	struct proc_counting proc;
	const struct machine *machine;
	struct tasks *tasks;
	const struct ids *pids;
	ARRAY(struct own_thread *) threads;
	ARRAY(struct thread *) born;
	struct ring_merge merge;
	int refusal; /* why a thread that still exists has no events, as -errno */
};

static struct per_task *per_task_of(struct counting *counting)
{
	return (struct per_task *)counting;
}

static void detach(struct own_thread *thread)
{
	thread_counters_close(&thread->counters);
	free(thread);
}

static void release(struct counting *counting)
{
	struct per_task *per_task = per_task_of(counting);

	array_for_each(thread, &per_task->threads)
		detach(*thread);
	array_free(&per_task->threads);
	array_free(&per_task->born);
	ring_merge_free(&per_task->merge);
	proc_counting_release(counting);
}

static int open_counters(struct per_task *per_task, struct own_thread *own, struct thread *thread,
			 int cpu)
{
	const struct machine *machine = per_task->machine;
	/* The command's inherited group has the counters; a second would have to take turns. */
	const struct machine *counted = thread->process->in_command ? NULL : machine;

	own->owner = per_task;
	per_task->tasks->events_version++;
	return thread_counters_open(&own->counters, thread, counted,
				    topology_node_of(&machine->topology, cpu));
}

static void attach(struct per_task *per_task, struct thread *thread)
{
	const struct process *process = thread->process;
	size_t descriptors = 1 + COUNTER_EVENTS * per_task->machine->plans.count;
	struct own_thread *own;
	struct task_stat stat;
	int rc;

	if (thread->has_events || thread->last_seen_ns ||
	    !(process->in_command || process->is_descendant ||
	      ids_contain(per_task->pids, process->key.id)) ||
	    task_read_stat(per_task->tasks->root, process->key.id, thread->key.id, &stat) < 0 ||
	    tasks_observe(per_task->tasks, process->key.id, thread->key.id, &stat) != thread)
		return;
	/* Counting the open descriptors is slow, so room is made for several threads at a time. */
	if (per_task->threads.count % THREADS_PER_RESERVATION == 0 &&
	    descriptors_reserve(per_task->tasks->root, THREADS_PER_RESERVATION * descriptors) < 0) {
		per_task->refusal = -EMFILE;
		return;
	}
	own = emalloc(sizeof(*own));
	rc = open_counters(per_task, own, thread, stat.last_cpu);
	if (rc < 0) {
		detach(own);
		if (rc != -ESRCH)
			per_task->refusal = rc;
		return;
	}
	array_append(&per_task->threads, own);
}

/* To the wanted threads that the task table has. */
static void attach_all(struct per_task *per_task)
{
	/* By index: attaching reads /proc, which may add to the table. */
	for (size_t i = 0; i < per_task->tasks->all.count; i++)
		for (struct thread *thread = per_task->tasks->all.items[i]->threads; thread;
		     thread = thread->next)
			attach(per_task, thread);
}

static void take_record(const struct record *record, void *ring_context)
{
	struct own_thread *own = ring_context;
	struct per_task *per_task = own->owner;
	struct thread *thread;

	if (record->kind == RECORD_SWITCH_IN || record->kind == RECORD_SWITCH_OUT ||
	    record->kind == RECORD_LOST) {
		int node = topology_node_of(&per_task->machine->topology, record->cpu);

		thread_counters_feed(&own->counters, record, node);
		return;
	}
	thread = tasks_apply(per_task->tasks, record);
	if (thread && record->kind == RECORD_FORK)
		array_append(&per_task->born, thread);
}

/* Drains the rings, and follows the threads that they tell of. */
static void drain(struct per_task *per_task)
{
	uint64_t now_ns = monotonic_ns();
	size_t kept = 0;

	array_for_each(own, &per_task->threads)
		ring_merge_add(&per_task->merge, &(*own)->counters.ring, THREAD_SAMPLE_TYPE,
			       NO_NODE, *own);
	ring_merge_drain(&per_task->merge, now_ns, take_record);
	array_for_each(own, &per_task->threads) {
		if (!(*own)->counters.thread->last_seen_ns) {
			per_task->threads.items[kept++] = *own;
			continue;
		}
		thread_counters_credit(&(*own)->counters, per_task->tasks, now_ns);
		per_task->tasks->events_version++;
		detach(*own);
	}
	per_task->threads.count = kept;
	array_for_each(thread, &per_task->born)
		attach(per_task, *thread);
	per_task->born.count = 0;
}

static void start(struct counting *counting)
{
	proc_counting_start(counting);
	attach_all(per_task_of(counting));
}

static struct counting_poll poll_rings(struct counting *counting, uint64_t now_ns)
{
	drain(per_task_of(counting));
	return (struct counting_poll){ .deadline_ns = now_ns + EAGER_POLL_NS };
}

static int take_readings(struct counting *counting, struct frame *frame)
{
	struct per_task *per_task = per_task_of(counting);

	counting_read_cpu_times(counting, frame);
	drain(per_task);
	array_for_each(own, &per_task->threads)
		thread_counters_credit(&(*own)->counters, per_task->tasks, monotonic_ns());
	array_for_each(plan, &per_task->machine->plans)
		frame->task_counters |= plan->counters;
	if (frame->task_counters)
		notes_add(&frame->notes, NOTE_USER_MODE_ONLY);
	if (per_task->refusal) {
		const char *why = per_task->refusal == -EACCES ? "they are not yours to trace"
							       : strerror(-per_task->refusal);

		notes_add(&frame->notes, NOTE_THREADS_NOT_COUNTED, .reason = why);
	}
	return counting_credit_from_proc(counting, frame);
}

static int settle(struct counting *counting, struct frame *frame)
{
	int rc = proc_counting_settle(counting, frame);

	attach_all(per_task_of(counting));
	return rc;
}

static const struct counting_ops per_task_ops = {
	.access = ACCESS_OWN_TASKS,
	.start = start,
	.release = release,

	.poll = poll_rings,

	.take_readings = take_readings,
	.settle = settle,
};

struct counting *per_task_open(const struct counting_options *options)
{
	struct per_task *per_task = emalloc(sizeof(*per_task));

	*per_task = (struct per_task){
		.proc.base = { &per_task_ops, *options, .reads_proc = true },
		.machine = options->machine,
		.tasks = options->tasks,
		.pids = options->live->pids,
		.merge.clock_offset_ns = task_clock_offset_ns(&options->machine->root),
	};
	return &per_task->proc.base;
}
