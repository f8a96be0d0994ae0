#include "cpu_watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/util.h"

/* Rates are judged over at least this long, so that a short burst changes nothing. */
#define WINDOW_NS (50 * NS_PER_MS)
/* How long a storm or a competitor must have been gone before counting is exact again. */
#define CALM_NS NS_PER_S
/* How often a contended CPU is read, to see which threads ran while its counters did. */
#define CONTENDED_SETTLE_NS (200 * NS_PER_MS)
#define GLIMPSE_PERIOD_NS NS_PER_MS
/* 130 to 220 records: a storm wakes the collector within a window. */
#define WAKEUP_BYTES (12 * KIB)
/* A CPU that falls silent after this many switches a second may have lost its counters. */
#define BUSY_SWITCH_RATE 40
/* A tick ends a throttle, so a CPU that waits longer than the longest tick is idle. */
#define LONGEST_THROTTLE_NS (10 * NS_PER_MS)

static unsigned int counters_of(const struct cpu_watch *watch)
{
	return watch->counters.plan->counters;
}

static int open_software_event(struct cpu_watch *watch, enum cpu_event event, int leader_fd,
			       size_t ring_bytes)
{
	struct counter_target target = { .tid = -1, .cpu = watch->cpu };
	uint64_t id =
		event == EVENT_TIMER ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_CONTEXT_SWITCHES;
	struct perf_event_attr attr = counter_target_attr(&target, SOFTWARE_EVENT(id));
	int fd;

	if (leader_fd == NO_EVENT) {
		attr.disabled = attr.task = attr.comm = attr.comm_exec = attr.watermark = 1;
		attr.wakeup_watermark = (uint32_t)(ring_bytes / 4);
		if (watch->pace->density != DENSITY_HIGH)
			attr.wakeup_watermark = MIN(ring_bytes * 3 / 8, WAKEUP_BYTES);
		watch->wakeup_bytes = attr.wakeup_watermark;
	}
	fd = event_open(&attr, -1, watch->cpu, leader_fd);
	watch->events[event].fd = fd < 0 ? NO_EVENT : fd;
	return MIN(fd, 0);
}

static int open_counters(struct cpu_watch *watch, const struct counter_plan *plan)
{
	int rc = counter_set_open(&watch->counters, plan,
				  &(struct counter_target){ .tid = -1, .cpu = watch->cpu });

	for (int counter = 0; counter < COUNTERS; counter++)
		watch->events[counter].fd = watch->counters.fds[counter];
	/* A switch can carry the values of one group only. */
	if (!rc && plan->counters && watch->counters.leaders[1] == NO_EVENT)
		rc = open_software_event(watch, EVENT_COUNTED_SWITCH, watch->counters.leaders[0],
					 0);
	return rc;
}

int cpu_watch_open(struct cpu_watch *watch, int cpu, const struct counter_plan *plan,
		   const struct pace *pace, size_t ring_bytes)
{
	int rc, owner_fd;

	*watch = (struct cpu_watch){ .cpu = cpu, .pace = pace };
	for (int event = 0; event < CPU_EVENTS; event++) {
		watch->events[event].fd = NO_EVENT;
		watch->events[event].period = PERIOD_NEVER;
	}
	rc = open_software_event(watch, EVENT_PLAIN_SWITCH, NO_EVENT, ring_bytes);
	owner_fd = watch->events[EVENT_PLAIN_SWITCH].fd;
	rc = rc ?: ring_open(&watch->ring, owner_fd, ring_bytes);
	rc = rc ?: open_software_event(watch, EVENT_TIMER, owner_fd, 0);
	rc = rc ?: open_counters(watch, plan);
	for (int event = 0; !rc && event < CPU_EVENTS; event++) {
		int fd = watch->events[event].fd;

		if (fd != NO_EVENT)
			rc = event_id(fd, &watch->events[event].id);
		if (!rc && fd != NO_EVENT && fd != owner_fd)
			rc = event_share_ring(fd, owner_fd);
	}
	rc = rc ?: event_enable(owner_fd);
	return rc ?: counter_set_enable(&watch->counters);
}

void cpu_watch_abandon(struct cpu_watch *watch)
{
	watch->is_dead = true;
	watch->cut_ns = monotonic_ns();
}

void cpu_watch_close(struct cpu_watch *watch)
{
	ring_close(&watch->ring);
	for (int event = CPU_EVENTS - 1; event >= COUNTERS; event--)
		event_close(&watch->events[event].fd);
	counter_set_close(&watch->counters);
	ledger_free(&watch->ledger);
}

static void set_period(struct cpu_watch *watch, int event, uint64_t period)
{
	if (watch->events[event].fd == NO_EVENT || watch->events[event].period == period)
		return;
	watch->events[event].period = period;
	if (event_set_period(watch->events[event].fd, period) < 0)
		cpu_watch_abandon(watch);
}

static bool read_counters(struct cpu_watch *watch, struct counter_reading *reading)
{
	*reading = (struct counter_reading){ 0 };
	if (counter_set_read(&watch->counters, reading) < 0)
		cpu_watch_abandon(watch);
	return !watch->is_dead;
}

static void note_contention(struct cpu_watch *watch, uint64_t now_ns)
{
	watch->contended_until_ns = now_ns + CALM_NS;
	/* Groups that must alternate fall behind without any competitor. */
	watch->seen.was_contended |= !watch->ledger.counters_alternate;
}

static void settle(struct cpu_watch *watch, uint64_t now_ns)
{
	struct counter_reading reading;

	watch->settled_ns = now_ns;
	if (counters_of(watch) && read_counters(watch, &reading) &&
	    !ledger_settle(&watch->ledger, &reading))
		note_contention(watch, now_ns);
}

/* Finds out whether the counted switches have stopped because their group is off the PMU. */
static void check_counters(struct cpu_watch *watch, uint64_t now_ns)
{
	int counter = __builtin_ctz(counters_of(watch));
	struct counter_reading reading;

	if (read_counters(watch, &reading) &&
	    counter_fell_behind(
		    counter_between(watch->ledger.at.of[counter], reading.of[counter]))) {
		ledger_cut(&watch->ledger, now_ns, &reading);
		note_contention(watch, now_ns);
	}
}

bool cpu_watch_is_statistical(const struct cpu_watch *watch)
{
	return watch->mode == MODE_TIMER ||
	       (watch->mode == MODE_PLAIN_SWITCHES && counters_of(watch));
}

/* The new source of records starts before the old one stops, so that no switch falls between. */
static void set_mode(struct cpu_watch *watch, enum cpu_mode mode, uint64_t now_ns)
{
	static const char *const names[] = { "stopped", "exact", "exact time", "statistical" };
	static const enum cpu_event sources[] = {
		[MODE_COUNTED_SWITCHES] = EVENT_COUNTED_SWITCH,
		[MODE_PLAIN_SWITCHES] = EVENT_PLAIN_SWITCH,
		[MODE_TIMER] = EVENT_TIMER,
	};
	enum cpu_mode old = watch->mode;

	log_write(LOG_EVENTS, "CPU %d: %s, at %llu switches a second", watch->cpu, names[mode],
		  (unsigned long long)watch->switch_rate);
	set_period(watch, sources[mode],
		   mode == MODE_TIMER ? NS_PER_S / watch->pace->timer_rate : 1);
	watch->mode_since_ns = monotonic_ns();
	for (int counter = 0; counter < COUNTERS; counter++) {
		if (mode == MODE_COUNTED_SWITCHES)
			set_period(watch, counter, PERIOD_NEVER);
		else if (watch->events[counter].period == PERIOD_NEVER)
			set_period(watch, counter, pace_first_period(counter));
		watch->overflows[counter] = (struct rate_window){ now_ns, 0 };
	}
	if (old == MODE_COUNTED_SWITCHES && now_ns < watch->contended_until_ns)
		check_counters(watch, now_ns);
	else if (old != MODE_STOPPED && mode == MODE_COUNTED_SWITCHES)
		settle(watch, now_ns);
	if (old != MODE_STOPPED)
		set_period(watch, sources[old], PERIOD_NEVER);
	if (old == MODE_TIMER)
		ledger_resume_switches(&watch->ledger);
	watch->mode = mode;
	watch->switch_count = 0;
	watch->seen.was_statistical |= cpu_watch_is_statistical(watch);
}

static enum cpu_mode mode_for(const struct cpu_watch *watch, uint64_t now_ns)
{
	if (now_ns < watch->stormy_until_ns)
		return MODE_TIMER;
	if (watch->events[EVENT_COUNTED_SWITCH].fd == NO_EVENT ||
	    watch->pace->density == DENSITY_LOW || now_ns < watch->contended_until_ns)
		return MODE_PLAIN_SWITCHES;
	return MODE_COUNTED_SWITCHES;
}

void cpu_watch_start(struct cpu_watch *watch, struct tasks *tasks)
{
	struct counter_reading reading;
	uint64_t now_ns = monotonic_ns();

	set_mode(watch, mode_for(watch, now_ns), now_ns);
	read_counters(watch, &reading);
	now_ns = monotonic_ns();
	ledger_init(&watch->ledger, tasks, counters_of(watch), now_ns);
	watch->ledger.at = reading;
	watch->ledger.counters_alternate = watch->counters.leaders[1] != NO_EVENT;
	watch->switches.start_ns = watch->settled_ns = now_ns;
	watch->check_if_silent = true;
}

static void feed_switch(struct cpu_watch *watch, const struct record *record, bool is_counted)
{
	struct counter_reading reading = { 0 };

	/* The event of the previous mode reports once more after it has been stopped. */
	if (watch->mode == MODE_TIMER || (is_counted != (watch->mode == MODE_COUNTED_SWITCHES) &&
					  record->time_ns > watch->mode_since_ns))
		return;
	watch->switches.events++;
	if (is_counted && watch->mode == MODE_COUNTED_SWITCHES &&
	    counter_reading_take(&reading, watch->counters.plan, 0, &record->group)) {
		if (!ledger_switch(&watch->ledger, record, &reading))
			note_contention(watch, record->time_ns);
	} else {
		ledger_switch(&watch->ledger, record, NULL);
	}
}

static void feed_timer(struct cpu_watch *watch, const struct record *record)
{
	uint64_t switch_count = record->group.count ? record->group.values[0] : 0;

	if (watch->mode != MODE_TIMER) {
		ledger_glimpse(&watch->ledger, record);
		return;
	}
	if (watch->switch_count)
		watch->switches.events += excess(switch_count, watch->switch_count);
	watch->switch_count = switch_count;
	ledger_tick(&watch->ledger, record, watch->events[EVENT_TIMER].period);
}

static int event_of(const struct cpu_watch *watch, const struct record *record)
{
	int event = CPU_EVENTS - 1;

	while (event >= 0 && watch->events[event].id != record->event_id)
		event--;
	return event;
}

static void feed_sample(struct cpu_watch *watch, const struct record *record)
{
	int event = event_of(watch, record);

	watch->seen.samples++;
	if (event == EVENT_TIMER) {
		feed_timer(watch, record);
	} else if (event >= COUNTERS) {
		feed_switch(watch, record, event == EVENT_COUNTED_SWITCH);
	} else if (event >= 0 && watch->mode != MODE_COUNTED_SWITCHES) {
		watch->overflows[event].events++;
		ledger_overflow(&watch->ledger, record, event, watch->events[event].period);
	}
}

/* A throttled counter stands still, while its times say that it runs. */
static void feed_throttle(struct cpu_watch *watch, const struct record *record)
{
	int event = event_of(watch, record);
	uint64_t since_ns;

	if (event < 0 || event >= COUNTERS)
		return;
	since_ns = watch->events[event].throttled_ns;
	watch->seen.was_throttled = true;
	watch->events[event].throttled_ns = record->kind == RECORD_THROTTLE ? record->time_ns : 0;
	if (since_ns && watch->mode != MODE_COUNTED_SWITCHES)
		watch->ledger.throttled_ns[event] +=
			MIN(excess(record->time_ns, since_ns), LONGEST_THROTTLE_NS);
}

bool cpu_watch_is_filling(struct cpu_watch *watch)
{
	ring_refresh(&watch->ring);
	return watch->ring.head - watch->ring.tail >= watch->wakeup_bytes * 3 / 4;
}

void cpu_watch_feed(struct cpu_watch *watch, const struct record *record)
{
	if (record->kind == RECORD_SAMPLE) {
		feed_sample(watch, record);
	} else if (record->kind == RECORD_EXIT) {
		ledger_exit(&watch->ledger, record);
	} else if (record->kind == RECORD_LOST) {
		watch->seen.lost += record->lost;
		watch->switches.events += watch->mode == MODE_TIMER ? 0 : record->lost;
		ledger_lose(&watch->ledger);
	} else if (record->kind == RECORD_THROTTLE || record->kind == RECORD_UNTHROTTLE) {
		feed_throttle(watch, record);
	}
}

void cpu_watch_measure(struct cpu_watch *watch, uint64_t now_ns)
{
	uint64_t elapsed_ns = excess(now_ns, watch->switches.start_ns);
	uint64_t rate = share_of(watch->switches.events, NS_PER_S, MAX(elapsed_ns, WINDOW_NS));

	if (elapsed_ns < WINDOW_NS) {
		watch->switch_rate = MAX(watch->switch_rate, rate);
		return;
	}
	if (!rate && watch->check_if_silent && watch->mode == MODE_COUNTED_SWITCHES)
		check_counters(watch, now_ns);
	watch->check_if_silent = rate >= BUSY_SWITCH_RATE;
	watch->switch_rate = rate;
	watch->switches = (struct rate_window){ now_ns, 0 };
}

static void retune(struct cpu_watch *watch, enum counter counter, uint64_t now_ns)
{
	struct rate_window *window = &watch->overflows[counter];
	uint64_t elapsed_ns = excess(now_ns, window->start_ns),
		 period = watch->events[counter].period;
	uint64_t next = pace_next_period(watch->pace, counter, period, window->events, elapsed_ns);

	set_period(watch, counter, next);
	if (next != period || elapsed_ns >= NS_PER_S)
		*window = (struct rate_window){ now_ns, 0 };
}

void cpu_watch_adapt(struct cpu_watch *watch, uint64_t switch_limit, uint64_t now_ns)
{
	enum cpu_mode mode;

	if (watch->is_dead)
		return;
	if (watch->switch_rate > (watch->mode == MODE_TIMER ? switch_limit / 2 : switch_limit))
		watch->stormy_until_ns = now_ns + CALM_NS;
	if (cpu_watch_is_statistical(watch) && !watch->ledger.counters_alternate &&
	    now_ns < watch->contended_until_ns && now_ns > watch->settled_ns + CONTENDED_SETTLE_NS)
		settle(watch, now_ns);
	mode = mode_for(watch, now_ns);
	if (mode != watch->mode)
		set_mode(watch, mode, now_ns);
	for (int counter = 0; watch->mode != MODE_COUNTED_SWITCHES && counter < COUNTERS; counter++)
		if (counters_of(watch) & COUNTER_BIT(counter))
			retune(watch, counter, now_ns);
}

void cpu_watch_begin_cut(struct cpu_watch *watch)
{
	struct group_values software;

	if (watch->is_dead)
		return;
	watch->cut_ns = monotonic_ns();
	/* Going offline breaks a group up, which shows even if the CPU has come back since. */
	if (event_read_group(watch->events[EVENT_PLAIN_SWITCH].fd, &software) < 0 ||
	    software.count < 2)
		cpu_watch_abandon(watch);
	read_counters(watch, &watch->cut_reading);
}

bool cpu_watch_cut_is_ready(struct cpu_watch *watch)
{
	bool is_ready =
		watch->is_dead || watch->ledger.has_owner || watch->ledger.time_ns >= watch->cut_ns;

	if (watch->mode == MODE_TIMER)
		return true;
	/* A switch names only the outgoing thread. One timer sample says who is running now. */
	set_period(watch, EVENT_TIMER, is_ready ? PERIOD_NEVER : GLIMPSE_PERIOD_NS);
	return is_ready;
}

void cpu_watch_end_cut(struct cpu_watch *watch)
{
	struct ledger *ledger = &watch->ledger;
	bool kept_up = true;

	if (watch->is_dead) {
		ledger_write_off(ledger, watch->cut_ns);
		return;
	}
	if (watch->mode != MODE_TIMER) {
		set_period(watch, EVENT_TIMER, PERIOD_NEVER);
		kept_up = ledger_cut(ledger, watch->cut_ns,
				     watch->mode == MODE_COUNTED_SWITCHES ? &watch->cut_reading
									  : NULL);
	}
	if (watch->mode != MODE_COUNTED_SWITCHES && counters_of(watch)) {
		kept_up = ledger_settle(ledger, &watch->cut_reading);
		watch->settled_ns = watch->cut_ns;
	}
	if (!kept_up)
		note_contention(watch, watch->cut_ns);
	watch->seen.was_statistical |= cpu_watch_is_statistical(watch);
}
