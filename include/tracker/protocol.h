/*
 * What numatop and its tracker, the library that it preloads into a command, know of each other.
 * Large blocks are announced in a ring that all the command's processes share. Small ones are too
 * many for that, so each process marks them in a table of its own, which numatop reads.
 * The command can write anything to either.
 */
#ifndef NUMATOP_TRACKER_PROTOCOL_H
#define NUMATOP_TRACKER_PROTOCOL_H
#include <stdatomic.h>
#include <stdint.h>

/* "DESCRIPTOR INODE PID": the ring as the command inherits it, and as numatop holds it. */
#define TRACKER_VARIABLE "NUMATOP_TRACKER"
#define TRACKER_FILE "libnumatop-tracker.so"
/* Changes with the layouts below. */
#define TRACKER_VERSION 1

/* The limits that docs/limits.md states. */
#define SITE_FRAMES 16
#define MAX_SITES 0xffff
#define LARGE_BYTES (32 << 10)
#define HUGE_BYTES (1 << 20) /* a burst of smaller blocks leaves room in the ring for these */
#define RING_EVENTS (1 << 15)
#define MAX_REGIONS 1024

/* A region of the address space has one mark for each granule. */
#define REGION_SHIFT 22
#define GRANULE_SHIFT 4
#define REGION_MARKS (1 << (REGION_SHIFT - GRANULE_SHIFT))
#define REGION_SLOTS (4 * MAX_REGIONS)
#define REGION_PROBES 8

/* A mark has the site of the last small block that was there. That block's first has its size. */
#define MARK_SITE_SHIFT 16
#define MARK_FIRST (1U << 15)
#define MARK_BYTES (MARK_FIRST - 1)

enum allocation_kind {
	ALLOCATION_START, /* of a process: the address is its table's, and the size its parent's PID
			   */
	ALLOCATION_MALLOC,
	ALLOCATION_MMAP, /* or brk */
	ALLOCATION_FREE, /* of the block that starts there; the size is HUGE_BYTES or 0 */
	ALLOCATION_UNMAP,
};

struct allocation {
	uint64_t address, bytes;
	int32_t pid;
	uint32_t kind;		      /* enum allocation_kind */
	uint64_t frames[SITE_FRAMES]; /* return addresses from the innermost, up to a 0 */
};

struct tracker_ring {
	uint64_t version, pid_namespace;
	_Atomic uint64_t left_out; /* allocations past a limit */
	/* Releases that did not fit, after which no block of that size can be trusted: */
	_Atomic uint64_t lost, lost_below_huge;
	_Alignas(128) _Atomic uint64_t head;
	_Alignas(128) _Atomic uint64_t tail;
	struct tracker_event {
		_Atomic uint64_t sequence; /* its position plus one, once the rest is written */
		uint64_t time_ns;
		struct allocation allocation;
	} events[RING_EVENTS];
};

struct tracker_table {
	struct tracker_region {
		_Atomic uint64_t key;	/* the region's number plus one, or 0 */
		_Atomic uint64_t marks; /* their address, or 0 */
	} regions[REGION_SLOTS + REGION_PROBES];
	/* Number 0 is no site. */
	struct tracker_site {
		uint64_t frames[SITE_FRAMES];
		_Atomic int64_t small_bytes; /* of the small blocks that have its marks */
	} sites[MAX_SITES + 1];
};

static inline uint64_t region_key(uint64_t address)
{
	return (address >> REGION_SHIFT) + 1;
}

/* The first of the REGION_PROBES slots where it may be. */
static inline uint64_t region_slot(uint64_t key)
{
	return (key * 0x9e3779b97f4a7c15ULL >> 40) % REGION_SLOTS;
}

static inline uint64_t mark_index(uint64_t address)
{
	return (address >> GRANULE_SHIFT) % REGION_MARKS;
}
#endif
