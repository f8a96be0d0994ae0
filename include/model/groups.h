/* Processes, grouped by whose they are. */
#ifndef NUMATOP_MODEL_GROUPS_H
#define NUMATOP_MODEL_GROUPS_H
#include "frame/cgroup_name.h"
#include "model/model.h"

enum group_by {
	GROUP_BY_CGROUP,
	GROUP_BY_TREE,
	GROUP_BY_NAME,
	GROUP_BY_USER,
	GROUPINGS
};

struct task_group {
	uint64_t key;		 /* never 0 */
	struct cgroup_name name; /* of which only a cgroup has more than a kind and a name */
	const struct frame_process *first;
	size_t processes;
	bool has_more_processes;  /* than that, in a row that sums exited ones */
	struct activity activity; /* without its split by node */
};

struct task_groups {
	ARRAY_FIELDS(struct task_group);
};

const char *group_by_name(enum group_by by);
/* Only its key and name. */
struct task_group task_group_of(const struct frame_process *process, enum group_by by);
/* Adds a process that ran to its group, and returns the group's index. The caller frees @indexes.
 */
size_t task_groups_add(struct task_groups *groups, struct idmap *indexes,
		       const struct frame_process *process, const struct activity *activity,
		       enum group_by by);
#endif
