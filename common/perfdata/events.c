#include "events.h"

#include "big_endian.h"
#include "platform/arch.h"

enum {
	/* WEIGHT_STRUCT, which older kernel headers lack, and the plain one. */
	SAMPLE_ANY_WEIGHT = 1 << 24 | PERF_SAMPLE_WEIGHT,
	BEFORE_SAMPLE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
	BEFORE_SAMPLE_ID = BEFORE_SAMPLE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	AFTER_TRAILER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
	AFTER_TRAILER_TIME = AFTER_TRAILER_ID | PERF_SAMPLE_ID,
};

enum {
	IBS_ONLY_L3_MISSES = 1 << 16,
	IBS_LATENCY_MASK = 0xfff,
	/* The events that take a threshold. */
	LOADS_OF_NEHALEM = 0x100b,
	LOADS_OF_CORE = 0x01cd,
	LOADS_OF_ATOM = 0x05d0,
	/* Its samples are marked as loads by most kernels. */
	STORES_OF_ATOM = 0x06d0,
};

/* The distance to @field across @others and one more word, or 0 if there is no such field. */
static size_t distance_to(uint64_t sample_type, uint64_t field, uint64_t others)
{
	return sample_type & field
		       ? (1 + (size_t)__builtin_popcountll(sample_type & others)) * sizeof(uint64_t)
		       : 0;
}

static void locate_ids(struct events *events, const struct record_format *format)
{
	uint64_t sample_type = format->sample_type;

	if (sample_type & PERF_SAMPLE_IDENTIFIER) {
		events->sample_id_at = events->trailer_id_at = sizeof(uint64_t);
	} else {
		events->sample_id_at = distance_to(sample_type, PERF_SAMPLE_ID, BEFORE_SAMPLE_ID);
		events->trailer_id_at = distance_to(sample_type, PERF_SAMPLE_ID, AFTER_TRAILER_ID);
	}
	if (!format->has_trailer)
		events->trailer_id_at = 0;
}

static struct recorded_event event_of(struct scan bytes)
{
	struct perf_event_attr attr = { 0 };
	struct record_format format;

	memcpy(&attr, bytes.at, MIN(bytes.left, sizeof(attr)));
	if (bytes.is_big_endian)
		swap_attr(&attr);
	format = record_format_of(&attr);
	format.has_swapped_pairs = bytes.is_big_endian;
	return (struct recorded_event){
		.format = format,
		.type = attr.type,
		.config = attr.config,
		.config1 = attr.config1,
		.period = attr.freq ? 0 : attr.sample_period,
		.is_precise = attr.precise_ip,
		.sample_time_at =
			distance_to(attr.sample_type, PERF_SAMPLE_TIME, BEFORE_SAMPLE_TIME),
		.trailer_time_at = attr.sample_id_all
					   ? distance_to(attr.sample_type, PERF_SAMPLE_TIME,
							 AFTER_TRAILER_TIME)
					   : 0,
		.counter = NO_COUNTER,
	};
}

int events_add(struct events *events, struct scan attr, struct scan ids)
{
	struct recorded_event *event;

	if (events->count == MAX_EVENTS)
		return limit_passed(&events->passed, MAX_EVENTS, "events");
	if (events->by_id.count + ids.left / sizeof(uint64_t) > MAX_EVENT_IDS)
		return limit_passed(&events->passed, MAX_EVENT_IDS, "event ids");
	event = emalloc(sizeof(*event));
	*event = event_of(attr);
	array_append(events, event);
	event->number = (uint32_t)events->count;
	if (events->count == 1)
		locate_ids(events, &event->format);
	memset(events->recent, 0, sizeof(events->recent));
	while (ids.left >= sizeof(uint64_t))
		idmap_put(&events->by_id, scan_u64(&ids), event);
	return 0;
}

void events_free(struct events *events)
{
	array_for_each(event, events)
		free(*event);
	array_free(events);
	idmap_free(&events->by_id);
}

static bool has_role(const struct recorded_event *event, const struct platform *platform,
		     enum event_role role)
{
	return event->type == PERF_TYPE_RAW && platform->events[role].name &&
	       event->config == platform->events[role].config;
}

static int counter_of(const struct recorded_event *event, const struct platform *platform)
{
	/* On a hybrid CPU, the upper half names the kind of core. */
	uint32_t generic = event->type == PERF_TYPE_HARDWARE ? (uint32_t)event->config : UINT32_MAX;

	if (generic == PERF_COUNT_HW_CPU_CYCLES || has_role(event, platform, ROLE_CYCLES))
		return COUNTER_CYCLES;
	if (generic == PERF_COUNT_HW_INSTRUCTIONS || has_role(event, platform, ROLE_INSTRUCTIONS))
		return COUNTER_INSTRUCTIONS;
	return NO_COUNTER;
}

static void choose_sampler(struct recorded_event *event, const struct environment *environment)
{
	const struct cpu_identity *cpu = &environment->cpu;
	uint64_t sample_type = event->format.sample_type;
	bool is_of_a_pmu = event->type == PERF_TYPE_RAW || event->type >= PERF_TYPE_MAX;
	bool is_power = environment->platform->arch == &powerpc_arch;
	bool may_be_intel = !strcmp(cpu->vendor, "GenuineIntel") ||
			    (!*cpu->vendor && cpu->implementer < 0 && !is_power);

	if (event->type == environment->ibs_type &&
	    sample_type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_RAW)) {
		event->plan.sampler = &ibs_sampler;
		event->plan.has_erratum_1293 = ibs_has_erratum_1293(cpu);
		event->plan.hitm = sampler_hitm_detection(&ibs_sampler, platform_find(cpu));
		event->sampler_name = ibs_sampler.name;
	} else if (is_of_a_pmu && event->counter == NO_COUNTER &&
		   sample_type & PERF_SAMPLE_DATA_SRC) {
		/* Its decoder needs only the data source, whichever hardware gave that. */
		event->plan.sampler = &pebs_sampler;
		if (may_be_intel && (uint16_t)event->config == STORES_OF_ATOM)
			event->plan.events[0].purpose = PURPOSE_STORES;
		event->sampler_name = is_power ? marked_sampler.name : "perf";
		if (may_be_intel && event->is_precise)
			event->sampler_name = pebs_sampler.name;
	}
}

static void note_filters(struct events *events, const struct recorded_event *event)
{
	uint16_t code = (uint16_t)event->config, min_latency = 0;

	if (event->plan.sampler == &ibs_sampler) {
		events->only_l3_misses |= (event->config & IBS_ONLY_L3_MISSES) != 0;
		events->hitm = event->plan.hitm;
		min_latency = event->config1 & IBS_LATENCY_MASK;
	} else if (event->plan.sampler &&
		   (code == LOADS_OF_NEHALEM || code == LOADS_OF_CORE || code == LOADS_OF_ATOM)) {
		min_latency = (uint16_t)event->config1;
	}
	events->min_latency = MAX(events->min_latency, min_latency);
}

/* Without a PMU, perf samples a clock in the place of cycles. */
static bool stands_for_cycles(const struct events *events, const struct recorded_event *clock)
{
	if (clock->type != PERF_TYPE_SOFTWARE ||
	    (clock->config != PERF_COUNT_SW_CPU_CLOCK && clock->config != PERF_COUNT_SW_TASK_CLOCK))
		return false;
	for (size_t i = 0; i < events->count; i++)
		if (events->items[i] != clock && (events->items[i]->type != PERF_TYPE_SOFTWARE ||
						  events->items[i]->config != PERF_COUNT_SW_DUMMY))
			return false;
	return true;
}

void events_classify(struct events *events, const struct environment *environment)
{
	while (events->classified < events->count) {
		struct recorded_event *event = events->items[events->classified++];
		uint64_t sample_type = event->format.sample_type;

		event->counter = stands_for_cycles(events, event)
					 ? COUNTER_CYCLES
					 : counter_of(event, environment->platform);
		choose_sampler(event, environment);
		note_filters(events, event);
		if (event->counter != NO_COUNTER)
			events->counters |= COUNTER_BIT(event->counter);
		/* `perf record -d` asks any event for a data source. Those must show one first. */
		if (event->plan.sampler == &ibs_sampler ||
		    (event->plan.sampler && event->is_precise && sample_type & SAMPLE_ANY_WEIGHT))
			events->sampler_name = event->sampler_name;
		if (event->type != PERF_TYPE_SOFTWARE || event->config != PERF_COUNT_SW_DUMMY)
			events->have_cpus |= (sample_type & PERF_SAMPLE_CPU) != 0;
	}
}

/* False if the record has no word at that distance from its start or, unless a sample, its end. */
static inline bool read_word(const uint8_t *record, size_t distance, uint64_t *word)
{
	struct perf_event_header header = record_header(record);

	if (!distance || distance + sizeof(*word) > header.size)
		return false;
	memcpy(word,
	       record + (header.type == PERF_RECORD_SAMPLE ? distance : header.size - distance),
	       sizeof(*word));
	return true;
}

static const struct recorded_event *event_with_id(struct events *events, uint64_t id)
{
	struct idmap_slot *recent = &events->recent[id % RECENT_EVENT_IDS];

	if (recent->id != id || !recent->value)
		*recent = (struct idmap_slot){ id, idmap_get(&events->by_id, id) };
	return recent->value;
}

const struct recorded_event *events_identify(struct events *events, const uint8_t *record,
					     uint64_t *time_ns)
{
	bool is_sample = record_header(record).type == PERF_RECORD_SAMPLE;
	const struct recorded_event *event = events->count ? events->items[0] : NULL;
	uint64_t id, time;

	/* The records that perf makes up have id 0, and the layout of the first event. */
	if (events->count > 1 &&
	    read_word(record, is_sample ? events->sample_id_at : events->trailer_id_at, &id) &&
	    id) {
		const struct recorded_event *named = event_with_id(events, id);

		if (named || is_sample)
			event = named;
	}
	if (event &&
	    read_word(record, is_sample ? event->sample_time_at : event->trailer_time_at, &time) &&
	    time < END_OF_TIME)
		*time_ns = time;
	return event;
}
