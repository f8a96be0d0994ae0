#include "host/maps.h"

#include "host/task.h"
#include <inttypes.h>
#include <numaif.h>
#include <string.h>
#include <sys/sysmacros.h>

static bool parse_entry(struct maps_entry *entry, char *line)
{
	unsigned int major, minor;
	char access[5] = "";
	int name_at = 0;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &entry->start, &entry->end, access, &entry->offset, &major, &minor,
		   &entry->inode, &name_at) != 7)
		return false;
	entry->device = makedev(major, minor);
	entry->name = line + name_at;
	entry->is_accessible = strncmp(access, "---", 3) != 0;
	entry->is_executable = access[2] == 'x';
	entry->is_shared = access[3] == 's';
	return entry->start < entry->end;
}

int maps_walk(const struct sysroot *root, pid_t pid, maps_entry_fn visit, void *context)
{
	FILE *file = sysroot_stream(root, "proc/%d/maps", task_live_id(root, pid));
	char *line = NULL;
	size_t size = 0;
	int rc = 0;

	if (!file)
		return -errno;
	while (rc >= 0 && sysroot_next_line(file, &line, &size)) {
		struct maps_entry entry;

		if (parse_entry(&entry, line))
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

int pages_locate_in(const struct sysroot *root, pid_t pid, size_t count, void **addresses,
		    int *nodes)
{
	int rc = pages_locate(pid, count, addresses, nodes);

	return rc == -EINVAL ? pages_locate(task_live_id(root, pid), count, addresses, nodes) : rc;
}
