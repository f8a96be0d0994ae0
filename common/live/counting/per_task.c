#include "live/counting/per_task.h"

#include "base/clock.h"
#include "base/memory.h"
#include "engine/ring_merge.h"
#include "thread_counters.h"
#include <string.h>

enum {
	THREADS_PER_RESERVATION = 16
};

struct own_thread {
	struct thread_counters watch;
	struct per_task *owner;
};

struct per_task {
	const struct machine *machine;
	struct tasks *tasks;
	const struct ids *pids;
	ARRAY(struct own_thread *) threads;
	ARRAY(struct thread *) born;
	struct ring_merge merge;
	int refusal; /* why a thread that still exists could not be watched, as -errno */
};

struct per_task *per_task_open(const struct machine *machine, struct tasks *tasks,
			       const struct ids *pids)
{
	struct per_task *watch = calloc(1, sizeof(*watch));

	if (watch)
		*watch = (struct per_task){ .machine = machine,
					    .tasks = tasks,
					    .pids = pids,
					    .merge.clock_offset_ns =
						    task_clock_offset_ns(&machine->root) };
	return watch;
}

static void detach(struct own_thread *thread)
{
	if (thread)
		thread_counters_close(&thread->watch);
	free(thread);
}

void per_task_close(struct per_task *watch)
{
	if (!watch)
		return;
	array_for_each(thread, &watch->threads)
		detach(*thread);
	array_free(&watch->threads);
	array_free(&watch->born);
	ring_merge_free(&watch->merge);
	free(watch);
}

static int open_watch(struct per_task *watch, struct own_thread *own, struct thread *thread,
		      int cpu)
{
	const struct machine *machine = watch->machine;
	/* The command's inherited group has the counters; a second would have to take turns. */
	const struct machine *counted = thread->process->in_command ? NULL : machine;

	own->owner = watch;
	watch->tasks->watched_version++;
	return thread_counters_open(&own->watch, thread, counted,
				    topology_node_of(&machine->topology, cpu));
}

static void attach(struct per_task *watch, struct thread *thread)
{
	const struct process *process = thread->process;
	size_t descriptors = 1 + COUNTERS * watch->machine->plans.count;
	struct own_thread *own;
	struct task_stat stat;
	int rc = -ENOMEM;

	if (thread->is_watched || thread->last_seen_ns ||
	    !(process->in_command || ids_contain(watch->pids, process->key.id)) ||
	    task_read_stat(watch->tasks->root, process->key.id, thread->key.id, &stat) < 0 ||
	    tasks_observe(watch->tasks, process->key.id, thread->key.id, &stat) != thread)
		return;
	/* Counting the open descriptors is slow, so room is made for several threads at a time. */
	if (watch->threads.count % THREADS_PER_RESERVATION == 0 &&
	    descriptors_reserve(watch->tasks->root, THREADS_PER_RESERVATION * descriptors) < 0) {
		watch->refusal = -EMFILE;
		return;
	}
	own = memory_noted(malloc(sizeof(*own)));
	if (own)
		rc = open_watch(watch, own, thread, stat.last_cpu);
	if (!rc && ring_merge_reserve(&watch->merge, watch->threads.count + 1) &&
	    array_append(&watch->threads, own))
		return;
	detach(own);
	if (rc != -ESRCH)
		watch->refusal = rc ?: -ENOMEM;
}

void per_task_attach_all(struct per_task *watch)
{
	/* By index: attaching reads /proc, which may add to the table. */
	for (size_t i = 0; i < watch->tasks->all.count; i++)
		for (struct thread *thread = watch->tasks->all.items[i]->threads; thread;
		     thread = thread->next)
			attach(watch, thread);
}

static void take_record(const struct record *record, void *ring_context)
{
	struct own_thread *own = ring_context;
	struct per_task *watch = own->owner;
	struct thread *thread;

	if (record->kind == RECORD_SWITCH_IN || record->kind == RECORD_SWITCH_OUT ||
	    record->kind == RECORD_LOST) {
		int node = topology_node_of(&watch->machine->topology, record->cpu);

		watch->tasks->out_of_memory |= thread_counters_feed(&own->watch, record, node) < 0;
		return;
	}
	thread = tasks_apply(watch->tasks, record);
	if (thread && record->kind == RECORD_FORK && !array_append(&watch->born, thread))
		watch->tasks->out_of_memory = true;
}

void per_task_poll(struct per_task *watch)
{
	uint64_t now_ns = monotonic_ns();
	size_t kept = 0;

	array_for_each(own, &watch->threads)
		ring_merge_add(&watch->merge, &(*own)->watch.ring, THREAD_SAMPLE_TYPE, NO_NODE,
			       *own);
	ring_merge_drain(&watch->merge, now_ns, take_record);
	array_for_each(own, &watch->threads) {
		if (!(*own)->watch.thread->last_seen_ns) {
			watch->threads.items[kept++] = *own;
			continue;
		}
		thread_counters_credit(&(*own)->watch, watch->tasks, now_ns);
		watch->tasks->watched_version++;
		detach(*own);
	}
	watch->threads.count = kept;
	array_for_each(thread, &watch->born)
		attach(watch, *thread);
	watch->born.count = 0;
}

int per_task_end_interval(struct per_task *watch, struct frame *frame)
{
	const char *why = watch->refusal == -EACCES ? "they are not yours to trace"
						    : strerror(-watch->refusal);

	per_task_poll(watch);
	array_for_each(own, &watch->threads)
		thread_counters_credit(&(*own)->watch, watch->tasks, monotonic_ns());
	array_for_each(plan, &watch->machine->plans)
		frame->task_counters |= plan->counters;
	if (frame->task_counters && (notes_add(&frame->notes, NOTE_USER_MODE_ONLY), 0) < 0)
		return -ENOMEM;
	return watch->refusal
		       ? (notes_add(&frame->notes, NOTE_THREADS_NOT_COUNTED, .reason = why), 0)
		       : 0;
}
