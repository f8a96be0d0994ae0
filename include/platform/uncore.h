/* The PMUs of memory controllers, links and caches: one table row for each family. */
#ifndef NUMATOP_PLATFORM_UNCORE_H
#define NUMATOP_PLATFORM_UNCORE_H
#include "host/pmu.h"
#include "host/topology.h"
#include "platform/platform.h"

/* Recordings hold the numbers of these three enums. */
enum uncore_kind {
	UNCORE_CHANNEL,
	UNCORE_LINK,
	UNCORE_CACHE,
	UNCORE_AGENT, /* of a die's memory, which knows where requests come from */
	UNCORE_KINDS
};

enum medium {
	MEDIUM_DRAM,
	MEDIUM_PMEM,
	MEDIUM_HBM,
	MEDIUM_UPI,
	MEDIUM_QPI,
	MEDIUM_NVLINK, /* this socket's CPUs, to another socket's memory */
	MEDIUM_GPU,    /* the same, to the GPU's memory */
	MEDIUM_C2C,    /* the requests that come in over NVLink-C2C */
	MEDIUM_CXL,
	MEDIA
};

/* All, near and far DRAM, near and far cache, near and far CXL. */
#define L3_SOURCES 7

enum quantity {
	QUANTITY_READ_BYTES, /* of a link, received */
	QUANTITY_WRITE_BYTES,
	QUANTITY_MIXED_BYTES, /* where the two are not told apart */
	QUANTITY_CAS,
	QUANTITY_ACTIVATE,
	QUANTITY_PRECHARGE,
	QUANTITY_DATA_SLOTS,
	QUANTITY_CLOCKS,
	QUANTITY_READ_COMMANDS,
	QUANTITY_WRITE_COMMANDS,
	QUANTITY_RANK_CHANGES,
	QUANTITY_READ_WRITE_CHANGES,
	QUANTITY_REQUESTS,
	QUANTITY_OTHER_DIE,
	QUANTITY_OTHER_SOCKET,
	QUANTITY_HITS,
	QUANTITY_LOOKUPS,
	QUANTITY_MISS_NS, /* one for each source; of a sample of the misses */
	QUANTITY_MISSES = QUANTITY_MISS_NS + L3_SOURCES,
	/* From here on they are split by direction, and counted only on request. */
	QUANTITY_READ_ACTIVATE = QUANTITY_MISSES + L3_SOURCES,
	QUANTITY_WRITE_ACTIVATE,
	QUANTITY_READ_PRECHARGE,
	QUANTITY_WRITE_PRECHARGE,
	QUANTITY_READ_DATA_SLOTS,
	QUANTITY_WRITE_DATA_SLOTS,
	QUANTITIES
};

#define MAX_FAMILY_EVENTS 16
/* The sockets, dies or caches of one PMU. */
#define MAX_UNCORE_UNITS 1024

struct uncore_event {
	enum quantity quantity;
	double scale; /* of one count; negative if it takes from those before it; 0 ends the events
		       */
	const char *alias; /* used if the PMU lists it */
	const char *terms; /* else these, by its format; without them it is left out */
	int group;	   /* those of a family with the same one are counted together */
	bool is_cas;	   /* it adds to that quantity too */
	enum medium medium;
	bool is_detail; /* counted only while a view needs it */
};

/* What tells where a PMU is. */
enum uncore_place {
	PLACE_OF_SOCKET, /* that of each CPU in its cpumask */
	PLACE_OF_DIE,	 /* the node of that CPU */
	PLACE_OF_DEVICE, /* the node that firmware gives its device; the cpumask may name any CPU */
};

struct uncore_family {
	/* A pattern for its PMUs: # stands for digits, and a last * for any end. */
	const char *name;
	const char *uarchs; /* each between spaces; NULL for any */
	enum uncore_kind kind;
	struct uncore_event events[MAX_FAMILY_EVENTS + 1];
	bool is_fallback; /* used only if no earlier family has DRAM channels */
	enum uncore_place place;
	bool is_pinned;	      /* its first group, so that its others do not displace that */
	const char *known_by; /* an alias that only this version of the PMU lists, or NULL */
	/* If one PMU has several, an event's first term grows by the step with each. */
	int channels, channel_step;
};

extern const struct uncore_family cxl_uncore[];

/* What a count is of. Several events may add to one. */
struct uncore_key {
	int32_t socket, node; /* either may be unknown; a PMU of a whole socket has no node */
	int32_t id;
	uint8_t kind, medium, quantity, zero;
};

/* The failure of an item whose socket or die has no CPU left to count on. */
#define UNCORE_OFFLINE (-ENXIO)
/* That of one whose CPU is to be left undisturbed. No perf call returns it. */
#define UNCORE_ISOLATED (-ECANCELED)

/* One event to open. Those of a group follow one another. */
struct uncore_item {
	struct uncore_key key;
	const struct uncore_event *event;
	char pmu[32];
	int cpu;
	uint32_t type;
	uint64_t configs[3];
	int failure; /* -errno if it cannot be encoded, or one of the above */
	bool starts_group, is_pinned;
};

struct uncore_plan {
	ARRAY_FIELDS(struct uncore_item);
};

/* Appends an item for each event, PMU and CPU in its cpumask. Returns 0, or -errno and no item. */
int uncore_plan_read(struct uncore_plan *plan, const struct sysroot *root,
		     const struct platform *platform, const struct topology *topology);
const char *medium_name(enum medium medium);
const char *quantity_name(enum quantity quantity);
#endif
