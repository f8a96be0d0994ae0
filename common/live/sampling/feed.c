#include "feed.h"

static bool is_chosen(const struct sample_feed *feed, pid_t pid)
{
	const struct process *process = idmap_get(&feed->intake.tasks->processes, (uint64_t)pid);

	return process && (process->in_command || process->is_descendant || pid == feed->focus ||
			   ids_contain(feed->live->pids, pid));
}

/* Stacks and objects are costly, so where some processes are chosen, only those have them. */
static bool is_followed(const struct sample_feed *feed, pid_t pid)
{
	if (feed->focus)
		return pid == feed->focus;
	return feed->live->pids->count || feed->live->command_pid ? is_chosen(feed, pid) : pid > 0;
}

/* A sample whose task is not certain belongs to PID 0. */
static struct sample sample_from(struct sample_feed *feed, const struct record *record,
				 uint64_t period)
{
	pid_t pid = tasks_pid_of(feed->intake.tasks, record);
	struct thread *thread = NULL;
	struct sample sample = { 0 };

	/* The time of the drain, because a trace's records are by another clock. */
	if (pid > 0 && record->tid > 0)
		thread = tasks_running(feed->intake.tasks, pid, record->tid, feed->drained_ns);
	/* So that it is not coalesced away from its samples, as long as a profile has room. */
	if (thread && !thread->process->was_sampled && feed->processes < PROFILE_LIMIT) {
		thread->process->was_sampled = true;
		feed->processes++;
	}
	intake_set_owner(&feed->intake, &sample, record, thread);
	intake_sample(&sample, record, period);
	if (feed->wants_stacks && is_followed(feed, sample.process.id)) {
		sample.is_followed = true;
		if (host_arch() &&
		    user_stack_of(&feed->stack, &record->sample, &host_arch()->stack_registers))
			sample.stack = &feed->stack;
	}
	return sample;
}

static void take_access(void *context, const struct record *record,
			const struct memory_access *access, uint64_t period,
			enum sampler_purpose purpose)
{
	struct sample_feed *feed = context;
	struct sample sample;

	/* Not all hardware has a threshold of its own. */
	if (!access->is_store && access->latency < feed->live->min_latency)
		return;
	sample = sample_from(feed, record, period);
	sample.is_for_lines = purpose == PURPOSE_LINES;
	sample.event = sampled_event_of(access);
	sample.access = *access;

	batch_add_sample(&feed->batch, record->time_ns, &sample);
}

static void take_overflow(void *context, const struct record *record, uint64_t period)
{
	struct sample_feed *feed = context;
	struct sample sample = sample_from(feed, record, period);

	sample.event = __builtin_ctz(feed->counter);
	batch_add_sample(&feed->batch, record->time_ns, &sample);
}

static bool take_tick(void *context, const struct record *record, uint64_t period)
{
	struct sample_feed *feed = context;
	struct sample sample = sample_from(feed, record, period);

	/* One may have been on its way when the timer was stopped. */
	if (period == PERIOD_NEVER)
		return false;
	sample.event = SAMPLED_HIDDEN;

	if (record->sample.user_registers.abi == PERF_SAMPLE_REGS_ABI_64 && !sample.is_guest)
		sample.registers = record->sample.user_registers.values;
	batch_add_sample(&feed->batch, record->time_ns, &sample);
	return is_chosen(feed, sample.process.id);
}

static void take_other(void *context, const struct record *record)
{
	struct sample_feed *feed = context;
	struct maps_change change;

	feed->had_collisions |=
		record->kind == RECORD_AUX && record->aux.flags & PERF_AUX_FLAG_COLLISION;
	feed->batch.has_gap |= record->kind == RECORD_LOST;
	if (intake_side_band(&feed->intake, record, &change))
		batch_add_change(&feed->batch, record->time_ns, &change);
}

struct stream_sink sample_feed_sink(struct sample_feed *feed)
{
	const struct sysroot *root = feed->intake.tasks->root;

	return (struct stream_sink){ take_access,
				     take_overflow,
				     take_tick,
				     take_other,
				     feed,
				     !task_ids_hide_others(root),
				     task_clock_offset_ns(root) };
}

static void take_fault(void *context, const struct record *record,
		       const struct memory_access *access, uint64_t period,
		       enum sampler_purpose purpose)
{
	struct sample_feed *feed = context;
	struct sample sample;

	(void)purpose;
	if (!is_followed(feed, record->pid))
		return;
	sample = sample_from(feed, record, period);
	sample.event = SAMPLED_NO_DATA;
	sample.is_touch = true;
	sample.access = *access;
	batch_add_sample(&feed->batch, record->time_ns, &sample);
}

/* A lost fault is one more that was not sampled. */
static void ignore_record(void *context, const struct record *record)
{
	(void)context;
	(void)record;
}

struct stream_sink sample_feed_fault_sink(struct sample_feed *feed)
{
	struct stream_sink sink = sample_feed_sink(feed);

	sink.access = take_fault;
	sink.other = ignore_record;
	return sink;
}

void sample_feed_end_interval(struct sample_feed *feed, struct frame *frame)
{
	intake_end_interval(&feed->intake, frame);
	if (feed->had_collisions)
		notes_add(&frame->notes, NOTE_SPE_COLLISIONS);
	feed->processes = 0;
	feed->had_collisions = false;
}
