#include "scope_check.h"

#include <fnmatch.h>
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

/* Returns whether @path was under the mount. */
static bool drop_mount(char *path)
{
	if (fnmatch("/" CGROUP_DIR, path, FNM_LEADING_DIR))
		return false;
	drop_prefix(path, strlen("/" CGROUP_DIR));
	return true;
}

/* Version 1 has a directory for each hierarchy under the mount. */
static void drop_hierarchy(const struct sysroot *root, char *path)
{
	size_t length = *path ? 1 + strcspn(path + 1, "/") : 0;
	char *name = easprintf("%.*s", (int)length, path);

	if (is_cgroup(root, "", name))
		drop_prefix(path, length);
	free(name);
}

static bool has_process(const struct sysroot *root, const struct scope *scope)
{
	struct ids pids = { 0 };
	bool is_found = false;
	char paths[16384];

	sysroot_list_ids(root, &pids, "", "proc");
	for (size_t i = 0; !is_found && i < pids.count; i++)
		is_found = sysroot_read(root, paths, sizeof(paths), "proc/%d/cgroup",
					pids.items[i]) > 0 &&
			   scope_has_cgroup(scope, paths);
	array_free(&pids);
	return is_found;
}

static int resolve_cgroup(const struct sysroot *root, struct scope *scope, struct error *err)
{
	struct strings hierarchies = { 0 };
	bool is_unified = is_cgroup(root, "", ""), is_found;
	char *path = scope->cgroup;

	if (drop_mount(path) && !is_unified)
		drop_hierarchy(root, path);
	is_found = is_unified && is_cgroup(root, "", path);
	if (!is_unified)
		sysroot_list(root, &hierarchies, CGROUP_DIR);
	array_for_each(hierarchy, &hierarchies)
		is_found |= is_cgroup(root, *hierarchy, path);
	strings_free(&hierarchies);
	scope->is_unit &= !is_found;
	if (is_found || (scope->is_unit && has_process(root, scope)))
		return 0;
	if (scope->is_unit)
		return error_set(err, -ENOENT, "no process is in a unit called %s", path + 1);
	return error_set(err, -ENOENT, "no cgroup %s under /" CGROUP_DIR, *path ? path : "/");
}

/* The file's machine cannot be asked, so a hierarchy is known by its name. */
void scope_resolve_for_file(struct scope *scope)
{
	static const char hierarchy[] = "/@(unified|systemd|cpu?(set|acct|,cpuacct|acct,cpu)|"
					"memory|pids|blkio|devices|freezer|hugetlb|perf_event|rdma|"
					"misc|net_@(cls|prio|cls,net_prio))/*";
	char *path = scope->cgroup;

	if (path && drop_mount(path) && !fnmatch(hierarchy, path, FNM_EXTMATCH))
		drop_prefix(path, 1 + strcspn(path + 1, "/"));
	/* systemd's own is at the top, and each user's manager has another. */
	scope->is_unit &= path && strcmp(path, "/init.scope") != 0;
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
		rc = resolve_cgroup(&root, scope, err);
	sysroot_close(&root);
	return rc;
}
