#include "host/maps.h"

#include <inttypes.h>
#include <numaif.h>
#include <string.h>

int maps_walk(const struct sysroot *root, pid_t pid, maps_entry_fn visit, void *context)
{
	FILE *file = sysroot_stream(root, "proc/%d/maps", pid);
	char *line = NULL;
	size_t size = 0;
	int rc = 0;

	if (!file)
		return -errno;
	while (rc >= 0 && getline(&line, &size, file) > 0) {
		struct maps_entry entry;
		char access[5];

		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s", &entry.start, &entry.end, access) !=
			    3 ||
		    entry.end <= entry.start)
			continue;
		entry.is_accessible = strncmp(access, "---", 3) != 0;
		rc = visit(&entry, context);
	}
	free(line);
	fclose(file);
	return rc;
}

int pages_locate(pid_t pid, size_t count, void **addresses, int *nodes)
{
	/* To the kernel, PID 0 means the caller. */
	if (pid < 1)
		return -ESRCH;
	return move_pages(pid, count, addresses, NULL, nodes, 0) < 0 ? -errno : 0;
}
