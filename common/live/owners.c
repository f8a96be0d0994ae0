#include "owners.h"

#include "frame/cgroup_name.h"
#include <pwd.h>
#include <string.h>

enum {
	MAX_ANCESTORS = 256
};

void owners_find_tree(struct process *process, const struct sysroot *root)
{
	struct task_stat stat;
	pid_t id = process->key.id;

	for (int step = 0; step < MAX_ANCESTORS && !task_read_stat(root, id, id, &stat); step++) {
		process->tree = id;
		memcpy(process->tree_name.text, stat.name, sizeof(stat.name));
		if ((id = stat.parent) <= 1)
			break;
	}
}

/* Not getpwuid(), which may wait for a directory server. */
static int add_users(struct frame *frame, const struct sysroot *root)
{
	FILE *file = sysroot_stream(root, "etc/passwd");
	struct idmap names = { 0 };
	struct passwd entry, *found;
	char buffer[4096], *name;
	int rc = 0;

	while (!rc && file && !fgetpwent_r(file, &entry, buffer, sizeof(buffer), &found))
		if (!idmap_get(&names, entry.pw_uid) &&
		    (!(name = strdup(entry.pw_name)) ||
		     (rc = idmap_put(&names, entry.pw_uid, name)))) {
			free(name);
			rc = -ENOMEM;
		}
	array_for_each(process, &frame->processes)
		rc = rc ?: frame_set_text(&process->user, idmap_get(&names, process->uid));
	if (file)
		fclose(file);
	idmap_free_all(&names);
	return rc;
}

/* The kubelet's directories are NAMESPACE_NAME_UID, and neither name may have an underscore. */
static int name_pod(struct frame_process *process, const struct strings *directories,
		    const char *uid)
{
	array_for_each(directory, directories) {
		const char *first = strchr(*directory, '_'), *last = strrchr(*directory, '_');

		if (first == last || strcmp(last + 1, uid) != 0)
			continue;
		if (!(process->pod = strndup(*directory, (size_t)(last - *directory))))
			return -ENOMEM;
		process->pod[first - *directory] = '/';
		break;
	}
	return 0;
}

int owners_add_names(struct frame *frame, const struct sysroot *root)
{
	struct strings pods = { 0 };
	int rc = add_users(frame, root);

	sysroot_list(root, &pods, "var/log/pods");
	for (size_t i = 0; !rc && pods.count && i < frame->processes.count; i++) {
		struct cgroup_name name = cgroup_name_of(frame->processes.items[i].cgroups);

		if (*name.pod_uid)
			rc = name_pod(&frame->processes.items[i], &pods, name.pod_uid);
	}
	strings_free(&pods);
	return rc;
}
