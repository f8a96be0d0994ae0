#include "owners.h"

#include "frame/cgroup_name.h"
#include <pwd.h>
#include <string.h>

enum {
	MAX_ANCESTORS = 256,
	REREADS_PER_S = 100,
};

static bool is_followed(const struct tasks *tasks, pid_t pid)
{
	return tasks->followed && ids_contain(tasks->followed, pid);
}

/* Walks up to the ancestor below init. */
static void find_tree(struct process *process, const struct tasks *tasks)
{
	struct task_stat stat;
	pid_t id = process->key.id;

	for (int step = 0; step < MAX_ANCESTORS && !task_read_stat(tasks->root, id, id, &stat);
	     step++) {
		process->tree = id;
		memcpy(process->tree_name.text, stat.name, sizeof(stat.name));
		process->is_descendant |= is_followed(tasks, id) || is_followed(tasks, stat.parent);
		if ((id = stat.parent) <= 1)
			break;
	}
}

/* Walks up as long as no exec lies between. A daemon's new parent has another name. */
static void find_family(struct process *process, const struct tasks *tasks)
{
	struct task_stat stat, parent;
	pid_t id = process->key.id;

	if (task_read_stat(tasks->root, id, id, &stat) < 0)
		return;
	for (int step = 0; step < MAX_ANCESTORS && stat.is_forked && stat.parent > 1; step++) {
		const struct process *known = idmap_get(&tasks->processes, (uint64_t)stat.parent);

		if (known && known->family && !strcmp(known->name.text, stat.name)) {
			id = known->family;
			break;
		}
		if (task_read_stat(tasks->root, stat.parent, stat.parent, &parent) < 0 ||
		    strcmp(parent.name, stat.name) != 0)
			break;
		id = stat.parent;
		stat = parent;
	}
	process->family = id;
}

/* A main thread that has exited follows no change of user or cgroup. */
static pid_t live_id_of(const struct tasks *tasks, const struct process *process)
{
	const struct thread *leader = idmap_get(&tasks->threads, (uint64_t)process->key.id);

	return leader && !leader->last_seen_ns ? process->key.id
					       : task_live_id(tasks->root, process->key.id);
}

bool owners_take_turn(struct process *process, uint32_t now_s, size_t running_count)
{
	if (process->identified_s && now_s - process->identified_s < running_count / REREADS_PER_S)
		return false;
	process->identified_s = now_s;
	return true;
}

void owners_identify(struct process *process, const struct tasks *tasks, unsigned int needs)
{
	struct task_status status;
	char *cgroups;
	pid_t id;

	if (!process->live_threads || !(needs & (NEED_OWNERS | NEED_CGROUPS)))
		return;
	id = live_id_of(tasks, process);
	if (needs & NEED_OWNERS && !task_read_status(tasks->root, id, &status))
		process->uid = status.uid;
	if (needs & NEED_OWNERS && !process->tree)
		find_tree(process, tasks);
	if (needs & NEED_OWNERS && !process->family)
		find_family(process, tasks);
	if (needs & NEED_CGROUPS && (cgroups = task_read_cgroups(tasks->root, id))) {
		free(process->cgroups);
		process->cgroups = cgroups;
	}
}

/* Not getpwuid(), which may wait for a directory server. */
static void add_users(struct frame *frame, const struct sysroot *root)
{
	FILE *file = sysroot_stream(root, "etc/passwd");
	struct idmap names = { 0 };
	struct passwd entry, *found;
	char buffer[4096];

	while (file && !fgetpwent_r(file, &entry, buffer, sizeof(buffer), &found))
		if (!idmap_get(&names, entry.pw_uid))
			idmap_put(&names, entry.pw_uid, estrdup(entry.pw_name));
	array_for_each(process, &frame->processes)
		text_replace(&process->user, idmap_get(&names, process->uid));
	if (file)
		fclose(file);
	idmap_free_all(&names);
}

/* The kubelet's directories are NAMESPACE_NAME_UID, and neither name may have an underscore. */
static void name_pod(struct frame_process *process, const struct strings *directories,
		     const char *uid)
{
	array_for_each(directory, directories) {
		const char *first = strchr(*directory, '_'), *last = strrchr(*directory, '_');

		if (first == last || strcmp(last + 1, uid) != 0)
			continue;
		process->pod = easprintf("%.*s", (int)(last - *directory), *directory);
		process->pod[first - *directory] = '/';
		break;
	}
}

void owners_add_names(struct frame *frame, const struct sysroot *root)
{
	struct strings pods = { 0 };

	add_users(frame, root);
	sysroot_list(root, &pods, "var/log/pods");
	for (size_t i = 0; pods.count && i < frame->processes.count; i++) {
		struct cgroup_name name = cgroup_name_of(frame->processes.items[i].cgroups);

		if (*name.pod_uid)
			name_pod(&frame->processes.items[i], &pods, name.pod_uid);
	}
	strings_free(&pods);
}
