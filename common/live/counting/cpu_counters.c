#include "cpu_counters.h"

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
/* The longest tick, which is what should end a throttle. */
#define MAX_THROTTLE_NS (10 * NS_PER_MS)
/* The timer and the plain switch. */
#define SOFTWARE_GROUP_SIZE 2

static unsigned int counters_of(const struct cpu_counters *watch)
{
	return watch->counters.plan->counters;
}

static int open_software_event(struct cpu_counters *watch, enum cpu_event event, int leader_fd,
			       size_t ring_bytes)
{
	struct counter_target target = { .tid = -1, .cpu = watch->cpu };
	uint64_t id =
		event == EVENT_TIMER ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_CONTEXT_SWITCHES;
	struct perf_event_attr attr = counter_target_attr(&target, SOFTWARE_EVENT(id));
	int fd;

	attr.disabled = leader_fd == NO_EVENT;
	/* A leader's clock must stand still when its counters' does. */
	attr.exclude_guest = event == EVENT_COUNTED_SWITCH && watch->excludes_guests;
	if (event == EVENT_PLAIN_SWITCH) {
		attr.task = attr.comm = attr.comm_exec = attr.watermark = 1;
		attr.wakeup_watermark = (uint32_t)(ring_bytes / 4);
		if (watch->rate_limits->precision != PRECISION_HIGH)
			attr.wakeup_watermark = MIN(ring_bytes * 3 / 8, WAKEUP_BYTES);
		watch->wakeup_bytes = attr.wakeup_watermark;
	}
	fd = event_open(&attr, -1, watch->cpu, leader_fd);
	watch->events[event].fd = fd < 0 ? NO_EVENT : fd;
	return MIN(fd, 0);
}

/*
 * From Linux 6.16 a throttle stops a whole group, and names only its leader. With a leader that is
 * never throttled itself, that cannot be taken for the throttle of one counter on an older kernel.
 */
static int open_counters(struct cpu_counters *watch, const struct counter_plan *plan)
{
	struct counter_target target = { .tid = -1, .cpu = watch->cpu };
	int rc = plan->counters ? open_software_event(watch, EVENT_COUNTED_SWITCH, NO_EVENT, 0) : 0;

	if (rc < 0)
		return rc;
	rc = counter_set_open(&watch->counters, plan, &target,
			      watch->events[EVENT_COUNTED_SWITCH].fd);
	for (int counter = 0; counter < COUNTERS; counter++)
		watch->events[counter].fd = watch->counters.fds[counter];
	return rc;
}

int cpu_counters_open(struct cpu_counters *watch, int cpu, const struct counter_plan *plan,
		      const struct rate_limits *rate_limits, size_t ring_bytes)
{
	int rc, owner_fd, timer_fd;

	*watch = (struct cpu_counters){ .cpu = cpu, .rate_limits = rate_limits };
	for (int counter = 0; counter < COUNTERS; counter++)
		watch->excludes_guests |= plan->codes[counter].excludes_guests;
	for (int event = 0; event < CPU_EVENTS; event++) {
		watch->events[event].fd = NO_EVENT;
		watch->events[event].period = PERIOD_NEVER;
	}
	/* The timer leads, because Linux 6.12 ends only a leader's throttle. */
	rc = open_software_event(watch, EVENT_TIMER, NO_EVENT, 0);
	timer_fd = watch->events[EVENT_TIMER].fd;
	rc = rc ?: open_software_event(watch, EVENT_PLAIN_SWITCH, timer_fd, ring_bytes);
	owner_fd = watch->events[EVENT_PLAIN_SWITCH].fd;
	rc = rc ?: ring_open(&watch->ring, owner_fd, ring_bytes);
	rc = rc ?: open_counters(watch, plan);
	for (int event = 0; !rc && event < CPU_EVENTS; event++) {
		int fd = watch->events[event].fd;

		if (fd != NO_EVENT)
			rc = event_id(fd, &watch->events[event].id);
		if (!rc && fd != NO_EVENT && fd != owner_fd)
			rc = event_share_ring(fd, owner_fd);
	}
	rc = rc ?: event_enable(timer_fd);
	return rc ?: counter_set_enable(&watch->counters);
}

void cpu_counters_abandon(struct cpu_counters *watch)
{
	watch->is_dead = true;
	watch->cut_ns = monotonic_ns();
}

void cpu_counters_stop(struct cpu_counters *watch)
{
	event_disable(watch->events[EVENT_TIMER].fd);
	event_disable(watch->events[EVENT_PLAIN_SWITCH].fd);
	event_close(&watch->events[EVENT_COUNTED_SWITCH].fd);
	for (int counter = 0; counter < COUNTERS; counter++) {
		event_close(&watch->counters.fds[counter]);
		watch->events[counter].fd = NO_EVENT;
	}
	for (int group = 0; group < COUNTER_GROUPS; group++)
		watch->counters.leaders[group] = NO_EVENT;
	cpu_counters_abandon(watch);
}

void cpu_counters_close(struct cpu_counters *watch)
{
	ring_close(&watch->ring);
	for (int event = CPU_EVENTS - 1; event >= COUNTERS; event--)
		event_close(&watch->events[event].fd);
	counter_set_close(&watch->counters);
	attribution_free(&watch->attribution);
}

static void set_period(struct cpu_counters *watch, int event, uint64_t period)
{
	if (watch->events[event].fd == NO_EVENT || watch->events[event].period == period)
		return;
	watch->events[event].period = period;
	if (event_set_period(watch->events[event].fd, period) < 0)
		cpu_counters_abandon(watch);
}

static bool read_counters(struct cpu_counters *watch, struct counter_reading *reading)
{
	*reading = (struct counter_reading){ 0 };
	if (!watch->is_dead && counter_set_read(&watch->counters, reading) < 0)
		cpu_counters_abandon(watch);
	return !watch->is_dead;
}

static void note_contention(struct cpu_counters *watch, uint64_t now_ns)
{
	watch->contended_until_ns = now_ns + CALM_NS;
	/* Groups that must alternate fall behind without any competitor. */
	watch->seen.was_contended |= !watch->attribution.counters_alternate;
}

/* A throttled counter stands still, while its times say that it runs. */
static void book_throttle(struct cpu_counters *watch, enum counter counter, uint64_t now_ns)
{
	uint64_t *since_ns = &watch->events[counter].throttled_ns;

	if (!*since_ns)
		return;
	watch->seen.was_throttled = true;
	if (watch->mode != MODE_COUNTED_SWITCHES)
		watch->attribution.throttled_ns[counter] += excess(now_ns, *since_ns);
	*since_ns = MAX(*since_ns, now_ns);
}

static bool settle_reading(struct cpu_counters *watch, const struct counter_reading *reading,
			   uint64_t now_ns)
{
	for (int counter = 0; counter < COUNTERS; counter++)
		book_throttle(watch, counter, now_ns);
	watch->settled_ns = now_ns;
	return attribution_settle(&watch->attribution, reading);
}

static void settle(struct cpu_counters *watch, uint64_t now_ns)
{
	struct counter_reading reading;

	if (counters_of(watch) && read_counters(watch, &reading) &&
	    !settle_reading(watch, &reading, now_ns))
		note_contention(watch, now_ns);
}

/* Finds out whether the counted switches have stopped because their group is off the PMU. */
static void check_counters(struct cpu_counters *watch, uint64_t now_ns)
{
	int counter = __builtin_ctz(counters_of(watch));
	struct counter_reading reading;

	if (read_counters(watch, &reading) &&
	    counter_fell_behind(
		    counter_between(watch->attribution.at.of[counter], reading.of[counter]))) {
		attribution_cut(&watch->attribution, now_ns, &reading);
		note_contention(watch, now_ns);
	}
}

bool cpu_counters_is_statistical(const struct cpu_counters *watch)
{
	return watch->mode == MODE_TIMER ||
	       (watch->mode == MODE_PLAIN_SWITCHES && counters_of(watch));
}

static void start_overflows(struct cpu_counters *watch, enum counter counter, uint64_t now_ns)
{
	watch->overflows[counter].tuning = rate_limits_counter_tuning(
		counter, watch->rate_limits->overflow_rates[counter], now_ns);
	watch->overflows[counter].samples = 0;
	watch->overflows[counter].count = watch->attribution.at.of[counter].count;
	set_period(watch, counter, watch->overflows[counter].tuning.period);
}

/* The new source of records starts before the old one stops, so that no switch falls between. */
static void set_mode(struct cpu_counters *watch, enum cpu_mode mode, uint64_t now_ns)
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
		   mode == MODE_TIMER ? NS_PER_S / watch->rate_limits->timer_rate : 1);
	watch->mode_since_ns = monotonic_ns();
	for (int counter = 0; counter < COUNTERS; counter++) {
		if (mode == MODE_COUNTED_SWITCHES)
			set_period(watch, counter, PERIOD_NEVER);
		else if (watch->events[counter].period == PERIOD_NEVER)
			start_overflows(watch, counter, now_ns);
	}
	if (old == MODE_COUNTED_SWITCHES && now_ns < watch->contended_until_ns)
		check_counters(watch, now_ns);
	else if (old != MODE_STOPPED && mode == MODE_COUNTED_SWITCHES)
		settle(watch, now_ns);
	if (old != MODE_STOPPED)
		set_period(watch, sources[old], PERIOD_NEVER);
	if (old == MODE_TIMER)
		attribution_resume_switches(&watch->attribution);
	watch->mode = mode;
	watch->switch_count = 0;
	watch->seen.was_statistical |= cpu_counters_is_statistical(watch);
}

static enum cpu_mode mode_for(const struct cpu_counters *watch, uint64_t now_ns)
{
	if (now_ns < watch->stormy_until_ns)
		return MODE_TIMER;
	/* A switch can carry the values of one group only. */
	if (!counters_of(watch) || watch->counters.leaders[1] != NO_EVENT ||
	    watch->rate_limits->precision == PRECISION_LOW || now_ns < watch->contended_until_ns)
		return MODE_PLAIN_SWITCHES;
	return MODE_COUNTED_SWITCHES;
}

void cpu_counters_start(struct cpu_counters *watch, struct tasks *tasks)
{
	struct counter_reading reading;
	uint64_t now_ns = monotonic_ns();

	set_mode(watch, mode_for(watch, now_ns), now_ns);
	read_counters(watch, &reading);
	now_ns = monotonic_ns();
	attribution_init(&watch->attribution, tasks, counters_of(watch), now_ns);
	watch->attribution.at = reading;
	watch->attribution.counters_alternate = watch->counters.leaders[1] != NO_EVENT;
	watch->switches.start_ns = watch->settled_ns = now_ns;
	watch->check_if_silent = true;
}

static void feed_switch(struct cpu_counters *watch, const struct record *record, bool is_counted)
{
	struct counter_reading reading = { 0 };

	/* The event of the previous mode reports once more after it has been stopped. */
	if (watch->mode == MODE_TIMER || (is_counted != (watch->mode == MODE_COUNTED_SWITCHES) &&
					  record->time_ns > watch->mode_since_ns))
		return;
	watch->switches.events++;
	if (is_counted && watch->mode == MODE_COUNTED_SWITCHES &&
	    counter_reading_take(&reading, &watch->counters, 0, &record->group)) {
		if (!attribution_switch(&watch->attribution, record, &reading))
			note_contention(watch, record->time_ns);
	} else {
		attribution_switch(&watch->attribution, record, NULL);
	}
}

static void feed_timer(struct cpu_counters *watch, const struct record *record)
{
	uint64_t switch_count = record->group.count > 1 ? record->group.values[1] : 0;

	if (watch->mode != MODE_TIMER) {
		attribution_glimpse(&watch->attribution, record);
		return;
	}
	if (watch->switch_count)
		watch->switches.events += excess(switch_count, watch->switch_count);
	watch->switch_count = switch_count;
	attribution_tick(&watch->attribution, record, watch->events[EVENT_TIMER].period);
}

static int event_of(const struct cpu_counters *watch, const struct record *record)
{
	int event = CPU_EVENTS - 1;

	while (event >= 0 && watch->events[event].id != record->event_id)
		event--;
	return event;
}

/*
 * From Linux 6.3, all samples of one switch bear the id of the event that took it first, which may
 * be another program's. The size of the group tells ours apart, unless there is just one counter.
 */
static bool is_counted_switch(const struct cpu_counters *watch, int event,
			      const struct record *record)
{
	if (__builtin_popcount(counters_of(watch)) != 1)
		return record->group.count > SOFTWARE_GROUP_SIZE;
	return event < 0 ? watch->mode == MODE_COUNTED_SWITCHES : event == EVENT_COUNTED_SWITCH;
}

static void feed_sample(struct cpu_counters *watch, const struct record *record)
{
	int event = event_of(watch, record);

	watch->seen.samples++;
	if (event == EVENT_TIMER) {
		feed_timer(watch, record);
	} else if (event < 0 || event >= COUNTERS) {
		feed_switch(watch, record, is_counted_switch(watch, event, record));
	} else if (watch->mode != MODE_COUNTED_SWITCHES) {
		watch->overflows[event].samples++;
		attribution_overflow(&watch->attribution, record, event,
				     watch->events[event].period);
	}
}

static void note_throttle(struct cpu_counters *watch, enum counter counter,
			  const struct record *record)
{
	book_throttle(watch, counter, record->time_ns);
	watch->seen.was_throttled = true;
	watch->events[counter].throttled_ns = record->kind == RECORD_THROTTLE ? record->time_ns : 0;
}

/* The counted switch is named only as the leader of a group that has stopped as a whole. */
static void feed_throttle(struct cpu_counters *watch, const struct record *record)
{
	const struct counter_plan *plan = watch->counters.plan;
	int event = event_of(watch, record);

	for (int counter = 0; counter < COUNTERS; counter++)
		if (plan->counters & COUNTER_BIT(counter) &&
		    (event == counter ||
		     (event == EVENT_COUNTED_SWITCH && !plan->group_of[counter])))
			note_throttle(watch, counter, record);
	/* Switches go unreported meanwhile. */
	if (event == EVENT_COUNTED_SWITCH && watch->mode == MODE_COUNTED_SWITCHES)
		attribution_lose(&watch->attribution);
}

bool cpu_counters_is_filling(struct cpu_counters *watch)
{
	ring_refresh(&watch->ring);
	return watch->ring.head - watch->ring.tail >= watch->wakeup_bytes * 3 / 4;
}

void cpu_counters_feed(struct cpu_counters *watch, const struct record *record)
{
	if (record->kind == RECORD_SAMPLE) {
		feed_sample(watch, record);
	} else if (record->kind == RECORD_EXIT) {
		attribution_exit(&watch->attribution, record);
	} else if (record->kind == RECORD_LOST) {
		watch->seen.lost += record->lost;
		watch->switches.events += watch->mode == MODE_TIMER ? 0 : record->lost;
		attribution_lose(&watch->attribution);
	} else if (record->kind == RECORD_THROTTLE || record->kind == RECORD_UNTHROTTLE) {
		feed_throttle(watch, record);
	}
}

void cpu_counters_measure(struct cpu_counters *watch, uint64_t now_ns)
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

static void retune(struct cpu_counters *watch, uint64_t now_ns)
{
	struct counter_reading reading;
	bool has_reading = false;

	for (int counter = 0; counter < COUNTERS; counter++) {
		typeof(*watch->overflows) *overflows = &watch->overflows[counter];
		uint64_t events = 0;

		if (!(counters_of(watch) & COUNTER_BIT(counter)) ||
		    !tuning_is_due(&overflows->tuning, overflows->samples, now_ns))
			continue;
		if (!has_reading && tuning_needs_count(&overflows->tuning, overflows->samples))
			has_reading = read_counters(watch, &reading);
		if (has_reading) {
			events = excess(reading.of[counter].count, overflows->count);
			overflows->count += events;
		}
		tuning_update(&overflows->tuning, events, now_ns);
		overflows->samples = 0;
		set_period(watch, counter, overflows->tuning.period);
	}
}

/* Linux 6.12 leaves a group's other members throttled until their period is set. */
static void end_throttles(struct cpu_counters *watch, uint64_t now_ns)
{
	for (int counter = 0; counter < COUNTERS; counter++) {
		uint64_t since_ns = watch->events[counter].throttled_ns;

		if (since_ns && excess(now_ns, since_ns) > MAX_THROTTLE_NS)
			event_set_period(watch->events[counter].fd, watch->events[counter].period);
	}
}

void cpu_counters_adapt(struct cpu_counters *watch, uint64_t switch_limit, uint64_t now_ns)
{
	enum cpu_mode mode;

	if (watch->is_dead)
		return;
	if (watch->switch_rate > (watch->mode == MODE_TIMER ? switch_limit / 2 : switch_limit))
		watch->stormy_until_ns = now_ns + CALM_NS;
	if (cpu_counters_is_statistical(watch) && !watch->attribution.counters_alternate &&
	    now_ns < watch->contended_until_ns && now_ns > watch->settled_ns + CONTENDED_SETTLE_NS)
		settle(watch, now_ns);
	mode = mode_for(watch, now_ns);
	if (mode != watch->mode)
		set_mode(watch, mode, now_ns);
	if (watch->mode != MODE_COUNTED_SWITCHES)
		retune(watch, now_ns);
	end_throttles(watch, now_ns);
}

void cpu_counters_begin_cut(struct cpu_counters *watch)
{
	struct group_values software;

	if (watch->is_dead)
		return;
	watch->cut_ns = monotonic_ns();
	/* Going offline breaks a group up, which shows even if the CPU has come back since. */
	if (event_read_group(watch->events[EVENT_PLAIN_SWITCH].fd, &software) < 0 ||
	    software.count < SOFTWARE_GROUP_SIZE)
		cpu_counters_abandon(watch);
	read_counters(watch, &watch->cut_reading);
}

bool cpu_counters_cut_is_ready(struct cpu_counters *watch)
{
	bool is_ready = watch->is_dead || watch->attribution.has_owner ||
			watch->attribution.time_ns >= watch->cut_ns;

	if (watch->mode == MODE_TIMER)
		return true;
	/* A switch names only the outgoing thread. One timer sample says who is running now. */
	set_period(watch, EVENT_TIMER, is_ready ? PERIOD_NEVER : GLIMPSE_PERIOD_NS);
	return is_ready;
}

void cpu_counters_end_cut(struct cpu_counters *watch)
{
	struct attribution *attribution = &watch->attribution;
	bool kept_up = true;

	if (watch->is_dead) {
		attribution_write_off(attribution, watch->cut_ns);
		return;
	}
	if (watch->mode != MODE_TIMER) {
		set_period(watch, EVENT_TIMER, PERIOD_NEVER);
		kept_up = attribution_cut(attribution, watch->cut_ns,
					  watch->mode == MODE_COUNTED_SWITCHES ? &watch->cut_reading
									       : NULL);
	}
	if (watch->mode != MODE_COUNTED_SWITCHES && counters_of(watch))
		kept_up = settle_reading(watch, &watch->cut_reading, watch->cut_ns);
	if (!kept_up)
		note_contention(watch, watch->cut_ns);
	watch->seen.was_statistical |= cpu_counters_is_statistical(watch);
}
