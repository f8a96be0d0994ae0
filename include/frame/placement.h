/* Where a process's pages are, and what binds it to its place. Both are looked up on request. */
#ifndef NUMATOP_FRAME_PLACEMENT_H
#define NUMATOP_FRAME_PLACEMENT_H
#include "host/affinity.h"
#include "host/devices.h"
#include "host/residency.h"
#include "host/task.h"

/* In place of a failure: nobody has asked for the residency. */
#define RESIDENCY_NOT_READ (-ENOMSG)

struct held_device {
	char name[DEVICE_NAME_SIZE]; /* untrusted; its address if it has none */
	int node;
};

/* Times are by the monotonic clock, and 0 for never. */
struct placement {
	int failure; /* 0, or why the residency is unknown, as -errno */
	struct residency residency;
	uint64_t read_ns;
	uint64_t confirmed_ns; /* since then: when nothing suggested that its pages had moved */

	/* The binding, which is cheaper to read. Some recordings have it without a time. */
	uint64_t binding_ns;
	struct affinity affinity;
	struct footprint footprint;
	ARRAY(struct held_device) devices; /* those whose node is known */
};

/* Replaces what @copy held. */
void placement_copy(struct placement *copy, const struct placement *placement);
/* Frees what it holds. */
void placement_free(struct placement *placement);
#endif
