#include "host/mounts.h"

#include <string.h>

/* Those of a line of mountinfo, up to the last that is needed. */
enum {
	FIELD_DEVICE = 2,
	FIELD_ROOT,
	FIELD_MOUNT_POINT,
	FIELDS
};

static const char *unless_top(const char *directory)
{
	return strcmp(directory, "/") ? directory : "";
}

/* The device and the path within it, or NULL. The caller frees it. */
static char *locate(const struct sysroot *root, const char *process, const char *path)
{
	FILE *mounts = sysroot_stream(root, "proc/%s/mountinfo", process);
	char *line = NULL, *found = NULL;
	size_t size = 0, longest = 0;

	while (mounts && sysroot_next_line(mounts, &line, &size)) {
		char *fields[FIELDS], *rest = line;
		size_t length;

		for (int i = 0; i < FIELDS; i++)
			fields[i] = strsep(&rest, " ");
		if (!rest)
			continue;
		length = strlen(unless_top(fields[FIELD_MOUNT_POINT]));
		/* Of two mounts on one point, the later hides the earlier. */
		if (length < longest || strncmp(path, fields[FIELD_MOUNT_POINT], length) != 0 ||
		    (path[length] && path[length] != '/'))
			continue;
		longest = length;
		free(found);
		found = easprintf("%s %s%s", fields[FIELD_DEVICE], unless_top(fields[FIELD_ROOT]),
				  path + length);
	}
	free(line);
	if (mounts)
		fclose(mounts);
	return found;
}

bool mounts_agree_on(const struct sysroot *root, pid_t pid, const char *path)
{
	char process[16], *ours = locate(root, "self", path), *theirs;
	bool agree;

	snprintf(process, sizeof(process), "%d", pid);
	theirs = locate(root, process, path);
	agree = *path == '/' && ours && theirs && !strcmp(ours, theirs);
	free(ours);
	free(theirs);
	return agree;
}
