#include "live/counting/migrations.h"

#include "base/clock.h"
#include "frame/cgroup_name.h"
#include "frame/request.h"
#include <unistd.h>

/* A thread's file takes some 20 microseconds, so this is about 1% of the time. */
#define READS_PER_S 500
#define MIN_READS 2500
/* Of the interval: unless all are requested, only a process that is so busy is read. */
#define BUSY_DIVISOR 20
/* What no thread accounts for may be this part of a process's pages, which then are still known. */
#define TOLERANCE_DIVISOR 20
#define MAX_SLEEP_NS (60 * NS_PER_S)

struct thread_count {
	struct task_key key; /* no start time for a thread that has not run yet */
	uint64_t pages;
};

struct cgroup_counts {
	int64_t events[CGROUP_EVENTS];
	uint64_t read_ns, active_ns;
};

struct interval_reading {
	struct migrations *migrations;
	struct frame *frame;
	uint64_t machine_pages;
	size_t reads_left;
};

static void remember(struct migrations *migrations, struct task_key key, int64_t pages)
{
	struct thread_count *count = idmap_get(&migrations->threads, (uint64_t)key.id);

	if (pages < 0) {
		free(idmap_remove(&migrations->threads, (uint64_t)key.id));
		return;
	}
	count = count ?: idmap_put_new(&migrations->threads, (uint64_t)key.id, sizeof(*count));
	*count = (struct thread_count){ key, (uint64_t)pages };
}

static void read_all_threads(struct migrations *migrations)
{
	const struct tasks *tasks = migrations->tasks;
	size_t reads = 0;

	array_for_each(process, &tasks->all)
		for (const struct thread *thread = (*process)->threads;
		     thread && !(*process)->is_kernel && reads < MIN_READS;
		     thread = thread->next, reads++)
			if (thread->key.id > 0)
				remember(migrations, thread->key,
					 balancing_read_thread(tasks->root, (*process)->key.id,
							       thread->key.id)
						 .pages_migrated);
}

/* The row has no path if the cgroup has been read at @now_ns already, or is not to be read. */
static struct frame_cgroup read_cgroup(struct migrations *migrations, const char *cgroups,
				       uint64_t now_ns, bool is_active)
{
	struct cgroup_name name = cgroup_name_of(cgroups);
	uint64_t id = hash_text(0, name.path);
	struct cgroup_counts *last = idmap_get(&migrations->cgroups, id),
			     now = { .read_ns = now_ns };
	struct frame_cgroup row = { 0 };

	if (!*name.path ||
	    (last ? last->read_ns == now_ns : migrations->cgroups.count == MAX_CGROUPS))
		return row;
	if (!is_active && (!last || now_ns > last->active_ns + MAX_SLEEP_NS))
		return row;
	now.active_ns = is_active ? now_ns : last->active_ns;
	row.path = estrdup(name.path);
	balancing_read_cgroup(now.events, migrations->tasks->root, name.path);
	for (int event = 0; event < CGROUP_EVENTS; event++) {
		if (last && last->events[event] >= 0 && now.events[event] >= last->events[event])
			row.events[event] = (uint64_t)(now.events[event] - last->events[event]);
		else
			row.unknown_events |= 1U << event;
	}
	last = last ?: idmap_put_new(&migrations->cgroups, id, sizeof(*last));
	*last = now;
	return row;
}

void migrations_request(struct migrations *migrations, unsigned int needs)
{
	unsigned int added = needs & ~migrations->needs;
	uint64_t now_ns = monotonic_ns();

	migrations->needs = needs;
	if (!(added & (NEED_BALANCING | NEED_CGROUP_BALANCING)) ||
	    balancing_read_mode(migrations->tasks->root) <= 0)
		return;
	if (added & NEED_BALANCING)
		read_all_threads(migrations);
	if (added & NEED_CGROUP_BALANCING)
		array_for_each(process, &migrations->tasks->all)
			free(read_cgroup(migrations, (*process)->cgroups, now_ns, true).path);
}

/* The pages since the thread was last read, or -1. It has none while it does not run. */
static int64_t rise_of(const struct interval_reading *reading, struct task_key key, int64_t pages)
{
	const struct thread_count *last =
		idmap_get(&reading->migrations->threads, (uint64_t)key.id);
	const struct frame *frame = reading->frame;
	uint64_t began_ns =
		frame->end_ns - frame->interval_ns + reading->migrations->tasks->boot_offset_ns;

	if (pages <= 0)
		return pages;
	if (last && (!last->key.start_ns || task_key_equal(last->key, key)))
		return MAX(pages - (int64_t)last->pages, -1);
	/* Before Linux 5.19, a new thread starts with its parent's count. */
	return key.start_ns >= began_ns && (uint64_t)pages <= reading->machine_pages ? pages : -1;
}

static void read_thread(struct interval_reading *reading, const struct frame_thread *thread,
			bool is_wanted, bool is_busiest)
{
	struct frame_process *process = &reading->frame->processes.items[thread->process];
	struct thread_balancing now = { -1, -1 };
	int64_t rise;

	if (is_wanted && reading->reads_left && !thread->has_exited) {
		reading->reads_left--;
		now = balancing_read_thread(reading->migrations->tasks->root, process->key.id,
					    thread->key.id);
	}
	rise = reading->machine_pages ? rise_of(reading, thread->key, now.pages_migrated) : 0;
	if (now.pages_migrated >= 0 || reading->machine_pages)
		remember(reading->migrations, thread->key, now.pages_migrated);
	process->pages_migrated += (uint64_t)MAX(rise, 0);
	process->has_migration_gap |= rise < 0;
	if (is_busiest)
		process->preferred_node = (uint16_t)CLAMP(now.preferred_node + 1, 0, MAX_NODES);
}

/* A thread that exits takes its count along. What the others leave unexplained bounds that. */
static void close_gaps(const struct interval_reading *reading)
{
	uint64_t unexplained = reading->machine_pages;

	array_for_each(process, &reading->frame->processes)
		unexplained = excess(unexplained, process->pages_migrated);
	array_for_each(process, &reading->frame->processes)
		process->has_migration_gap &=
			unexplained > process->pages_migrated / TOLERANCE_DIVISOR;
}

static void read_threads(struct interval_reading *reading, bool wants_all)
{
	const struct frame *frame = reading->frame;
	uint64_t *thread_ns = ecalloc(frame->threads.count, sizeof(*thread_ns));
	struct {
		uint64_t sum_ns, max_ns;
	} *processes = ecalloc(frame->processes.count, sizeof(*processes));

	array_for_each(usage, &frame->usages) {
		uint32_t process = frame->threads.items[usage->thread].process;

		thread_ns[usage->thread] += MAX(usage->usage.cpu_ns, 1);
		processes[process].sum_ns += usage->usage.cpu_ns;
		processes[process].max_ns =
			MAX(processes[process].max_ns, thread_ns[usage->thread]);
	}
	array_for_each(usage, &frame->usages) {
		const struct frame_thread *thread = &frame->threads.items[usage->thread];
		typeof(processes) process = &processes[thread->process];

		if (thread_ns[usage->thread] && !frame->processes.items[thread->process].is_kernel)
			read_thread(reading, thread,
				    wants_all ||
					    process->sum_ns > frame->interval_ns / BUSY_DIVISOR,
				    thread_ns[usage->thread] == process->max_ns);
		thread_ns[usage->thread] = 0;
	}
	free(processes);
	free(thread_ns);
	close_gaps(reading);
}

static bool release_exited(void *value, void *tasks)
{
	struct thread_count *count = value;

	if (idmap_get(&((const struct tasks *)tasks)->threads, (uint64_t)count->key.id))
		return false;
	free(count);
	return true;
}

static bool release_unread(void *value, void *now_ns)
{
	struct cgroup_counts *counts = value;

	if (counts->read_ns == *(uint64_t *)now_ns)
		return false;
	free(counts);
	return true;
}

/* Those that sleep are read for a minute longer, so that their next interval is known too. */
static void read_cgroups(struct migrations *migrations, struct frame *frame)
{
	struct idmap seen = { 0 };

	for (int has_run = true; has_run >= 0; has_run--) {
		array_for_each(process, &frame->processes) {
			uint64_t id = process->has_migrations == has_run
					      ? hash_text(0, process->cgroups ?: "")
					      : 0;
			struct frame_cgroup row;

			if (!id || idmap_get(&seen, id))
				continue;
			idmap_put_index(&seen, id, 0);
			row = read_cgroup(migrations, process->cgroups, frame->end_ns, has_run);
			if (row.path)
				array_append(&frame->cgroups, row);
		}
	}
	idmap_free(&seen);
	frame_sort_cgroups(frame);
}

void migrations_end_interval(struct migrations *migrations, struct frame *frame, unsigned int needs)
{
	const struct frame_node *any = frame->nodes.items;
	int mode = balancing_read_mode(migrations->tasks->root);
	struct interval_reading reading = { migrations, frame, any->page_events[PAGES_MIGRATED],
					    MAX(MIN_READS,
						frame->interval_ns * READS_PER_S / NS_PER_S) };

	frame->page_bytes = (uint32_t)getpagesize();
	frame->knows_balancing_mode = mode >= 0;
	frame->balancing_mode = (unsigned int)MAX(mode, 0);
	if (!(any->known_page_events >> PAGES_MIGRATED & 1))
		return;
	array_for_each(usage, &frame->usages)
		frame->processes.items[frame->threads.items[usage->thread].process].has_migrations =
			true;
	if (reading.machine_pages || (mode > 0 && needs & NEED_BALANCING))
		read_threads(&reading, needs & NEED_BALANCING);
	if (mode > 0 && needs & NEED_CGROUP_BALANCING)
		read_cgroups(migrations, frame);
	idmap_sweep(&migrations->threads, release_exited, (void *)migrations->tasks);
	idmap_sweep(&migrations->cgroups, release_unread, &frame->end_ns);
}

void migrations_free(struct migrations *migrations)
{
	idmap_free_all(&migrations->threads);
	idmap_free_all(&migrations->cgroups);
}
