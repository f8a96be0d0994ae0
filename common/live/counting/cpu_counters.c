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

static unsigned int counters_of(const struct cpu_counters *cpu)
{
	return cpu->counters.plan->counters;
}

static int open_software_event(struct cpu_counters *cpu, enum cpu_event event, int leader_fd,
			       size_t ring_bytes)
{
	struct counter_target target = { .tid = -1, .cpu = cpu->id };
	uint64_t config =
		event == EVENT_TIMER ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_CONTEXT_SWITCHES;
	struct perf_event_attr attr = counter_target_attr(&target, SOFTWARE_EVENT(config));
	int fd;

	attr.disabled = leader_fd == NO_EVENT;
	/* A leader's clock must stand still when its counters' does. */
	attr.exclude_guest = event == EVENT_COUNTED_SWITCH && cpu->excludes_guests;
	if (event == EVENT_PLAIN_SWITCH) {
		attr.task = attr.comm = attr.comm_exec = attr.watermark = 1;
		attr.wakeup_watermark = (uint32_t)(ring_bytes / 4);
		if (cpu->rate_limits->precision != PRECISION_HIGH)
			attr.wakeup_watermark = MIN(ring_bytes * 3 / 8, WAKEUP_BYTES);
		cpu->wakeup_bytes = attr.wakeup_watermark;
	}
	fd = event_open(&attr, -1, cpu->id, leader_fd);
	cpu->events[event].fd = fd < 0 ? NO_EVENT : fd;
	return MIN(fd, 0);
}

/*
 * From Linux 6.16 a throttle stops a whole group, and names only its leader. With a leader that is
 * never throttled itself, that cannot be taken for the throttle of one counter on an older kernel.
 */
static int open_counters(struct cpu_counters *cpu, const struct counter_plan *plan)
{
	struct counter_target target = { .tid = -1, .cpu = cpu->id };
	int rc = plan->counters ? open_software_event(cpu, EVENT_COUNTED_SWITCH, NO_EVENT, 0) : 0;

	if (rc < 0)
		return rc;
	rc = counter_set_open(&cpu->counters, plan, &target, cpu->events[EVENT_COUNTED_SWITCH].fd);
	for (int event = 0; event < COUNTER_EVENTS; event++)
		cpu->events[event].fd = cpu->counters.fds[event];
	return rc;
}

int cpu_counters_open(struct cpu_counters *cpu, int id, const struct counter_plan *plan,
		      const struct rate_limits *rate_limits, size_t ring_bytes)
{
	int rc, owner_fd, timer_fd;

	*cpu = (struct cpu_counters){ .id = id, .rate_limits = rate_limits };
	for (int counter = 0; counter < COUNTERS; counter++)
		cpu->excludes_guests |= plan->codes[counter].excludes_guests;
	for (int event = 0; event < CPU_EVENTS; event++) {
		cpu->events[event].fd = NO_EVENT;
		cpu->events[event].period = PERIOD_NEVER;
	}
	/* The timer leads, because Linux 6.12 ends only a leader's throttle. */
	rc = open_software_event(cpu, EVENT_TIMER, NO_EVENT, 0);
	timer_fd = cpu->events[EVENT_TIMER].fd;
	if (!rc)
		rc = open_software_event(cpu, EVENT_PLAIN_SWITCH, timer_fd, ring_bytes);
	owner_fd = cpu->events[EVENT_PLAIN_SWITCH].fd;
	if (!rc)
		rc = ring_open(&cpu->ring, owner_fd, ring_bytes) ?: open_counters(cpu, plan);
	for (int event = 0; !rc && event < CPU_EVENTS; event++) {
		int fd = cpu->events[event].fd;

		if (fd != NO_EVENT)
			rc = event_id(fd, &cpu->events[event].id);
		if (!rc && fd != NO_EVENT && fd != owner_fd)
			rc = event_share_ring(fd, owner_fd);
	}
	if (rc < 0)
		return rc;
	return event_enable(timer_fd) ?: counter_set_enable(&cpu->counters);
}

void cpu_counters_abandon(struct cpu_counters *cpu)
{
	cpu->is_dead = true;
	cpu->end_ns = monotonic_ns();
}

void cpu_counters_stop(struct cpu_counters *cpu)
{
	event_disable(cpu->events[EVENT_TIMER].fd);
	event_disable(cpu->events[EVENT_PLAIN_SWITCH].fd);
	event_close(&cpu->events[EVENT_COUNTED_SWITCH].fd);
	for (int event = 0; event < COUNTER_EVENTS; event++) {
		event_close(&cpu->counters.fds[event]);
		cpu->events[event].fd = NO_EVENT;
	}
	for (int group = 0; group < COUNTER_GROUPS; group++)
		cpu->counters.leaders[group] = NO_EVENT;
	cpu_counters_abandon(cpu);
}

void cpu_counters_close(struct cpu_counters *cpu)
{
	birth_alarm_close(&cpu->alarm);
	ring_close(&cpu->ring);
	for (int event = CPU_EVENTS - 1; event >= COUNTER_EVENTS; event--)
		event_close(&cpu->events[event].fd);
	counter_set_close(&cpu->counters);
	attribution_free(&cpu->attribution);
}

static void set_period(struct cpu_counters *cpu, int event, uint64_t period)
{
	if (cpu->events[event].fd == NO_EVENT || cpu->events[event].period == period)
		return;
	cpu->events[event].period = period;
	if ((event < COUNTER_EVENTS ? counter_set_period : event_set_period)(cpu->events[event].fd,
									     period) < 0)
		cpu_counters_abandon(cpu);
	/* Both parts of RMA have one period, so that their samples weigh the same. */
	if (event == COUNTER_RMA)
		set_period(cpu, DISTANT_RMA, period);
}

static bool read_counters(struct cpu_counters *cpu, struct counter_reading *reading)
{
	*reading = (struct counter_reading){ 0 };
	if (!cpu->is_dead && counter_set_read(&cpu->counters, reading) < 0)
		cpu_counters_abandon(cpu);
	return !cpu->is_dead;
}

static void note_contention(struct cpu_counters *cpu, uint64_t now_ns)
{
	cpu->contended_until_ns = now_ns + CALM_NS;
	/* Groups that must alternate fall behind without any competitor. */
	cpu->seen.was_contended |= !cpu->attribution.counters_alternate;
}

/* A throttled counter stands still, while its times say that it runs. */
static void book_throttle(struct cpu_counters *cpu, enum counter counter, uint64_t now_ns)
{
	uint64_t *since_ns = &cpu->events[counter].throttled_ns;

	if (!*since_ns)
		return;
	cpu->seen.was_throttled = true;
	if (cpu->mode != MODE_COUNTED_SWITCHES)
		cpu->attribution.throttled_ns[counter] += excess(now_ns, *since_ns);
	*since_ns = MAX(*since_ns, now_ns);
}

static bool settle_reading(struct cpu_counters *cpu, const struct counter_reading *reading,
			   uint64_t now_ns)
{
	for (int counter = 0; counter < COUNTERS; counter++)
		book_throttle(cpu, counter, now_ns);
	cpu->settled_ns = now_ns;
	return attribution_settle(&cpu->attribution, reading);
}

static void settle(struct cpu_counters *cpu, uint64_t now_ns)
{
	struct counter_reading reading;

	if (counters_of(cpu) && read_counters(cpu, &reading) &&
	    !settle_reading(cpu, &reading, now_ns))
		note_contention(cpu, now_ns);
}

/* Finds out whether the counted switches have stopped because their group is off the PMU. */
static void check_counters(struct cpu_counters *cpu, uint64_t now_ns)
{
	int counter = __builtin_ctz(counters_of(cpu));
	struct counter_reading reading;

	if (read_counters(cpu, &reading) &&
	    counter_fell_behind(
		    counter_between(cpu->attribution.at.of[counter], reading.of[counter]))) {
		attribution_end_slice(&cpu->attribution, now_ns, &reading);
		note_contention(cpu, now_ns);
	}
}

bool cpu_counters_is_statistical(const struct cpu_counters *cpu)
{
	return cpu->mode == MODE_TIMER || (cpu->mode == MODE_PLAIN_SWITCHES && counters_of(cpu));
}

static void start_overflows(struct cpu_counters *cpu, enum counter counter, uint64_t now_ns)
{
	cpu->overflows[counter].tuning = rate_limits_counter_tuning(
		counter, cpu->rate_limits->overflow_rates[counter], now_ns);
	cpu->overflows[counter].samples = 0;
	cpu->overflows[counter].count = cpu->attribution.at.of[counter].count;
	set_period(cpu, counter, cpu->overflows[counter].tuning.period);
}

/* The new source of records starts before the old one stops, so that no switch falls between. */
static void set_mode(struct cpu_counters *cpu, enum cpu_mode mode, uint64_t now_ns)
{
	static const char *const names[] = { "stopped", "exact", "exact time", "statistical" };
	static const enum cpu_event sources[] = {
		[MODE_COUNTED_SWITCHES] = EVENT_COUNTED_SWITCH,
		[MODE_PLAIN_SWITCHES] = EVENT_PLAIN_SWITCH,
		[MODE_TIMER] = EVENT_TIMER,
	};
	enum cpu_mode old = cpu->mode;

	log_write(LOG_EVENTS, "CPU %d: %s, at %llu switches a second", cpu->id, names[mode],
		  (unsigned long long)cpu->switch_rate);
	set_period(cpu, sources[mode],
		   mode == MODE_TIMER ? NS_PER_S / cpu->rate_limits->timer_rate : 1);
	cpu->mode_since_ns = monotonic_ns();
	for (int counter = 0; counter < COUNTERS; counter++) {
		if (mode == MODE_COUNTED_SWITCHES)
			set_period(cpu, counter, PERIOD_NEVER);
		else if (cpu->events[counter].period == PERIOD_NEVER)
			start_overflows(cpu, counter, now_ns);
	}
	if (old == MODE_COUNTED_SWITCHES && now_ns < cpu->contended_until_ns)
		check_counters(cpu, now_ns);
	else if (old != MODE_STOPPED && mode == MODE_COUNTED_SWITCHES)
		settle(cpu, now_ns);
	if (old != MODE_STOPPED)
		set_period(cpu, sources[old], PERIOD_NEVER);
	if (old == MODE_TIMER)
		attribution_resume_switches(&cpu->attribution);
	cpu->mode = mode;
	cpu->switch_count = 0;
	cpu->seen.was_statistical |= cpu_counters_is_statistical(cpu);
}

static enum cpu_mode mode_for(const struct cpu_counters *cpu, uint64_t now_ns)
{
	if (now_ns < cpu->stormy_until_ns)
		return MODE_TIMER;
	/* A switch can carry the values of one group only. */
	if (!counters_of(cpu) || cpu->counters.leaders[1] != NO_EVENT ||
	    cpu->rate_limits->precision == PRECISION_LOW || now_ns < cpu->contended_until_ns)
		return MODE_PLAIN_SWITCHES;
	return MODE_COUNTED_SWITCHES;
}

void cpu_counters_start(struct cpu_counters *cpu, struct tasks *tasks)
{
	struct counter_reading reading;
	uint64_t now_ns = monotonic_ns();

	set_mode(cpu, mode_for(cpu, now_ns), now_ns);
	read_counters(cpu, &reading);
	now_ns = monotonic_ns();
	attribution_init(&cpu->attribution, tasks, counters_of(cpu), now_ns);
	cpu->attribution.at = reading;
	cpu->attribution.counters_alternate = cpu->counters.leaders[1] != NO_EVENT;
	cpu->switches.start_ns = cpu->settled_ns = now_ns;
	cpu->check_if_silent = true;
}

static void feed_switch(struct cpu_counters *cpu, const struct record *record, bool is_counted)
{
	struct counter_reading reading = { 0 };

	/* The event of the previous mode reports once more after it has been stopped. */
	if (cpu->mode == MODE_TIMER || (is_counted != (cpu->mode == MODE_COUNTED_SWITCHES) &&
					record->time_ns > cpu->mode_since_ns))
		return;
	cpu->switches.events++;
	if (is_counted && cpu->mode == MODE_COUNTED_SWITCHES &&
	    counter_reading_take(&reading, &cpu->counters, 0, &record->group)) {
		if (!attribution_switch(&cpu->attribution, record, &reading))
			note_contention(cpu, record->time_ns);
	} else {
		attribution_switch(&cpu->attribution, record, NULL);
	}
}

static void feed_timer(struct cpu_counters *cpu, const struct record *record)
{
	uint64_t switch_count = record->group.count > 1 ? record->group.values[1] : 0;

	if (cpu->mode != MODE_TIMER) {
		attribution_glimpse(&cpu->attribution, record);
		return;
	}
	if (cpu->switch_count)
		cpu->switches.events += excess(switch_count, cpu->switch_count);
	cpu->switch_count = switch_count;
	attribution_tick(&cpu->attribution, record, cpu->events[EVENT_TIMER].period);
}

static int event_of(const struct cpu_counters *cpu, const struct record *record)
{
	int event = CPU_EVENTS - 1;

	while (event >= 0 && cpu->events[event].id != record->event_id)
		event--;
	return event;
}

/*
 * From Linux 6.3, all samples of one switch bear the id of the event that took it first, which may
 * be another program's. The size of the group tells ours apart, unless there is just one counter.
 */
static bool is_counted_switch(const struct cpu_counters *cpu, int event,
			      const struct record *record)
{
	unsigned int counters = counters_of(cpu);

	if (!counters || counters & (counters - 1) || cpu->counters.plan->has_distant_rma)
		return record->group.count > SOFTWARE_GROUP_SIZE;
	return event < 0 ? cpu->mode == MODE_COUNTED_SWITCHES : event == EVENT_COUNTED_SWITCH;
}

static void feed_sample(struct cpu_counters *cpu, const struct record *record)
{
	int event = event_of(cpu, record);

	cpu->seen.samples++;
	if (event == EVENT_TIMER) {
		feed_timer(cpu, record);
	} else if (event < 0 || event >= COUNTER_EVENTS) {
		feed_switch(cpu, record, is_counted_switch(cpu, event, record));
	} else if (cpu->mode != MODE_COUNTED_SWITCHES) {
		cpu->overflows[counter_of_event(event)].samples++;
		attribution_overflow(&cpu->attribution, record, counter_of_event(event),
				     cpu->events[event].period);
	}
}

static void note_throttle(struct cpu_counters *cpu, enum counter counter,
			  const struct record *record)
{
	book_throttle(cpu, counter, record->time_ns);
	cpu->seen.was_throttled = true;
	cpu->events[counter].throttled_ns = record->kind == RECORD_THROTTLE ? record->time_ns : 0;
}

/* The counted switch is named only as the leader of a group that has stopped as a whole. */
static void feed_throttle(struct cpu_counters *cpu, const struct record *record)
{
	const struct counter_plan *plan = cpu->counters.plan;
	int event = event_of(cpu, record);

	for (int counter = 0; counter < COUNTERS; counter++)
		if (plan->counters & COUNTER_BIT(counter) &&
		    (event == counter || (event == DISTANT_RMA && counter == COUNTER_RMA) ||
		     (event == EVENT_COUNTED_SWITCH && !plan->group_of[counter])))
			note_throttle(cpu, counter, record);
	/* Switches go unreported meanwhile. */
	if (event == EVENT_COUNTED_SWITCH && cpu->mode == MODE_COUNTED_SWITCHES)
		attribution_lose(&cpu->attribution);
}

bool cpu_counters_is_filling(struct cpu_counters *cpu)
{
	ring_refresh(&cpu->ring);
	return cpu->ring.head - cpu->ring.tail >= cpu->wakeup_bytes * 3 / 4;
}

void cpu_counters_feed(struct cpu_counters *cpu, const struct record *record)
{
	if (record->kind == RECORD_SAMPLE) {
		feed_sample(cpu, record);
	} else if (record->kind == RECORD_EXIT) {
		attribution_exit(&cpu->attribution, record);
	} else if (record->kind == RECORD_LOST) {
		cpu->seen.lost += record->lost;
		cpu->switches.events += cpu->mode == MODE_TIMER ? 0 : record->lost;
		attribution_lose(&cpu->attribution);
	} else if (record->kind == RECORD_THROTTLE || record->kind == RECORD_UNTHROTTLE) {
		feed_throttle(cpu, record);
	}
}

void cpu_counters_measure(struct cpu_counters *cpu, uint64_t now_ns)
{
	uint64_t elapsed_ns = excess(now_ns, cpu->switches.start_ns);
	uint64_t rate = share_of(cpu->switches.events, NS_PER_S, MAX(elapsed_ns, WINDOW_NS));

	if (elapsed_ns < WINDOW_NS) {
		cpu->switch_rate = MAX(cpu->switch_rate, rate);
		return;
	}
	if (!rate && cpu->check_if_silent && cpu->mode == MODE_COUNTED_SWITCHES)
		check_counters(cpu, now_ns);
	cpu->check_if_silent = rate >= BUSY_SWITCH_RATE;
	cpu->switch_rate = rate;
	cpu->switches = (struct rate_window){ now_ns, 0 };
}

static void retune(struct cpu_counters *cpu, uint64_t now_ns)
{
	struct counter_reading reading;
	bool has_reading = false;

	for (int counter = 0; counter < COUNTERS; counter++) {
		typeof(*cpu->overflows) *overflows = &cpu->overflows[counter];
		uint64_t events = 0;

		if (!(counters_of(cpu) & COUNTER_BIT(counter)) ||
		    !tuning_is_due(&overflows->tuning, overflows->samples, now_ns))
			continue;
		if (!has_reading && tuning_needs_count(&overflows->tuning, overflows->samples))
			has_reading = read_counters(cpu, &reading);
		if (has_reading) {
			events = excess(reading.of[counter].count, overflows->count);
			overflows->count += events;
		}
		tuning_update(&overflows->tuning, events, now_ns);
		overflows->samples = 0;
		set_period(cpu, counter, overflows->tuning.period);
	}
}

/* Linux 6.12 leaves a group's other members throttled until their period is set. */
static void end_throttles(struct cpu_counters *cpu, uint64_t now_ns)
{
	for (int event = 0; event < COUNTER_EVENTS; event++) {
		uint64_t since_ns = cpu->events[counter_of_event(event)].throttled_ns;

		if (since_ns && excess(now_ns, since_ns) > MAX_THROTTLE_NS &&
		    cpu->events[event].fd != NO_EVENT)
			counter_set_period(cpu->events[event].fd, cpu->events[event].period);
	}
}

void cpu_counters_adapt(struct cpu_counters *cpu, uint64_t switch_limit, uint64_t now_ns)
{
	enum cpu_mode mode;

	if (cpu->is_dead)
		return;
	if (cpu->switch_rate > (cpu->mode == MODE_TIMER ? switch_limit / 2 : switch_limit))
		cpu->stormy_until_ns = now_ns + CALM_NS;
	if (cpu_counters_is_statistical(cpu) && !cpu->attribution.counters_alternate &&
	    now_ns < cpu->contended_until_ns && now_ns > cpu->settled_ns + CONTENDED_SETTLE_NS)
		settle(cpu, now_ns);
	mode = mode_for(cpu, now_ns);
	if (mode != cpu->mode)
		set_mode(cpu, mode, now_ns);
	if (cpu->mode != MODE_COUNTED_SWITCHES)
		retune(cpu, now_ns);
	end_throttles(cpu, now_ns);
}

void cpu_counters_take_reading(struct cpu_counters *cpu)
{
	struct group_values software;

	if (cpu->is_dead)
		return;
	cpu->end_ns = monotonic_ns();
	/* Going offline breaks a group up, which shows even if the CPU has come back since. */
	if (event_read_group(cpu->events[EVENT_PLAIN_SWITCH].fd, &software) < 0 ||
	    software.count < SOFTWARE_GROUP_SIZE)
		cpu_counters_abandon(cpu);
	read_counters(cpu, &cpu->end_reading);
}

bool cpu_counters_can_end_interval(struct cpu_counters *cpu)
{
	bool is_ready = cpu->is_dead || cpu->attribution.has_owner ||
			cpu->attribution.time_ns >= cpu->end_ns;

	if (cpu->mode == MODE_TIMER)
		return true;
	/* A switch names only the outgoing thread. One timer sample says who is running now. */
	set_period(cpu, EVENT_TIMER, is_ready ? PERIOD_NEVER : GLIMPSE_PERIOD_NS);
	return is_ready;
}

void cpu_counters_end_interval(struct cpu_counters *cpu)
{
	struct attribution *attribution = &cpu->attribution;
	bool kept_up = true;

	if (cpu->is_dead) {
		attribution_write_off(attribution, cpu->end_ns);
		return;
	}
	if (cpu->mode != MODE_TIMER) {
		set_period(cpu, EVENT_TIMER, PERIOD_NEVER);
		kept_up = attribution_end_slice(
			attribution, cpu->end_ns,
			cpu->mode == MODE_COUNTED_SWITCHES ? &cpu->end_reading : NULL);
	}
	if (cpu->mode != MODE_COUNTED_SWITCHES && counters_of(cpu))
		kept_up = settle_reading(cpu, &cpu->end_reading, cpu->end_ns);
	if (!kept_up)
		note_contention(cpu, cpu->end_ns);
	cpu->seen.was_statistical |= cpu_counters_is_statistical(cpu);
}
