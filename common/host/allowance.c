#include "host/allowance.h"

#include "base/util.h"
#include <sched.h>
#include <string.h>
#include <unistd.h>

static int read_allowed(struct idset *set, const struct sysroot *root, const char *label)
{
	char *list = sysroot_field(root, label, "proc/self/status");
	int rc = list ? idset_parse_list(set, list) : -errno;

	free(list);
	return rc == -ENODATA ? 0 : rc;
}

/* The least that the cgroup at @path, or one above it, has left. Consumes @path. */
static uint64_t room_under(const struct sysroot *root, const char *mount, char *path,
			   const char *const *limit_files, const char *usage_file)
{
	uint64_t room = UINT64_MAX;

	for (;;) {
		char *slash = strrchr(path, '/');
		long limit, usage;

		for (const char *const *file = limit_files; *file; file++)
			if (!sysroot_number(root, &limit, "%s%s/%s", mount, path, *file) &&
			    !sysroot_number(root, &usage, "%s%s/%s", mount, path, usage_file))
				room = MIN(room, excess((uint64_t)limit, (uint64_t)usage));
		if (!slash)
			return room;
		*slash = '\0';
	}
}

static uint64_t read_cgroup_room(const struct sysroot *root)
{
	FILE *cgroups = sysroot_stream(root, "proc/self/cgroup");
	uint64_t tightest = UINT64_MAX;
	char *line = NULL;
	size_t size = 0;

	if (!cgroups)
		return tightest;
	while (sysroot_next_line(cgroups, &line, &size)) {
		char *path = line, *controllers;
		uint64_t room = UINT64_MAX;

		strsep(&path, ":");
		controllers = strsep(&path, ":");
		if (!path)
			continue;
		path[strcspn(path, "\n")] = '\0';
		if (!*controllers)
			room = room_under(root, "sys/fs/cgroup", path,
					  (const char *[]){ "memory.max", "memory.high", NULL },
					  "memory.current");
		else if (!strcmp(controllers, "memory"))
			room = room_under(root, "sys/fs/cgroup/memory", path,
					  (const char *[]){ "memory.limit_in_bytes", NULL },
					  "memory.usage_in_bytes");
		tightest = MIN(tightest, room);
	}
	free(line);
	fclose(cgroups);
	return tightest;
}

uint64_t node_reserve_bytes(const struct sysroot *root, int node)
{
	FILE *zones = sysroot_stream(root, "proc/zoneinfo");
	unsigned long long pages, sum = 0;
	char line[256];
	int zone_node = -1;

	while (zones && fgets(line, sizeof(line), zones))
		if (sscanf(line, "Node %d,", &zone_node) != 1 && zone_node == node &&
		    sscanf(line, " high %llu", &pages) == 1)
			sum += pages;
	if (zones)
		fclose(zones);
	return sum * (uint64_t)getpagesize();
}

int allowance_read(struct allowance *allowance, const struct sysroot *root)
{
	int rc;

	*allowance = (struct allowance){ .cgroup_bytes = read_cgroup_room(root) };
	rc = read_allowed(&allowance->cpus, root, "Cpus_allowed_list:\t");
	return rc ?: read_allowed(&allowance->nodes, root, "Mems_allowed_list:\t");
}

void allowance_free(struct allowance *allowance)
{
	array_free(&allowance->cpus);
	array_free(&allowance->nodes);
}

int run_on_cpus(const struct idset *cpus)
{
	size_t bytes = cpus->count * sizeof(*cpus->items);

	return sched_setaffinity(0, bytes, (const cpu_set_t *)cpus->items) ? -errno : 0;
}

int run_on_cpu(int cpu)
{
	struct idset one = { 0 };
	int rc = idset_add(&one, cpu) ?: run_on_cpus(&one);

	array_free(&one);
	return rc;
}
