/* A profile's samples, grouped in the ways that the views show them. No I/O. */
#ifndef NUMATOP_MODEL_SAMPLES_H
#define NUMATOP_MODEL_SAMPLES_H
#include "model/model.h"

/* What a call chain led to. The counters come first, numbered as in enum counter. */
enum chain_event {
	CHAIN_CACHE = COUNTERS, /* a load that is neither RMA nor LMA */
	CHAIN_STORE,
	CHAIN_LOAD, /* any */
	CHAIN_EACH, /* all but the previous, kept apart */
	CHAIN_EVENTS
};

enum sharing {
	SHARING_UNKNOWN,
	SHARING_FALSE,
	SHARING_TRUE
};

enum percentile {
	P50,
	P90,
	P99,
	PERCENTILES
};

struct sample_filter {
	const struct model *model; /* it must have a profile */
	bool *processes;	   /* by the profile's indexes */
	uint32_t *pools;     /* likewise: the process that stands for each one's group; or NULL */
	pid_t tid;	     /* 0: any */
	uint64_t area_start; /* of the data; 0: any */
	uint64_t area_end;   /* for regions */
	uint64_t line;	     /* for offsets; 0: any */
	enum chain_event event; /* for chains */
	bool merges_sites; /* for objects: one row for each name, as two builds can agree on that */
	const uint64_t *object_keys; /* for that grouper's own use */
};

/* The functions of a call stack from the innermost, inlined ones too. All are untrusted. */
struct named_frames {
	struct strings names;
	struct strings sources; /* one for each name, or NULL */
};

enum object_class {
	CLASS_UNKNOWN, /* the samples have no address, or it is in no mapping of the process */
	CLASS_ALLOCATION,
	CLASS_FIRST_TOUCH,
	CLASS_VARIABLE,
	CLASS_STACK,
	CLASS_FILE,
	CLASS_SHARED,
	CLASS_MAPPING, /* anonymous memory of which nothing more is known */
	CLASS_TRACKER, /* what following the allocations costs */
	OBJECT_CLASSES
};

/* What a row of objects is. Its texts are untrusted. */
struct object_facts {
	enum object_class class;
	char *name, *source; /* the source may be NULL */
	uint64_t bytes;	     /* 0 if unknown */
	bool is_size_estimated;
	struct named_frames allocated_at, first_touch;
	const char *toucher; /* the one of those names that tells most, or NULL */
	struct ids touch_nodes, page_nodes;
	/* Of the accesses that reached memory on a known node: */
	int hot_node, far_node;	      /* that has most of them, and the other that makes most */
	double hot_share;	      /* that went to the hot node */
	double near_share, far_share; /* that the CPUs of the hot and of the far node made */
};

/* Samples that a view shows as one row. What does not apply to that view is zero. */
struct sample_group {
	struct {
		uint64_t first, second;
		uint32_t process; /* the profile's index; NO_ENTRY for the machine */
		uint32_t kind;	  /* enum sampled_event, chain_event or locality */
	} key;
	uint32_t area, location, variable; /* or NO_ENTRY */
	pid_t tid;
	int cpu_node, memory_node;
	uint64_t start, end; /* addresses, or cycles */

	uint64_t loads, stores, hitm;
	double weight, whole; /* its share is the one of the other */
	uint64_t levels[LEVELS];
	struct sample_sum by_locality[LOCALITIES];
	struct sampled sampled;
	unsigned int doubts; /* about the estimate of its whole process: enum doubt */
	uint32_t percentiles[PERCENTILES];

	/* Of a cache line: */
	enum sharing sharing;
	struct ids offsets, pids, tids;
	struct strings names;	/* functions, or a chain's frames from the innermost */
	struct strings sources; /* of a chain's frames; each may be NULL */
	struct strings members; /* of its variable */
	struct object_facts *object;
};

struct sample_groups {
	ARRAY_FIELDS(struct sample_group);
	struct hash_table index;
};

/* These fill an empty @groups. */
typedef void sample_grouper(struct sample_groups *groups, const struct sample_filter *filter);

sample_grouper group_by_area, group_by_operation, group_by_function, group_by_variable;
/* For a pool: a file or a shared segment is one row, and so are the mappings of one name. */
sample_grouper group_by_pooled_area;
/* Loads that reached memory, by the nodes at both ends: for each process, or for all together. */
sample_grouper group_by_route, group_machine_by_route;
/* One process's samples: for every node, and for every run of pages in the profile's ranges. */
sample_grouper group_by_memory_node, group_by_range;
/* In place of the ranges, which a file does not have: the runs of sampled regions. */
sample_grouper group_by_region;
sample_grouper group_by_chain, group_by_object;
sample_grouper group_by_locality, group_by_latency;
sample_grouper group_by_line, group_by_offset;

/* Marks the processes that use a contended line which the filter's tasks use. */
void samples_mark_sharers(const struct sample_filter *filter, bool *processes);

void sample_groups_free(struct sample_groups *groups);
struct sample_sum sample_group_sum(const struct sample_group *group);

/* How much of what was sampled could be explained. */
struct sample_summary {
	uint64_t samples, accesses;
	uint64_t unmapped;     /* accesses whose address is in no mapping */
	uint64_t unlocated;    /* accesses on a page whose node is not known */
	uint64_t unresolved;   /* timer samples that may be stalls, but have no address */
	uint64_t unnamed;      /* samples whose code has no symbol */
	bool has_names;	       /* they were looked for */
	uint32_t most_unnamed; /* an area of the file or process that has most of those, or NO_ENTRY
				*/
	struct sample_sum weighed; /* the samples that shares are of */
};

struct sample_summary samples_summarise(const struct sample_filter *filter);

enum {
	LOCATION_LABEL_SIZE = 288
};
/* The location's name, or else its file and offset, or its address, written to @buffer. Untrusted.
 */
const char *location_label(const struct profile *profile, uint32_t index,
			   char buffer[LOCATION_LABEL_SIZE]);
const char *object_class_name(enum object_class class);
const char *chain_event_name(enum chain_event event);
#endif
