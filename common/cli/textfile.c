#include "textfile.h"

#include "base/memory.h"
#include "base/sink.h"
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* node_exporter runs as another user, whatever our umask. */
#define READABLE_BY_ALL 0644

/* Its name does not end in .prom, so node_exporter passes it by. Returns a descriptor. */
static int open_draft(const char *path, char draft[PATH_MAX], struct error *err)
{
	struct stat status;
	int fd;

	/* Renaming would replace a device or a link itself, and root may. */
	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return error_set(err, -EINVAL, "cannot replace %s: it is not a regular file", path);
	if (check_not_being_recorded(path, err) < 0)
		return -EBUSY;
	if (!*path || snprintf(draft, PATH_MAX, "%s.XXXXXX", path) >= PATH_MAX)
		return error_errno(err, *path ? -ENAMETOOLONG : -ENOENT, "cannot write '%.100s'",
				   path);
	fd = mkostemp(draft, O_CLOEXEC);
	return fd < 0 ? error_errno(err, -errno, "cannot write beside %s", path) : fd;
}

int textfile_check(const char *path, struct error *err)
{
	char draft[PATH_MAX];
	int fd = open_draft(path, draft, err);

	if (fd < 0)
		return fd;
	close(fd);
	unlink(draft);
	return 0;
}

static void remove_draft(void *draft)
{
	unlink(draft);
}

int textfile_replace(const char *path, const char *text, struct error *err)
{
	char draft[PATH_MAX];
	struct cleanup cleanup = { remove_draft, draft };
	int fd = open_draft(path, draft, err), failure = 0;

	if (fd < 0)
		return fd;
	cleanup_add(&cleanup);
	if (dprintf(fd, "%s", text) < 0 || fchmod(fd, READABLE_BY_ALL))
		failure = errno;
	if ((close(fd) || (!failure && rename(draft, path))) && !failure)
		failure = errno;
	if (failure)
		unlink(draft);
	cleanup_remove(&cleanup);
	return failure ? error_errno(err, -failure, "cannot write %s", path) : 0;
}
