#include "attribution.h"

#include "base/clock.h"
#include "base/util.h"
#include <string.h>

/* A timer sample may be this late, beyond twice its period, and still stand for the time before. */
#define TIMER_SLACK_NS (50 * NS_PER_MS)

void attribution_init(struct attribution *attribution, struct tasks *tasks, unsigned int counters,
		      uint64_t now_ns)
{
	*attribution = (struct attribution){
		.tasks = tasks, .counters = counters, .opened_ns = now_ns, .time_ns = now_ns
	};
}

void attribution_free(struct attribution *attribution)
{
	idmap_free_all(&attribution->accumulators);
	idmap_free(&attribution->recent);
}

static struct accumulator *accumulator_of(struct attribution *attribution, struct thread *thread)
{
	struct accumulator *accumulator;

	if (!thread)
		return &attribution->nobody;
	accumulator = idmap_get(&attribution->accumulators, (uintptr_t)thread);
	if (accumulator)
		return accumulator;
	accumulator =
		idmap_put_new(&attribution->accumulators, (uintptr_t)thread, sizeof(*accumulator));
	accumulator->thread = thread;
	return accumulator;
}

/* The kernel has taken the ids of a thread that is on its way out, the PID too if it was last. */
static struct thread *released_thread(struct attribution *attribution, pid_t pid, uint64_t time_ns)
{
	struct tasks *tasks = attribution->tasks;

	if (attribution->exits == 1 && attribution->exited_tid > 0 &&
	    (pid == ID_RELEASED || pid == attribution->exited_pid)) {
		struct thread *thread =
			idmap_get(&tasks->threads, (uint64_t)attribution->exited_tid);

		if (thread && thread->last_seen_ns &&
		    thread->process->key.id == attribution->exited_pid) {
			tasks_retire(thread, time_ns);
			return thread;
		}
	}
	return pid > 0 ? tasks_others_of(tasks, idmap_get(&tasks->processes, (uint64_t)pid)) : NULL;
}

static struct accumulator *note_node(const struct attribution *attribution,
				     struct accumulator *accumulator)
{
	struct thread *thread = accumulator->thread;

	if (thread && (!thread->has_last_node || thread->last_node != attribution->node)) {
		accumulator->usage.moves += thread->has_last_node;
		thread->last_node = attribution->node;
		thread->has_last_node = true;
	}
	return accumulator;
}

/* A shortcut past the table of all tasks, which misses the cache. Only an exit frees an id. */
static struct accumulator *accumulator_of_ids(struct attribution *attribution, pid_t pid, pid_t tid,
					      uint64_t time_ns)
{
	uint64_t ids = (uint64_t)pid << 32 | (uint32_t)tid;
	struct accumulator *accumulator = idmap_get(&attribution->recent, ids);

	if (accumulator && !accumulator->thread->last_seen_ns)
		return accumulator;
	accumulator =
		accumulator_of(attribution, tasks_running(attribution->tasks, pid, tid, time_ns));
	if (accumulator->thread)
		idmap_put(&attribution->recent, ids, accumulator);
	return accumulator;
}

static struct accumulator *accumulator_for(struct attribution *attribution, pid_t pid, pid_t tid,
					   uint64_t time_ns)
{
	if (tid == ID_IDLE)
		return &attribution->idle;
	if (tid < 0 || pid < 1)
		return accumulator_of(attribution, released_thread(attribution, pid, time_ns));
	return note_node(attribution, accumulator_of_ids(attribution, pid, tid, time_ns));
}

static uint64_t advance(struct attribution *attribution, uint64_t time_ns)
{
	uint64_t slice_ns = excess(time_ns, attribution->time_ns);

	attribution->time_ns += slice_ns;
	return slice_ns;
}

/* The group runs as a whole, so any of its counters tells how long it ran. */
static struct counter_value group_span(const struct attribution *attribution,
				       const struct counter_reading *reading)
{
	int counter = __builtin_ctz(attribution->counters);

	return counter_between(attribution->at.of[counter], reading->of[counter]);
}

static void take_counts(struct attribution *attribution, struct usage *usage,
			const struct counter_reading *reading)
{
	/* A record from before the last reading has nothing to add. */
	if (!group_span(attribution, reading).enabled_ns)
		return;
	for (int counter = 0; counter < COUNTERS; counter++)
		usage->counts[counter] +=
			counter_between(attribution->at.of[counter], reading->of[counter]).count;
	attribution->at = *reading;
}

static void cover(struct usage *usage, unsigned int counters, uint64_t cpu_ns)
{
	for (int counter = 0; counter < COUNTERS; counter++)
		if (counters & COUNTER_BIT(counter))
			usage->covered_ns[counter] += cpu_ns;
}

static bool end_slice(struct attribution *attribution, struct accumulator *owner, uint64_t time_ns,
		      const struct counter_reading *reading)
{
	struct counter_value span =
		reading ? group_span(attribution, reading) : (struct counter_value){ 0 };
	uint64_t slice_ns = advance(attribution, time_ns);
	bool kept_up = !counter_fell_behind(span);

	if (!kept_up) {
		attribution->stalled_ns += span.enabled_ns - span.running_ns;
		for (int counter = 0; counter < COUNTERS; counter++)
			attribution->uncovered_ns[counter] += span.enabled_ns - span.running_ns;
	}
	if (!owner || !kept_up || attribution->is_broken) {
		attribution->gap_ns += slice_ns;
		owner = &attribution->nobody;
		slice_ns = 0;
	}
	owner->usage.cpu_ns += slice_ns;
	owner->usage.flags |= attribution->is_mixed ? USAGE_SAMPLED_TIME : 0;
	if (reading) {
		take_counts(attribution, &owner->usage, reading);
		cover(&owner->usage, attribution->counters, slice_ns);
		owner->usage.counting_ns += slice_ns;
	} else {
		owner->unsettled_ns += slice_ns;
	}
	attribution->is_broken = attribution->is_mixed = false;
	return kept_up;
}

bool attribution_switch(struct attribution *attribution, const struct record *record,
			const struct counter_reading *reading)
{
	struct accumulator *outgoing =
		accumulator_for(attribution, record->pid, record->tid, record->time_ns);

	attribution->has_owner = false;
	attribution->exits = 0;
	return end_slice(attribution, outgoing, record->time_ns, reading);
}

void attribution_glimpse(struct attribution *attribution, const struct record *record)
{
	attribution->has_owner = true;
	attribution->owner_pid = record->pid;
	attribution->owner_tid = record->tid;
}

bool attribution_end_slice(struct attribution *attribution, uint64_t now_ns,
			   const struct counter_reading *reading)
{
	struct accumulator *owner = NULL;
	bool kept_up;

	/* A switch since then has ended the slice already. */
	if (now_ns <= attribution->time_ns)
		return true;
	if (attribution->has_owner)
		owner = accumulator_for(attribution, attribution->owner_pid, attribution->owner_tid,
					now_ns);
	kept_up = end_slice(attribution, owner, now_ns, reading);
	attribution->has_owner &= kept_up;
	return kept_up;
}

void attribution_tick(struct attribution *attribution, const struct record *record,
		      uint64_t period_ns)
{
	bool is_late =
		excess(record->time_ns, attribution->time_ns) > 2 * period_ns + TIMER_SLACK_NS;

	/* Between samples any number of threads may have exited here. */
	attribution->exits = 0;
	attribution->has_owner = false;
	attribution->is_mixed = true;
	attribution->is_broken |= is_late;
	end_slice(attribution,
		  accumulator_for(attribution, record->pid, record->tid, record->time_ns),
		  record->time_ns, NULL);
	attribution->is_mixed = true;
}

void attribution_resume_switches(struct attribution *attribution)
{
	attribution->has_owner = false;
	attribution->exits = 0;
}

void attribution_overflow(struct attribution *attribution, const struct record *record,
			  enum counter counter, uint64_t period)
{
	if (attribution->is_mixed)
		attribution->exits = 0;
	accumulator_for(attribution, record->pid, record->tid, record->time_ns)->weights[counter] +=
		period;
}

void attribution_exit(struct attribution *attribution, const struct record *record)
{
	attribution->exits++;
	attribution->exited_pid = record->pid;
	attribution->exited_tid = record->tid;
}

void attribution_lose(struct attribution *attribution)
{
	attribution->is_broken = true;
	attribution->has_owner = false;
	attribution->exits = 0;
}

/* The threads' accumulators, then the idle task's and nobody's. *@cursor starts at 0. */
static struct accumulator *next_accumulator(struct attribution *attribution, size_t *cursor)
{
	struct accumulator *accumulator = idmap_next(&attribution->accumulators, cursor);
	size_t extra;

	if (accumulator)
		return accumulator;
	extra = (*cursor)++ - attribution->accumulators.capacity;
	if (extra == 0)
		return &attribution->idle;
	return extra == 1 ? &attribution->nobody : NULL;
}

/*
 * The part of @span that *@count stands for. A competitor's turns on the PMU can fall into step
 * with the scheduler's, so that scaling up would favour one thread: such counts stay as they are.
 */
static uint64_t covered_part(const struct attribution *attribution, struct counter_value span,
			     uint64_t *count)
{
	*count = span.count;
	if (!counter_fell_behind(span) ||
	    (attribution->counters_alternate && counter_scale(span, count)))
		return span.enabled_ns;
	return span.running_ns;
}

static void settle_counter(struct attribution *attribution, enum counter counter,
			   struct counter_value span)
{
	uint64_t count, covered_ns = covered_part(attribution, span, &count);
	uint64_t weight_sum = 0, weight_so_far = 0, given = 0;
	struct accumulator *accumulator;

	attribution->unsampled[counter] += count;
	attribution->uncovered_ns[counter] += span.enabled_ns - covered_ns;
	for (size_t cursor = 0; (accumulator = next_accumulator(attribution, &cursor));)
		weight_sum += accumulator->weights[counter];
	for (size_t cursor = 0; (accumulator = next_accumulator(attribution, &cursor));) {
		uint64_t due;

		/* Shares of the running sum, so that rounding loses nothing. */
		weight_so_far += accumulator->weights[counter];
		due = share_of(attribution->unsampled[counter], weight_so_far, weight_sum);
		accumulator->usage.counts[counter] += due - given;
		accumulator->usage.covered_ns[counter] +=
			share_of(accumulator->unsettled_ns, covered_ns, span.enabled_ns);
		if (covered_ns && (accumulator->unsettled_ns || accumulator->weights[counter]))
			accumulator->usage.flags |= USAGE_SAMPLED_COUNTS;
		accumulator->weights[counter] = 0;
		given = due;
	}
	attribution->unsampled[counter] -= given;
}

bool attribution_settle(struct attribution *attribution, const struct counter_reading *reading)
{
	struct counter_value worst = { 0 };
	struct accumulator *accumulator;

	for (int counter = 0; counter < COUNTERS; counter++) {
		struct counter_value span =
			counter_between(attribution->at.of[counter], reading->of[counter]);

		if (!(attribution->counters & COUNTER_BIT(counter)))
			continue;
		if (!worst.enabled_ns || span.running_ns < worst.running_ns)
			worst = span;
		span.running_ns = excess(span.running_ns, attribution->throttled_ns[counter]);
		attribution->throttled_ns[counter] = 0;
		settle_counter(attribution, counter, span);
	}
	for (size_t cursor = 0; (accumulator = next_accumulator(attribution, &cursor));) {
		accumulator->usage.counting_ns +=
			share_of(accumulator->unsettled_ns, worst.running_ns, worst.enabled_ns);
		accumulator->unsettled_ns = 0;
	}
	attribution->stalled_ns += excess(worst.enabled_ns, worst.running_ns);
	attribution->at = *reading;
	return !counter_fell_behind(worst);
}

void attribution_write_off(struct attribution *attribution, uint64_t now_ns)
{
	uint64_t gap_ns = advance(attribution, now_ns), unread_ns = gap_ns;
	struct accumulator *accumulator;

	/* What was counted since the last reading is gone with the counters. */
	for (size_t cursor = 0; (accumulator = next_accumulator(attribution, &cursor));)
		unread_ns += accumulator->unsettled_ns;
	attribution->gap_ns += gap_ns;
	attribution->stalled_ns += unread_ns;
	for (int counter = 0; counter < COUNTERS; counter++)
		attribution->uncovered_ns[counter] += unread_ns;
	attribution->has_owner = false;
}

void attribution_coalesce(struct attribution *attribution, const struct idmap *heirs)
{
	struct idmap old = attribution->accumulators;
	struct accumulator *accumulator;

	idmap_free(&attribution->recent);
	attribution->accumulators = (struct idmap){ 0 };
	idmap_for_each(accumulator, &old) {
		struct accumulator *sum =
			accumulator_of(attribution, idmap_get(heirs, (uintptr_t)accumulator->thread)
							    ?: accumulator->thread);

		usage_add(&sum->usage, &accumulator->usage);
		sum->unsettled_ns += accumulator->unsettled_ns;
		for (int counter = 0; counter < COUNTERS; counter++)
			sum->weights[counter] += accumulator->weights[counter];
		free(accumulator);
	}
	idmap_free(&old);
}

/* The kernel does not charge a task for time that the hypervisor took, and neither do we. */
static void remove_stolen_time(struct usage *usage, uint64_t stolen_ns, uint64_t span_ns)
{
	struct usage kept;

	if (!stolen_ns || !span_ns)
		return;
	kept = usage_share(usage, excess(span_ns, stolen_ns), span_ns);
	memcpy(kept.counts, usage->counts, sizeof(kept.counts));
	*usage = kept;
}

static void credit_node(const struct attribution *attribution, struct frame_node *node,
			struct usage attributed, struct usage unattributed)
{
	uint64_t span_ns = attribution->time_ns - attribution->opened_ns;
	struct usage total = attributed;

	usage_add(&total, &unattributed);
	total.doubt_ns = 0;
	/* A CPU's own total is exact however it was shared out, unless it had to be scaled. */
	total.flags &= ~(uint32_t)USAGE_SAMPLED_COUNTS;
	if (attribution->stalled_ns > span_ns / 100)
		total.flags |= USAGE_SAMPLED_COUNTS;
	for (int counter = 0; counter < COUNTERS; counter++)
		total.covered_ns[counter] =
			attribution->counters & COUNTER_BIT(counter)
				? share_of(total.cpu_ns,
					   excess(span_ns, attribution->uncovered_ns[counter]),
					   span_ns)
				: 0;
	total.counting_ns =
		attribution->counters
			? share_of(total.cpu_ns, excess(span_ns, attribution->stalled_ns), span_ns)
			: 0;
	usage_add(&node->total, &total);
	usage_add(&node->unattributed, &unattributed);
}

static void begin_interval(struct attribution *attribution)
{
	attribution_free(attribution);
	attribution->idle = attribution->nobody = (struct accumulator){ 0 };
	attribution->gap_ns = attribution->stalled_ns = 0;
	memset(attribution->unsampled, 0, sizeof(attribution->unsampled));
	memset(attribution->uncovered_ns, 0, sizeof(attribution->uncovered_ns));
	attribution->opened_ns = attribution->time_ns;
}

void attribution_close_interval(struct attribution *attribution,
				const struct attribution_close *close)
{
	uint64_t span_ns = attribution->time_ns - attribution->opened_ns,
		 unseen_ns = attribution->gap_ns, busy_gap_ns;
	struct usage attributed = { 0 }, unattributed = attribution->nobody.usage;
	struct accumulator *accumulator;

	idmap_for_each(accumulator, &attribution->accumulators) {
		remove_stolen_time(&accumulator->usage, close->kernel_time.stolen_ns, span_ns);
		usage_add(&attributed, &accumulator->usage);
	}
	/* The kernel's coarse account tells how much of what we could not see was not idle. */
	unseen_ns += close->idle_hides_tasks ? attribution->idle.usage.cpu_ns : 0;
	if (close->kernel_time.is_known)
		unseen_ns = MIN(unseen_ns, excess(close->kernel_time.busy_ns,
						  attributed.cpu_ns + unattributed.cpu_ns));
	else
		unseen_ns = attribution->gap_ns;
	busy_gap_ns = MIN(unseen_ns, attribution->gap_ns);
	unattributed.cpu_ns += unseen_ns;
	for (int counter = 0; counter < COUNTERS; counter++)
		unattributed.counts[counter] +=
			attribution->idle.usage.counts[counter] + attribution->unsampled[counter];

	idmap_for_each(accumulator, &attribution->accumulators) {
		accumulator->usage.doubt_ns =
			share_of(busy_gap_ns, accumulator->usage.cpu_ns, attributed.cpu_ns);
		tasks_credit(attribution->tasks, accumulator->thread, close->node_id,
			     &accumulator->usage);
	}
	if (close->node)
		credit_node(attribution, close->node, attributed, unattributed);
	begin_interval(attribution);
}
