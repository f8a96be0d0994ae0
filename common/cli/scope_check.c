#include "scope_check.h"

#include <string.h>

#define CGROUP_DIR "sys/fs/cgroup"

static void drop_prefix(char *path, size_t length)
{
	memmove(path, path + length, strlen(path + length) + 1);
}

static bool is_cgroup(const struct sysroot *root, const char *hierarchy, const char *path)
{
	struct stat status;

	return !sysroot_stat(root, &status, CGROUP_DIR "/%s%s/cgroup.procs", hierarchy, path);
}

static int resolve_cgroup(const struct sysroot *root, char *path, struct error *err)
{
	size_t mount_length = strlen("/" CGROUP_DIR);
	struct strings hierarchies = { 0 };
	bool is_unified = is_cgroup(root, "", ""), is_found;

	if (!strncmp(path, "/" CGROUP_DIR, mount_length)) {
		drop_prefix(path, mount_length);
		/* Version 1 has a directory for each hierarchy there. */
		if (!is_unified && *path)
			drop_prefix(path, 1 + strcspn(path + 1, "/"));
	}
	is_found = is_unified && is_cgroup(root, "", path);
	if (!is_unified)
		sysroot_list(root, &hierarchies, CGROUP_DIR);
	array_for_each(hierarchy, &hierarchies)
		is_found |= is_cgroup(root, *hierarchy, path);
	strings_free(&hierarchies);
	if (is_found)
		return 0;
	return error_set(err, -ENOENT, "no cgroup %s under /" CGROUP_DIR, *path ? path : "/");
}

static int check_pid(const struct sysroot *root, pid_t pid, struct error *err)
{
	struct task_status status;

	if (task_read_status(root, pid, &status) < 0)
		return error_set(err, -ESRCH, "no process with PID %d", pid);
	if (status.pid != pid)
		return error_set(err, -EINVAL, "%d is a thread of the process %d; give that to -p",
				 pid, status.pid);
	return 0;
}

int scope_resolve(struct scope *scope, struct error *err)
{
	struct sysroot root;
	int rc = sysroot_open(&root, NULL, err);

	for (size_t i = 0; !rc && i < scope->pids.count; i++)
		rc = check_pid(&root, scope->pids.items[i], err);
	if (!rc && scope->cgroup)
		rc = resolve_cgroup(&root, scope->cgroup, err);
	sysroot_close(&root);
	return rc;
}
