#include "ledger.h"

#include "base/clock.h"
#include "base/util.h"
#include <string.h>

/* A timer sample may be this late, beyond twice its period, and still stand for the time before. */
#define TIMER_SLACK_NS (50 * NS_PER_MS)

void ledger_init(struct ledger *ledger, struct tasks *tasks, unsigned int counters, uint64_t now_ns)
{
	*ledger = (struct ledger){
		.tasks = tasks, .counters = counters, .opened_ns = now_ns, .time_ns = now_ns
	};
}

void ledger_free(struct ledger *ledger)
{
	idmap_free_all(&ledger->tallies);
	idmap_free(&ledger->recent);
}

static struct tally *tally_of(struct ledger *ledger, struct thread *thread)
{
	struct tally *tally;

	if (!thread)
		return &ledger->nobody;
	tally = idmap_get(&ledger->tallies, (uintptr_t)thread);
	if (tally)
		return tally;
	tally = idmap_put_new(&ledger->tallies, (uintptr_t)thread, sizeof(*tally));
	if (!tally) {
		ledger->tasks->out_of_memory = true;
		return &ledger->nobody;
	}
	tally->thread = thread;
	return tally;
}

/* The kernel has taken the ids of a thread that is on its way out, the PID too if it was last. */
static struct thread *released_thread(struct ledger *ledger, pid_t pid, uint64_t time_ns)
{
	struct tasks *tasks = ledger->tasks;

	if (ledger->exits == 1 && ledger->exited_tid > 0 &&
	    (pid == ID_RELEASED || pid == ledger->exited_pid)) {
		struct thread *thread = idmap_get(&tasks->threads, (uint64_t)ledger->exited_tid);

		if (thread && thread->last_seen_ns &&
		    thread->process->key.id == ledger->exited_pid) {
			tasks_retire(thread, time_ns);
			return thread;
		}
	}
	return pid > 0 ? tasks_others_of(tasks, idmap_get(&tasks->processes, (uint64_t)pid)) : NULL;
}

static struct tally *note_node(const struct ledger *ledger, struct tally *tally)
{
	struct thread *thread = tally->thread;

	if (thread && (!thread->has_last_node || thread->last_node != ledger->node)) {
		tally->usage.moves += thread->has_last_node;
		thread->last_node = ledger->node;
		thread->has_last_node = true;
	}
	return tally;
}

/* A shortcut past the table of all tasks, which misses the cache. Only an exit frees an id. */
static struct tally *tally_of_ids(struct ledger *ledger, pid_t pid, pid_t tid, uint64_t time_ns)
{
	uint64_t ids = (uint64_t)pid << 32 | (uint32_t)tid;
	struct tally *tally = idmap_get(&ledger->recent, ids);

	if (tally && !tally->thread->last_seen_ns)
		return tally;
	tally = tally_of(ledger, tasks_running(ledger->tasks, pid, tid, time_ns));
	if (tally->thread && idmap_put(&ledger->recent, ids, tally) < 0)
		ledger->tasks->out_of_memory = true;
	return tally;
}

static struct tally *tally_for(struct ledger *ledger, pid_t pid, pid_t tid, uint64_t time_ns)
{
	if (tid == ID_IDLE)
		return &ledger->idle;
	if (tid < 0 || pid < 1)
		return tally_of(ledger, released_thread(ledger, pid, time_ns));
	return note_node(ledger, tally_of_ids(ledger, pid, tid, time_ns));
}

static uint64_t advance(struct ledger *ledger, uint64_t time_ns)
{
	uint64_t slice_ns = excess(time_ns, ledger->time_ns);

	ledger->time_ns += slice_ns;
	return slice_ns;
}

/* The group runs as a whole, so any of its counters tells how long it ran. */
static struct counter_value group_span(const struct ledger *ledger,
				       const struct counter_reading *reading)
{
	int counter = __builtin_ctz(ledger->counters);

	return counter_between(ledger->at.of[counter], reading->of[counter]);
}

static void take_counts(struct ledger *ledger, struct usage *usage,
			const struct counter_reading *reading)
{
	/* A record from before the last reading has nothing to add. */
	if (!group_span(ledger, reading).enabled_ns)
		return;
	for (int counter = 0; counter < COUNTERS; counter++)
		usage->counts[counter] +=
			counter_between(ledger->at.of[counter], reading->of[counter]).count;
	ledger->at = *reading;
}

static void cover(struct usage *usage, unsigned int counters, uint64_t cpu_ns)
{
	for (int counter = 0; counter < COUNTERS; counter++)
		if (counters & COUNTER_BIT(counter))
			usage->covered_ns[counter] += cpu_ns;
}

static bool end_slice(struct ledger *ledger, struct tally *owner, uint64_t time_ns,
		      const struct counter_reading *reading)
{
	struct counter_value span =
		reading ? group_span(ledger, reading) : (struct counter_value){ 0 };
	uint64_t slice_ns = advance(ledger, time_ns);
	bool kept_up = !counter_fell_behind(span);

	if (!kept_up) {
		ledger->stalled_ns += span.enabled_ns - span.running_ns;
		for (int counter = 0; counter < COUNTERS; counter++)
			ledger->uncovered_ns[counter] += span.enabled_ns - span.running_ns;
	}
	if (!owner || !kept_up || ledger->is_broken) {
		ledger->gap_ns += slice_ns;
		owner = &ledger->nobody;
		slice_ns = 0;
	}
	owner->usage.cpu_ns += slice_ns;
	owner->usage.flags |= ledger->is_mixed ? USAGE_SAMPLED_TIME : 0;
	if (reading) {
		take_counts(ledger, &owner->usage, reading);
		cover(&owner->usage, ledger->counters, slice_ns);
		owner->usage.counting_ns += slice_ns;
	} else {
		owner->unsettled_ns += slice_ns;
	}
	ledger->is_broken = ledger->is_mixed = false;
	return kept_up;
}

bool ledger_switch(struct ledger *ledger, const struct record *record,
		   const struct counter_reading *reading)
{
	struct tally *outgoing = tally_for(ledger, record->pid, record->tid, record->time_ns);

	ledger->has_owner = false;
	ledger->exits = 0;
	return end_slice(ledger, outgoing, record->time_ns, reading);
}

void ledger_glimpse(struct ledger *ledger, const struct record *record)
{
	ledger->has_owner = true;
	ledger->owner_pid = record->pid;
	ledger->owner_tid = record->tid;
}

bool ledger_cut(struct ledger *ledger, uint64_t now_ns, const struct counter_reading *reading)
{
	struct tally *owner = NULL;
	bool kept_up;

	/* A switch since then has ended the slice already. */
	if (now_ns <= ledger->time_ns)
		return true;
	if (ledger->has_owner)
		owner = tally_for(ledger, ledger->owner_pid, ledger->owner_tid, now_ns);
	kept_up = end_slice(ledger, owner, now_ns, reading);
	ledger->has_owner &= kept_up;
	return kept_up;
}

void ledger_tick(struct ledger *ledger, const struct record *record, uint64_t period_ns)
{
	bool is_late = excess(record->time_ns, ledger->time_ns) > 2 * period_ns + TIMER_SLACK_NS;

	/* Between samples any number of threads may have exited here. */
	ledger->exits = 0;
	ledger->has_owner = false;
	ledger->is_mixed = true;
	ledger->is_broken |= is_late;
	end_slice(ledger, tally_for(ledger, record->pid, record->tid, record->time_ns),
		  record->time_ns, NULL);
	ledger->is_mixed = true;
}

void ledger_resume_switches(struct ledger *ledger)
{
	ledger->has_owner = false;
	ledger->exits = 0;
}

void ledger_overflow(struct ledger *ledger, const struct record *record, enum counter counter,
		     uint64_t period)
{
	if (ledger->is_mixed)
		ledger->exits = 0;
	tally_for(ledger, record->pid, record->tid, record->time_ns)->weights[counter] += period;
}

void ledger_exit(struct ledger *ledger, const struct record *record)
{
	ledger->exits++;
	ledger->exited_pid = record->pid;
	ledger->exited_tid = record->tid;
}

void ledger_lose(struct ledger *ledger)
{
	ledger->is_broken = true;
	ledger->has_owner = false;
	ledger->exits = 0;
}

/* The threads' tallies, then the idle task's and nobody's. *@cursor starts at 0. */
static struct tally *next_tally(struct ledger *ledger, size_t *cursor)
{
	struct tally *tally = idmap_next(&ledger->tallies, cursor);
	size_t extra;

	if (tally)
		return tally;
	extra = (*cursor)++ - ledger->tallies.capacity;
	if (extra == 0)
		return &ledger->idle;
	return extra == 1 ? &ledger->nobody : NULL;
}

/*
 * The part of @span that *@count stands for. A competitor's turns on the PMU can fall into step
 * with the scheduler's, so that scaling up would favour one thread: such counts stay as they are.
 */
static uint64_t covered_part(const struct ledger *ledger, struct counter_value span,
			     uint64_t *count)
{
	*count = span.count;
	if (!counter_fell_behind(span) ||
	    (ledger->counters_alternate && counter_scale(span, count)))
		return span.enabled_ns;
	return span.running_ns;
}

static void settle_counter(struct ledger *ledger, enum counter counter, struct counter_value span)
{
	uint64_t count, covered_ns = covered_part(ledger, span, &count);
	uint64_t weight_sum = 0, weight_so_far = 0, given = 0;
	struct tally *tally;

	ledger->unsampled[counter] += count;
	ledger->uncovered_ns[counter] += span.enabled_ns - covered_ns;
	for (size_t cursor = 0; (tally = next_tally(ledger, &cursor));)
		weight_sum += tally->weights[counter];
	for (size_t cursor = 0; (tally = next_tally(ledger, &cursor));) {
		uint64_t due;

		/* Shares of the running sum, so that rounding loses nothing. */
		weight_so_far += tally->weights[counter];
		due = share_of(ledger->unsampled[counter], weight_so_far, weight_sum);
		tally->usage.counts[counter] += due - given;
		tally->usage.covered_ns[counter] +=
			share_of(tally->unsettled_ns, covered_ns, span.enabled_ns);
		if (covered_ns && (tally->unsettled_ns || tally->weights[counter]))
			tally->usage.flags |= USAGE_SAMPLED_COUNTS;
		tally->weights[counter] = 0;
		given = due;
	}
	ledger->unsampled[counter] -= given;
}

bool ledger_settle(struct ledger *ledger, const struct counter_reading *reading)
{
	struct counter_value worst = { 0 };
	struct tally *tally;

	for (int counter = 0; counter < COUNTERS; counter++) {
		struct counter_value span =
			counter_between(ledger->at.of[counter], reading->of[counter]);

		if (!(ledger->counters & COUNTER_BIT(counter)))
			continue;
		if (!worst.enabled_ns || span.running_ns < worst.running_ns)
			worst = span;
		span.running_ns = excess(span.running_ns, ledger->throttled_ns[counter]);
		ledger->throttled_ns[counter] = 0;
		settle_counter(ledger, counter, span);
	}
	for (size_t cursor = 0; (tally = next_tally(ledger, &cursor));) {
		tally->usage.counting_ns +=
			share_of(tally->unsettled_ns, worst.running_ns, worst.enabled_ns);
		tally->unsettled_ns = 0;
	}
	ledger->stalled_ns += excess(worst.enabled_ns, worst.running_ns);
	ledger->at = *reading;
	return !counter_fell_behind(worst);
}

void ledger_write_off(struct ledger *ledger, uint64_t now_ns)
{
	uint64_t gap_ns = advance(ledger, now_ns), unread_ns = gap_ns;
	struct tally *tally;

	/* What was counted since the last reading is gone with the counters. */
	for (size_t cursor = 0; (tally = next_tally(ledger, &cursor));)
		unread_ns += tally->unsettled_ns;
	ledger->gap_ns += gap_ns;
	ledger->stalled_ns += unread_ns;
	for (int counter = 0; counter < COUNTERS; counter++)
		ledger->uncovered_ns[counter] += unread_ns;
	ledger->has_owner = false;
}

void ledger_fold(struct ledger *ledger, const struct idmap *heirs)
{
	struct idmap old = ledger->tallies;
	struct tally *tally;

	idmap_free(&ledger->recent);
	ledger->tallies = (struct idmap){ 0 };
	idmap_for_each(tally, &old) {
		struct tally *sum = tally_of(ledger, idmap_get(heirs, (uintptr_t)tally->thread)
							     ?: tally->thread);

		usage_add(&sum->usage, &tally->usage);
		sum->unsettled_ns += tally->unsettled_ns;
		for (int counter = 0; counter < COUNTERS; counter++)
			sum->weights[counter] += tally->weights[counter];
		free(tally);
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

static void credit_node(const struct ledger *ledger, struct frame_node *node,
			struct usage attributed, struct usage unattributed)
{
	uint64_t span_ns = ledger->time_ns - ledger->opened_ns;
	struct usage total = attributed;

	usage_add(&total, &unattributed);
	total.doubt_ns = 0;
	/* A CPU's own total is exact however it was shared out, unless it had to be scaled. */
	total.flags &= ~(uint32_t)USAGE_SAMPLED_COUNTS;
	if (ledger->stalled_ns > span_ns / 100)
		total.flags |= USAGE_SAMPLED_COUNTS;
	for (int counter = 0; counter < COUNTERS; counter++)
		total.covered_ns[counter] =
			ledger->counters & COUNTER_BIT(counter)
				? share_of(total.cpu_ns,
					   excess(span_ns, ledger->uncovered_ns[counter]), span_ns)
				: 0;
	total.counting_ns =
		ledger->counters
			? share_of(total.cpu_ns, excess(span_ns, ledger->stalled_ns), span_ns)
			: 0;
	usage_add(&node->total, &total);
	usage_add(&node->unattributed, &unattributed);
}

static void begin_interval(struct ledger *ledger)
{
	ledger_free(ledger);
	ledger->idle = ledger->nobody = (struct tally){ 0 };
	ledger->gap_ns = ledger->stalled_ns = 0;
	memset(ledger->unsampled, 0, sizeof(ledger->unsampled));
	memset(ledger->uncovered_ns, 0, sizeof(ledger->uncovered_ns));
	ledger->opened_ns = ledger->time_ns;
}

void ledger_close_interval(struct ledger *ledger, const struct ledger_close *close)
{
	uint64_t span_ns = ledger->time_ns - ledger->opened_ns, unseen_ns = ledger->gap_ns,
		 busy_gap_ns;
	struct usage attributed = { 0 }, unattributed = ledger->nobody.usage;
	struct tally *tally;

	idmap_for_each(tally, &ledger->tallies) {
		remove_stolen_time(&tally->usage, close->kernel_time.stolen_ns, span_ns);
		usage_add(&attributed, &tally->usage);
	}
	/* The kernel's coarse account tells how much of what we could not see was not idle. */
	unseen_ns += close->idle_hides_tasks ? ledger->idle.usage.cpu_ns : 0;
	if (close->kernel_time.is_known)
		unseen_ns = MIN(unseen_ns, excess(close->kernel_time.busy_ns,
						  attributed.cpu_ns + unattributed.cpu_ns));
	else
		unseen_ns = ledger->gap_ns;
	busy_gap_ns = MIN(unseen_ns, ledger->gap_ns);
	unattributed.cpu_ns += unseen_ns;
	for (int counter = 0; counter < COUNTERS; counter++)
		unattributed.counts[counter] +=
			ledger->idle.usage.counts[counter] + ledger->unsampled[counter];

	idmap_for_each(tally, &ledger->tallies) {
		tally->usage.doubt_ns =
			share_of(busy_gap_ns, tally->usage.cpu_ns, attributed.cpu_ns);
		tasks_credit(ledger->tasks, tally->thread, close->node_id, &tally->usage);
	}
	if (close->node)
		credit_node(ledger, close->node, attributed, unattributed);
	begin_interval(ledger);
}
