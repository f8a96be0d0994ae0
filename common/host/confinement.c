#include "host/confinement.h"

#include "base/shell.h"
#include "host/task.h"
#include <limits.h>
#include <string.h>

#define CGROUPS "/sys/fs/cgroup"

static void copy_line(char *target, size_t size, const char *text)
{
	size_t length = text ? strcspn(text, "\n") : 0;

	snprintf(target, size, "%.*s", length < size ? (int)length : 0, text ?: "");
}

static void read_allowed(char *target, size_t size, const struct sysroot *root, pid_t id,
			 const char *label)
{
	char *list = sysroot_field(root, label, "proc/%d/status", id);

	copy_line(target, size, list);
	free(list);
}

/* In version 2, a cpuset that names no nodes has its parent's. */
static void read_cpuset(struct confinement *confinement, const struct sysroot *root, pid_t id)
{
	char path[PATH_MAX], directory[PATH_MAX + 32], text[1024];
	struct stat status;
	bool is_v1;

	if (sysroot_read(root, path, sizeof(path), "proc/%d/cpuset", id) < 1)
		return;
	path[strcspn(path, "\n")] = '\0';
	is_v1 = !sysroot_stat(root, &status, "sys/fs/cgroup/cpuset/cpuset.mems");
	snprintf(directory, sizeof(directory), CGROUPS "%s%s", is_v1 ? "/cpuset" : "",
		 strcmp(path, "/") ? path : "");
	sysroot_read(root, text, sizeof(text), "%s/cpuset.%s", directory + 1,
		     is_v1 ? "effective_cpus" : "cpus.effective");
	copy_line(confinement->cpuset_cpus, sizeof(confinement->cpuset_cpus), text);
	while (strlen(directory) > strlen(CGROUPS) &&
	       sysroot_read(root, text, sizeof(text), "%s/cpuset.mems", directory + 1) < 2)
		*strrchr(directory, '/') = '\0';
	copy_line(confinement->cpuset, sizeof(confinement->cpuset), directory);
}

static void read_arguments(struct confinement *confinement, const struct sysroot *root, pid_t id)
{
	char text[sizeof(confinement->arguments)];
	ssize_t length = sysroot_read(root, text, sizeof(text), "proc/%d/cmdline", id);
	bool fits = length < (ssize_t)sizeof(text) - 1;

	for (const char *word = text; fits && word < text + length; word += strlen(word) + 1)
		fits = shell_append(confinement->arguments, sizeof(confinement->arguments), word);
	if (!fits)
		*confinement->arguments = '\0';
}

void confinement_read(struct confinement *confinement, const struct sysroot *root, pid_t pid)
{
	pid_t id = task_live_id(root, pid);

	*confinement = (struct confinement){ 0 };
	read_allowed(confinement->cpus, sizeof(confinement->cpus), root, id,
		     "Cpus_allowed_list:\t");
	read_allowed(confinement->cpuset_nodes, sizeof(confinement->cpuset_nodes), root, id,
		     "Mems_allowed_list:\t");
	read_cpuset(confinement, root, id);
	read_arguments(confinement, root, id);
}
