/* What an object table knows of one process. */
#ifndef NUMATOP_ENGINE_PROCESS_OBJECTS_H
#define NUMATOP_ENGINE_PROCESS_OBJECTS_H
#include "call_stacks.h"
#include "engine/objects.h"
#include "touch_map.h"

#define MIN_UNTRACKED_SAMPLES 20

struct process_objects {
	pid_t pid;
	uint64_t tracker_table; /* its address, or 0 */
	struct call_stacks *stacks;
	/* The large blocks. An entry's inode is its site's number, and its device the
	 * allocation_kind. */
	struct address_space blocks;
	struct idmap site_bytes; /* of those, by that number */
	bool lacks_site_bytes;	 /* it has not added up the blocks that it inherited */
	struct touch_map touches;
	uint64_t untracked_samples,
		untracked_ns; /* in anonymous memory without a tracker; since when */
};

/* A new one is empty. NULL past the limit. */
struct process_objects *object_table_add_process(struct object_table *table, pid_t pid);
uint64_t process_bytes_of_site(struct process_objects *process, uint16_t site);

static inline bool process_is_untracked(const struct process_objects *process)
{
	return !process->tracker_table && process->untracked_samples >= MIN_UNTRACKED_SAMPLES;
}
#endif
