#include "model/groups.h"

#include <string.h>

const char *group_by_name(enum group_by by)
{
	static const char *const names[GROUPINGS] = { "cgroup", "tree", "name", "user" };

	return names[by];
}

/* A QEMU that no manager gave a cgroup: "-name guest=NAME,..." or "-name NAME". Returns its PID. */
static pid_t name_bare_machine(struct cgroup_name *name, const struct frame_process *process)
{
	const char *option = process->command ? strstr(process->command, " -name ") : NULL;

	if (strncmp(process->name.text, "qemu-", strlen("qemu-")) != 0 || !option ||
	    (name->owner && name->owner != OWNER_SYSTEMD))
		return 0;
	option += strlen(" -name ");
	option += strncmp(option, "guest=", strlen("guest=")) ? 0 : strlen("guest=");
	snprintf(name->name, sizeof(name->name), "%.*s", (int)strcspn(option, ", "), option);
	name->kind = "vm";
	return process->key.id;
}

struct task_group task_group_of(const struct frame_process *process, enum group_by by)
{
	struct task_group group = { .name.kind = group_by_name(by) };
	struct cgroup_name *name = &group.name;
	uint64_t number = 0;

	if (by == GROUP_BY_CGROUP && process->cgroups) {
		*name = cgroup_name_of(process->cgroups);
		name->kind = name->kind ?: "cgroup";
		number = (uint64_t)name_bare_machine(name, process);
	} else if (by == GROUP_BY_TREE && process->tree) {
		snprintf(name->name, sizeof(name->name), "%s (%d)", process->tree_name.text,
			 process->tree);
		number = (uint64_t)process->tree;
	} else if (by == GROUP_BY_NAME && process->name.is_known) {
		snprintf(name->name, sizeof(name->name), "%s", process->name.text);
	} else if (by == GROUP_BY_USER && process->uid != NO_UID) {
		snprintf(name->name, sizeof(name->name), "%u", process->uid);
	} else {
		snprintf(name->name, sizeof(name->name), "(unknown)");
	}
	if (*name->path)
		group.key = hash_text(number, name->path) | 1;
	else
		group.key = hash_text(number, number ? "" : name->name) | 1;
	if (by == GROUP_BY_USER && process->user)
		snprintf(name->name, sizeof(name->name), "%s", process->user);
	else if (*name->pod_uid && process->pod)
		snprintf(name->name, sizeof(name->name), "%s", process->pod);
	return group;
}

size_t task_groups_add(struct task_groups *groups, struct idmap *indexes,
		       const struct frame_process *process, const struct activity *activity,
		       enum group_by by)
{
	struct task_group own = task_group_of(process, by), *group;
	ptrdiff_t at = idmap_get_index(indexes, own.key);

	own.first = process;
	if (at < 0) {
		at = (ptrdiff_t)groups->count;
		idmap_put_index(indexes, own.key, groups->count);
		array_append(groups, own);
	}
	group = &groups->items[at];
	if (strcmp(group->name.container_id, own.name.container_id) != 0)
		*group->name.container_id = '\0';
	group->processes += process->key.id != NO_TASK;
	group->has_more_processes |= process->key.id == NO_TASK;
	activity_add(&group->activity, activity);
	return (size_t)at;
}
