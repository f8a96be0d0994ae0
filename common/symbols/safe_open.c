#include "safe_open.h"

#include "host/task.h"
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static int open_at(int directory, const char *path, int flags)
{
	int fd = openat(directory, path, flags | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

int handle_of_process(const struct sysroot *root, pid_t pid, const char *entry)
{
	char path[128];

	snprintf(path, sizeof(path), "proc/%d/%s", task_live_id(root, pid), entry);
	return open_at(root->fd, path, O_PATH);
}

/* Without openat2(), the way to stay inside is to follow no link and never go up. */
static int walk_down(int directory, const char *path)
{
	char copy[PATH_MAX], *rest;
	int handle;

	if (snprintf(copy, sizeof(copy), "%s", path) >= (int)sizeof(copy))
		return -ENAMETOOLONG;
	handle = open_at(directory, ".", O_PATH);
	for (const char *part = strtok_r(copy, "/", &rest); part && handle >= 0;
	     part = strtok_r(NULL, "/", &rest)) {
		int parent = handle;

		handle = strcmp(part, "..") ? open_at(parent, part, O_PATH | O_NOFOLLOW) : -EXDEV;
		close(parent);
	}
	return handle;
}

int handle_in_root(int directory, const char *path, enum last_link link)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC | (link == LINK_REFUSE ? O_NOFOLLOW : 0),
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int handle = (int)syscall(SYS_openat2, directory, path, &how, sizeof(how));

	if (handle >= 0)
		return handle;
	/* Before Linux 5.6, under an old seccomp filter, or in a race with a rename. */
	if (errno == ENOSYS || errno == EPERM || errno == EAGAIN)
		return walk_down(directory, path);
	return -errno;
}

/* Their files look regular, but reading one may block, consume data or touch a device. */
static bool is_kernel_interface(const struct statfs *system)
{
	return system->f_type == PROC_SUPER_MAGIC || system->f_type == SYSFS_MAGIC ||
	       system->f_type == DEBUGFS_MAGIC || system->f_type == TRACEFS_MAGIC ||
	       system->f_type == SECURITYFS_MAGIC;
}

int handle_open(const struct sysroot *root, int handle)
{
	struct statfs system;
	struct stat status;
	char path[64];

	if (fstat(handle, &status) || fstatfs(handle, &system))
		return -errno;
	if (!S_ISREG(status.st_mode) || is_kernel_interface(&system))
		return -EINVAL;
	snprintf(path, sizeof(path), "proc/self/fd/%d", handle);
	/* Not blocking, or a lease on the file would hold us up. */
	return open_at(root->fd, path, O_RDONLY | O_NONBLOCK);
}

int open_in_root(const struct sysroot *root, int directory, const char *path, enum last_link link)
{
	int handle = handle_in_root(directory, path, link);
	int fd = handle < 0 ? handle : handle_open(root, handle);

	close_if_open(handle);
	return fd;
}
