/* The samples of one interval, summed up in bounded size. Entries refer to each other by index. */
#ifndef NUMATOP_FRAME_PROFILE_H
#define NUMATOP_FRAME_PROFILE_H
#include "base/hash_table.h"
#include "frame/field.h"
#include "frame/task_key.h"
#include "frame/usage.h"
#include "host/page_ranges.h"
#include "perf/memory.h"

#define MAX_CACHE_LINE_BYTES 256
#define REGION_BYTES (2ULL << 20)
#define MAX_CALL_DEPTH 129
/* Of each table in an interval's profile: under 50 MiB if all are full. */
#define PROFILE_LIMIT (1 << 17)
#define TOTAL_PROFILE_LIMIT (1 << 19)
/* In place of a location's caller: the location is a variable, not code. */
#define DATA_LOCATION (NO_ENTRY - 1)

/* What was sampled. The counters' overflows come first, numbered as in enum counter. */
enum sampled_event {
	SAMPLED_LOAD = 16,
	SAMPLED_STORE,
	/* The software sampler's timer found the thread: */
	SAMPLED_STALL,	 /* waiting for data at a known address */
	SAMPLED_HIDDEN,	 /* perhaps waiting, but the address cannot be had */
	SAMPLED_NO_DATA, /* computing, or using its stack or a global */
	SAMPLED_MOVED,	 /* no sample, but the weight of a stall whose page soon changed its node */
	SAMPLED_EVENTS
};

/* Only loads and stalls have one. */
enum locality {
	LOCALITY_NONE, /* it did not reach memory, or we cannot tell whose */
	LOCALITY_LOCAL,
	LOCALITY_REMOTE,
	LOCALITIES
};

enum area_kind {
	AREA_MAPPING,
	AREA_UNKNOWN,
	AREA_KERNEL,
	AREA_GUEST,
	AREA_UNRESOLVED,
	AREA_KINDS
};

/*
 * Periods are retuned as the traffic changes, so shares and means go by weight: the period that a
 * sample was taken at, which is how many events it stands for.
 */
/* clang-format off */
#define SAMPLE_SUM_FIELDS(FIELD) \
	FIELD(1, uint64_t, samples, SUM) \
	FIELD(2, uint64_t, timed, SUM) /* those that have a latency */ \
	FIELD(3, uint64_t, cycles, SUM) /* the sum of those latencies */ \
	FIELD(4, double, weight, SUM) \
	FIELD(5, double, timed_weight, SUM) \
	FIELD(6, double, weighted_cycles, SUM) \
	FIELD(7, double, squared_weights, SUM) \
	FIELD(8, uint64_t, pages, SUM) /* stalls that were their interval's first on their page */
/* clang-format on */

struct sample_sum {
	SAMPLE_SUM_FIELDS(FIELD_DECLARE)
};

struct profile_process {
	struct {
		uint64_t start_ns, pid;
	} key;
};

struct profile_area {
	struct {
		uint64_t start;
		uint64_t identity; /* tells a mapping from another that took its place */
		uint32_t process;
		uint32_t kind; /* enum area_kind */
	} key;
	uint64_t end, offset, inode;
	dev_t device;
	char *name; /* untrusted */
	bool is_executable, is_shared;
};

/* A place in code together with the calls that led there, or a place in a file's data. */
struct profile_location {
	struct {
		uint64_t address; /* in a caller, one byte back, which is inside the call */
		uint32_t area;	  /* for data, the one that names it */
		uint32_t caller;  /* a location, NO_ENTRY or DATA_LOCATION */
	} key;
	char *name, *source; /* untrusted; NULL until they are found, if ever */
	/*
	 * Likewise. For code, the functions that were inlined there, from the innermost: a line for
	 * each with its name, a tab and the source of its call. For data, the member.
	 */
	char *detail;
	uint64_t name_offset, bytes; /* in and of its symbol, which may be known without a name */
	bool was_looked_up;
};

/* Recordings hold these numbers. */
enum object_kind {
	OBJECT_ALLOCATED, /* its large blocks and mappings */
	OBJECT_TOUCHED,	  /* only its first touch is known */
	OBJECT_STACK,
	OBJECT_SMALL, /* the small blocks of a site */
	OBJECT_KINDS
};

/* The part of an object that one piece of code touched first, on one node. */
struct profile_object {
	struct {
		uint64_t identity; /* in its process: a hash of the call stack, or a stack's TID */
		uint32_t process;
		uint32_t kind;	      /* enum object_kind */
		uint32_t first_touch; /* a location, or NO_ENTRY */
		int32_t touch_node;
	} key;
	uint32_t site;	  /* the location of the allocation, or NO_ENTRY */
	uint64_t bytes;	  /* the most that the whole object had */
	uint64_t touches; /* page faults */
};

/* Samples that agree in everything that a view can tell apart. Indexes may be NO_ENTRY. */
struct hist_entry {
	struct {
		uint32_t process;
		pid_t tid;
		uint32_t area; /* of the data */
		uint32_t location, variable;
		int16_t cpu_node, memory_node;
		uint8_t event, level, locality, is_hitm;
		uint32_t object_number; /* its index plus one, or 0 */
	} key;
	struct sample_sum sum;
};

struct profile_latency {
	struct {
		uint32_t process;
		pid_t tid;
		uint32_t cycles; /* rounded down to seven significant bits */
		uint32_t locality;
	} key;
	uint64_t samples;
	double weight;
};

/* A page of the process in focus, or else a region: its part of REGION_BYTES, on one node. */
struct profile_page {
	struct {
		uint64_t address;
		uint32_t process;
		pid_t tid;
		int64_t node;
	} key;
	struct sample_sum sum;
};

/* What one piece of code in one thread did to one address in a cache line. */
struct line_access {
	struct {
		uint64_t line; /* the same in every process that shares it */
		uint64_t address;
		uint32_t process;
		pid_t tid;
		uint32_t location, variable;
	} key;
	uint32_t area; /* of the data */
	uint64_t loads, stores, atomics, hitm;
};

/* Where the pages of one area are, if that was requested. */
struct profile_ranges {
	pid_t pid;
	uint64_t start, end;
	bool is_read;
	int failure;
	struct page_ranges pages;
};

/* A total takes these only from a profile that has a sampler. */
/* clang-format off */
#define SAMPLER_FIELDS(FIELD) \
	FIELD(1, char[8], sampler, LAST) /* "" without memory samples */ \
	FIELD(19, bool, is_estimated, LAST) /* by the software sampler */ \
	FIELD(17, uint32_t, min_latency, LAST) /* of the loads that it takes */ \
	FIELD(18, bool, only_l3_misses, LAST) \
	FIELD(21, enum hitm_detection, hitm, LAST, HITM_DETECTIONS, HITM_UNKNOWN)

#define PROFILE_FIELDS(FIELD) \
	FIELD(2, char *, absence, BY_HAND) /* why the hardware gave no samples, and the remedy */ \
	FIELD(3, unsigned int, counters, OR) /* the COUNTER_BITs whose overflows were sampled */ \
	FIELD(4, bool, has_chains, OR) \
	FIELD(5, bool, has_lines, OR) \
	FIELD(6, bool, has_regions, OR) \
	FIELD(7, uint64_t, nominal_khz, LAST) \
	FIELD(8, uint64_t, simplified, SUM) /* samples past the bounds, without code or line */ \
	FIELD(9, uint64_t, dropped, SUM) /* those that are not counted at all */ \
	FIELD(20, bool, pages_migrated, OR) /* while it was estimated */ \
	/* Of the CPU's caches, or 0: see profile_line_bytes(). */ \
	FIELD(22, uint32_t, line_bytes, LAST, MAX_CACHE_LINE_BYTES + 1, 0) \
	FIELD(23, bool, has_objects, OR) \
	FIELD(24, uint64_t, objects_left_out, SUM) /* allocations and touches past the bounds */
/* clang-format on */

struct profile {
	SAMPLER_FIELDS(FIELD_DECLARE)
	PROFILE_FIELDS(FIELD_DECLARE)
	bool has_untracked_objects; /* until its frame has the note */
	bool lacks_data_mappings;   /* no view needed them */
	pid_t focus;	 /* the process whose every mapping and sampled page is here, or 0 */
	bool omits_code; /* while it is filled: no view needs locations, so entries have none */
	size_t limit;	 /* on the entries of each table */

	ARRAY(struct profile_process) processes;
	ARRAY(struct profile_area) areas;
	ARRAY(struct profile_location) locations; /* a caller comes before its callees */
	ARRAY(struct profile_object) objects;
	ARRAY(struct hist_entry) entries;
	ARRAY(struct profile_latency) latencies;
	ARRAY(struct profile_page) pages;
	ARRAY(struct line_access) line_accesses;
	struct profile_ranges ranges;

	struct {
		struct hash_table processes, areas, locations, objects, entries, latencies, pages,
			line_accesses;
	} index;
};

struct profile *profile_new(size_t limit);
void profile_free(struct profile *profile); /* accepts NULL */

/* These give the index of an entry with that key, new if need be, or NO_ENTRY past the limit. */
uint32_t profile_add_process(struct profile *profile, struct task_key key);
uint32_t profile_add_area(struct profile *profile, const struct profile_area *area);
uint32_t profile_add_location(struct profile *profile, uint64_t address, uint32_t area,
			      uint32_t caller);
uint32_t profile_add_object(struct profile *profile, const struct profile_object *object);

/* These add to the entry with that key, and count what does not fit. */
void profile_add_entry(struct profile *profile, struct hist_entry entry);
void profile_add_latency(struct profile *profile, const struct profile_latency *latency);
void profile_add_page(struct profile *profile, const struct profile_page *page);
void profile_add_line_access(struct profile *profile, const struct line_access *line_access);

/*
 * Adds @more to @sum. If there is a @kept, by @more's indexes, the samples of the other processes
 * lose their task, code and data. */
void profile_merge(struct profile *sum, const struct profile *more, const bool *kept);
/* By their indexes, whether a view can show the `detail` of the locations. The caller frees it. */
bool *profile_wanted_details(const struct profile *profile);
/* The mapping that @area stands for. It borrows the area's name. */
struct maps_entry profile_area_mapping(const struct profile_area *area);

static inline void sample_sum_add(struct sample_sum *sum, const struct sample_sum *more)
{
	SAMPLE_SUM_FIELDS(FIELD_MERGE)
}

/* How many samples of equal weight would give a share as surely as these do. */
static inline double sample_sum_worth(const struct sample_sum *sum)
{
	return sum->squared_weights ? sum->weight * sum->weight / sum->squared_weights : 0;
}

/* A recording that does not say is from a CPU with lines of 64 bytes. */
static inline uint32_t profile_line_bytes(const struct profile *profile)
{
	return profile->line_bytes ?: 64;
}

static inline struct task_key profile_process_key(const struct profile *profile, uint32_t index)
{
	const struct profile_process *process = &profile->processes.items[index];

	return (struct task_key){ (pid_t)process->key.pid, process->key.start_ns };
}
#endif
