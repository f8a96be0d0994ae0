#include "mapped_file.h"

#include "host/task.h"
#include "safe_open.h"
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

struct file_probe {
	uint64_t address;
	const struct maps_entry *wanted;
	bool matches;
};

static int compare_probe(const struct maps_entry *entry, void *context)
{
	struct file_probe *probe = context;

	if (entry->end <= probe->address)
		return 0;
	probe->matches =
		entry->device == probe->wanted->device && entry->inode == probe->wanted->inode;
	return -ECANCELED;
}

/* Maps a page that is never touched, to learn what the kernel calls this file in a mapping. */
static bool maps_alike(const struct sysroot *root, int fd, const struct maps_entry *mapping)
{
	void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	struct file_probe probe = { .address = (uintptr_t)page, .wanted = mapping };
	long self;

	if (page == MAP_FAILED)
		return false;
	/* Not getpid(): /proc may belong to another PID namespace. */
	if (!sysroot_number(root, &self, "proc/self/stat"))
		maps_walk(root, (pid_t)self, compare_probe, &probe);
	munmap(page, 1);
	return probe.matches;
}

static bool is_on_overlay(int handle)
{
	struct statfs system;

	return !fstatfs(handle, &system) && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

/* Closes @handle, which may be an error. */
static int open_if_mapped(const struct sysroot *root, int handle, const struct maps_entry *mapping)
{
	struct stat status;
	int fd = -ENOENT;

	if (handle < 0)
		return -ENOENT;
	/* In stat(), btrfs gives another device, and overlayfs perhaps another inode too. */
	if (!fstat(handle, &status) && (status.st_ino == mapping->inode || is_on_overlay(handle)))
		fd = handle_open(root, handle);
	close(handle);
	if (fd < 0)
		return -ENOENT;
	if ((status.st_ino == mapping->inode && status.st_dev == mapping->device) ||
	    maps_alike(root, fd, mapping))
		return fd;
	close(fd);
	return -ENOENT;
}

static int open_by_name(const struct sysroot *root, int directory, const char *name,
			const struct maps_entry *mapping)
{
	/* " (deleted)" stays on: a new file of the old name may have got the old inode number. */
	return open_if_mapped(root, handle_in_root(directory, name, LINK_REFUSE), mapping);
}

/* After chroot(), perf names a file from the process's root, but /proc/PID/maps from ours. */
static const char *name_below_root(const struct sysroot *root, pid_t pid, const char *name)
{
	char prefix[PATH_MAX];
	size_t length;

	if (sysroot_link(root, prefix, sizeof(prefix), "proc/%d/root", task_live_id(root, pid)))
		return NULL;
	length = strlen(prefix);
	return !strncmp(name, prefix, length) && name[length] == '/' ? name + length : NULL;
}

static int open_in_process_root(const struct sysroot *root, pid_t pid,
				const struct maps_entry *mapping)
{
	int directory = handle_of_process(root, pid, "root"), fd;
	const char *shorter;

	if (directory < 0)
		return -ENOENT;
	fd = open_by_name(root, directory, mapping->name, mapping);
	if (fd < 0 && (shorter = name_below_root(root, pid, mapping->name)))
		fd = open_by_name(root, directory, shorter, mapping);
	close(directory);
	return fd;
}

bool process_is_gone(const struct sysroot *root, pid_t pid)
{
	struct task_stat stat;

	return task_read_stat(root, pid, task_live_id(root, pid), &stat) < 0 || stat.has_exited;
}

int mapped_file_open(const struct sysroot *root, pid_t pid, const struct maps_entry *mapping)
{
	char range[64];
	int fd;

	snprintf(range, sizeof(range), "map_files/%" PRIx64 "-%" PRIx64, mapping->start,
		 mapping->end);
	fd = open_if_mapped(root, handle_of_process(root, pid, range), mapping);
	if (fd < 0)
		fd = open_if_mapped(root, handle_of_process(root, pid, "exe"), mapping);
	if (fd < 0)
		fd = open_in_process_root(root, pid, mapping);
	if (fd < 0 && process_is_gone(root, pid))
		fd = open_by_name(root, root->fd, mapping->name, mapping);
	return fd;
}

int mapped_file_open_vdso(void)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;
	int fd;

	if (!image)
		return -ENOENT;
	/* The section headers come last. */
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (write(fd, image, size) == (ssize_t)size)
		return fd;
	close(fd);
	return -EIO;
}
