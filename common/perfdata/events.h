/* The events of a file: which one wrote a record, and what its samples are. */
#ifndef NUMATOP_PERFDATA_EVENTS_H
#define NUMATOP_PERFDATA_EVENTS_H
#include "base/idmap.h"
#include "environment.h"
#include "frame/usage.h"
#include "platform/sampler.h"

#define NO_COUNTER (-1)
#define RECENT_EVENT_IDS 64

struct recorded_event {
	uint32_t number; /* its index among the events, plus 1 */
	struct record_format format;
	uint32_t type;
	uint64_t config, config1;
	uint64_t period; /* of samples that do not give their own; 0 if unknown */
	bool is_precise;
	/* Where the time is, in bytes from a sample's start and from another record's end; or 0. */
	size_t sample_time_at, trailer_time_at;
	/* Once it is classified: */
	struct sampler_plan plan; /* without a sampler if no sample can be a memory access */
	const char *sampler_name;
	int counter; /* enum counter, or NO_COUNTER */
};

/* A zeroed one is empty. */
struct events {
	ARRAY_FIELDS(struct recorded_event *);
	struct idmap by_id;
	struct idmap_slot recent[RECENT_EVENT_IDS];
	size_t sample_id_at, trailer_id_at; /* as for the time; all events agree on these */
	size_t classified;
	struct limit passed;
	/* Of the classified ones: */
	const char *sampler_name; /* NULL unless one is meant to sample memory */
	unsigned int counters;
	uint32_t min_latency; /* the highest threshold on loads */
	enum hitm_detection hitm;
	bool have_cpus, only_l3_misses;
};

/* Returns 0, or -E2BIG with `passed` set. */
int events_add(struct events *events, struct scan attr, struct scan ids);
void events_free(struct events *events);
/* Classifies the events that are new since the last call. @environment is settled. */
void events_classify(struct events *events, const struct environment *environment);

/* The event that wrote one of the kernel's records, or NULL. Sets *@time_ns if it has a time. */
const struct recorded_event *events_identify(struct events *events, const uint8_t *record,
					     uint64_t *time_ns);
#endif
