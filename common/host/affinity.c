#include "host/affinity.h"

#include "base/shell.h"
#include "host/task.h"
#include <limits.h>
#include <string.h>

#define CGROUPS "/sys/fs/cgroup"
#define CPUSETS_V1 CGROUPS "/cpuset"
/* Leaves room for a file's name. */
#define DIRECTORY_SIZE (PATH_MAX - 32)

/* Whether a list such as "cpu,cpuset" has that controller. Consumes the list. */
static bool has_cpuset(char *controllers)
{
	for (const char *name; (name = strsep(&controllers, ","));)
		if (!strcmp(name, "cpuset"))
			return true;
	return false;
}

/* A path that leads out of our cgroup namespace is not under our mount. */
static bool set_directory(char directory[DIRECTORY_SIZE], const char *mount, const char *path)
{
	return *path == '/' && strcmp(path, "/..") != 0 && !strstr(path, "/../") &&
	       snprintf(directory, DIRECTORY_SIZE, "%s%s", mount, path[1] ? path : "") <
		       DIRECTORY_SIZE;
}

/*
 * Finds the task's cgroup in the hierarchy that has the cpuset controller. /proc/PID/cpuset would
 * be shorter, but newer kernels have it only if they are built with version 1 of the controller.
 */
static bool find_cgroup(char directory[DIRECTORY_SIZE], bool *is_v1, const struct sysroot *root,
			pid_t id)
{
	FILE *cgroups = sysroot_stream(root, "proc/%d/cgroup", id);
	bool is_found = false;
	char *line = NULL;
	size_t size = 0;

	*is_v1 = false;
	/* Each line is ID:CONTROLLERS:PATH, and that of version 2 names no controller. */
	while (cgroups && !*is_v1 && sysroot_next_line(cgroups, &line, &size)) {
		char *path = line, *controllers;

		strsep(&path, ":");
		controllers = strsep(&path, ":");
		if (!path)
			continue;
		path[strcspn(path, "\n")] = '\0';
		*is_v1 = has_cpuset(controllers);
		if (*is_v1 || !*controllers)
			is_found = set_directory(directory, *is_v1 ? CPUSETS_V1 : CGROUPS, path);
	}
	free(line);
	if (cgroups)
		fclose(cgroups);
	return is_found && !sysroot_stat(root, &(struct stat){ 0 }, "%s", directory + 1);
}

/* The first list in a @file of @directory or above it, where @directory is then left; or NULL. */
static char *read_upwards(const struct sysroot *root, char *directory, const char *file)
{
	for (;;) {
		char *list = sysroot_line(root, "%s/%s", directory + 1, file);

		if (list && *list)
			return list;
		free(list);
		if (strlen(directory) <= strlen(CGROUPS))
			return NULL;
		*strrchr(directory, '/') = '\0';
	}
}

/* In version 2, a cgroup without the controller, or that names no nodes, has its parent's. */
static void read_cpuset(struct affinity *affinity, const struct sysroot *root, pid_t id)
{
	char directory[DIRECTORY_SIZE], copy[DIRECTORY_SIZE], *nodes;
	bool is_v1;

	if (!find_cgroup(directory, &is_v1, root, id))
		return;
	affinity->cpuset_cpus =
		read_upwards(root, memcpy(copy, directory, sizeof(copy)),
			     is_v1 ? "cpuset.effective_cpus" : "cpuset.cpus.effective");
	nodes = read_upwards(root, directory, "cpuset.mems");
	if (!nodes)
		return;
	free(nodes);
	affinity->cpuset = estrdup(directory);
	if (strlen(directory) > strlen(CGROUPS))
		affinity->parent_nodes =
			sysroot_line(root, "%s/../%s", directory + 1,
				     is_v1 ? "cpuset.effective_mems" : "cpuset.mems.effective");
}

static void read_arguments(struct affinity *affinity, const struct sysroot *root, pid_t id)
{
	char text[sizeof(affinity->arguments)];
	ssize_t length = sysroot_read(root, text, sizeof(text), "proc/%d/cmdline", id);
	bool fits = length < (ssize_t)sizeof(text) - 1;

	for (const char *word = text; fits && word < text + length; word += strlen(word) + 1)
		fits = shell_append(affinity->arguments, sizeof(affinity->arguments), word);
	if (!fits)
		*affinity->arguments = '\0';
}

static size_t read_threads(struct affinity *affinity, const struct sysroot *root, pid_t pid)
{
	struct idset all = { 0 };
	struct ids tids = { 0 };
	char *previous = NULL;

	sysroot_list_ids(root, &tids, "", "proc/%d/task", pid);
	array_for_each(tid, &tids) {
		char *list = sysroot_field(root, "Cpus_allowed_list:\t", "proc/%d/task/%d/status",
					   pid, *tid);

		if (!list || idset_parse_list(&all, list) < 0) {
			free(list);
			continue;
		}
		affinity->threads_differ |= previous && strcmp(previous, list) != 0;
		free(previous);
		previous = list;
	}
	affinity->has_all_threads = previous;
	affinity->cpus = previous ? idset_format(&all) : NULL;
	free(previous);
	free(tids.items);
	array_free(&all);
	return tids.count;
}

size_t affinity_read(struct affinity *affinity, const struct sysroot *root, pid_t pid)
{
	pid_t id = task_live_id(root, pid);

	*affinity = (struct affinity){
		.cpuset_nodes = sysroot_field(root, "Mems_allowed_list:\t", "proc/%d/status", id),
	};
	read_cpuset(affinity, root, id);
	read_arguments(affinity, root, id);
	return read_threads(affinity, root, pid);
}

void affinity_copy(struct affinity *copy, const struct affinity *affinity)
{
	affinity_free(copy);
	*copy = *affinity;
	copy->cpus = estrdup(affinity->cpus);
	copy->cpuset_cpus = estrdup(affinity->cpuset_cpus);
	copy->cpuset_nodes = estrdup(affinity->cpuset_nodes);
	copy->cpuset = estrdup(affinity->cpuset);
	copy->parent_nodes = estrdup(affinity->parent_nodes);
}

void affinity_free(struct affinity *affinity)
{
	free(affinity->cpus);
	free(affinity->cpuset_cpus);
	free(affinity->cpuset_nodes);
	free(affinity->cpuset);
	free(affinity->parent_nodes);
	*affinity = (struct affinity){ 0 };
}
