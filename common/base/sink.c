#include "base/sink.h"

#include "base/memory.h"
#include "base/text.h"
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* STATX_ATTR_MOUNT_ROOT of Linux 5.8, which older headers lack. */
#define MOUNT_ROOT 0x2000

/* A path such as /dev/stdout stands for a file that somebody has open, and goes on using. */
char *replaceable_path(const char *path)
{
	char real[PATH_MAX];
	struct stat status;

	if (!fnmatch("/@(dev/std*|dev/fd/*|proc/*)", path, FNM_EXTMATCH) || !realpath(path, real) ||
	    stat(real, &status) || !S_ISREG(status.st_mode))
		return NULL;
	return estrdup(real);
}

/* A file that is mounted by itself cannot be renamed over. */
static bool shares_its_mount(const char *path, const char *draft)
{
	struct statx old, fresh;

	return !statx(AT_FDCWD, path, 0, 0, &old) && !statx(AT_FDCWD, draft, 0, 0, &fresh) &&
	       !(old.stx_attributes & MOUNT_ROOT) && old.stx_dev_major == fresh.stx_dev_major &&
	       old.stx_dev_minor == fresh.stx_dev_minor;
}

/* False if a new file could not be all that the old one is, which is then written in place. */
static bool begin_draft(struct sink *sink, const struct stat *old)
{
	int fd;

	sink->target = old->st_nlink == 1 ? replaceable_path(sink->name) : NULL;
	if (!sink->target)
		return false;
	sink->draft = easprintf("%s.XXXXXX", sink->target);
	fd = mkostemp(sink->draft, O_CLOEXEC);
	if (fd >= 0 && !fchown(fd, old->st_uid, old->st_gid) &&
	    !fchmod(fd, old->st_mode & ACCESSPERMS) &&
	    shares_its_mount(sink->target, sink->draft)) {
		close(sink->fd);
		sink->fd = fd;
		return true;
	}
	/* Writing in place would then lose the old content too. */
	if (fd < 0 && (errno == ENOSPC || errno == EDQUOT))
		sink->failure = errno;
	if (fd >= 0) {
		close(fd);
		unlink(sink->draft);
	}
	text_replace(&sink->draft, NULL);
	return sink->failure;
}

/* A byte that no file reaches, so that a script's own lock on an output is not taken for ours. */
static struct flock recording_mark(void)
{
	return (struct flock){ .l_type = F_WRLCK, .l_start = 1LL << 62, .l_len = 1 };
}

void sink_mark_as_recording(const struct sink *sink)
{
	struct flock mark = recording_mark();

	fcntl(sink->fd, F_OFD_SETLK, &mark);
}

static bool is_being_recorded(int fd)
{
	struct flock mark = recording_mark();

	return !fcntl(fd, F_OFD_GETLK, &mark) && mark.l_type != F_UNLCK &&
	       mark.l_start == recording_mark().l_start;
}

int check_not_being_recorded(const char *path, struct error *err)
{
	struct stat status;
	bool is_busy;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return 0;
	is_busy = is_being_recorded(fd);
	close(fd);
	return is_busy ? error_set(err, -EBUSY, "cannot replace %s: numatop is recording to it",
				   path)
		       : 0;
}

static void begin(struct sink *sink)
{
	struct stat old;

	sink->has_begun = true;
	if (sink->old == OLD_STAYS || fstat(sink->fd, &old) || !S_ISREG(old.st_mode))
		return;
	if (is_being_recorded(sink->fd))
		sink->failure = EBUSY;
	else if (!old.st_size)
		sink->empties_on_failure = sink->old == OLD_GOES_ON_SUCCESS;
	else if ((sink->old != OLD_GOES_ON_SUCCESS || !begin_draft(sink, &old)) &&
		 ftruncate(sink->fd, 0))
		sink->failure = errno;
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
	struct sink *sink = cookie;

	if (!sink->has_begun)
		begin(sink);
	for (size_t done = 0; done < size && !sink->failure;) {
		ssize_t written = write(sink->fd, bytes + done, size - done);

		if (written < 0)
			sink->failure = errno;
		else
			done += (size_t)written;
	}
	return (ssize_t)size;
}

/* By the descriptor, because the path may lead to another file by now. */
static void empty_after_failure(const struct sink *sink)
{
	if (sink->empties_on_failure)
		(void)!ftruncate(sink->fd, 0);
}

static void remove_after_failure(const struct sink *sink)
{
	if (sink->draft)
		unlink(sink->draft);
	if (sink->is_new &&
	    (!sink->has_begun || (sink->old == OLD_GOES_ON_SUCCESS && sink->failure != EBUSY)))
		unlink(sink->name);
}

static void discard(void *sink)
{
	empty_after_failure(sink);
	remove_after_failure(sink);
}

static int open_sink(struct sink *sink, const char *path, enum old_content old, mode_t mode,
		     struct error *err)
{
	struct stat status;

	*sink = (struct sink){ .name = "standard output", .fd = STDOUT_FILENO };
	sink->is_stdout = !path || !strcmp(path, "-");
	if (!sink->is_stdout) {
		if (old != OLD_STAYS && check_not_being_recorded(path, err) < 0)
			return -EBUSY;
		sink->name = path;
		sink->old = old;
		sink->is_new = old != OLD_STAYS && lstat(path, &status);
		sink->fd = open(path,
				O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY |
					(old == OLD_STAYS ? O_APPEND : 0),
				mode);
	}
	if (sink->fd < 0)
		return error_errno(err, -errno, "cannot write %s", path);
	sink->cleanup = (struct cleanup){ discard, sink };
	if (old == OLD_GOES_ON_SUCCESS)
		cleanup_add(&sink->cleanup);
	sink->file = memory_check(
		fopencookie(sink, "w", (cookie_io_functions_t){ .write = write_bytes }));
	return 0;
}

int sink_open(struct sink *sink, const char *path, struct error *err)
{
	return open_sink(sink, path, OLD_GOES_AT_FIRST_WRITE, 0666, err);
}

int sink_open_whole(struct sink *sink, const char *path, struct error *err)
{
	return open_sink(sink, path, OLD_GOES_ON_SUCCESS, 0666, err);
}

int sink_open_to_append(struct sink *sink, const char *path, mode_t mode, struct error *err)
{
	return open_sink(sink, path, OLD_STAYS, mode, err);
}

int sink_flush(struct sink *sink, struct error *err)
{
	fflush(sink->file);
	if (sink->failure == EINTR)
		return error_set(err, -EINTR, "cannot write %s: its reader is not reading",
				 sink->name);
	return sink->failure ? error_errno(err, -sink->failure, "cannot write %s", sink->name) : 0;
}

int sink_close(struct sink *sink, int rc, struct error *err)
{
	if (!sink->file)
		return rc;
	fflush(sink->file);
	/* Success without a byte is an empty result. */
	if (rc >= 0 && !sink->has_begun)
		begin(sink);
	if (rc >= 0)
		rc = sink_flush(sink, err) ?: rc;
	fclose(sink->file);
	sink->file = NULL;
	cleanup_remove(&sink->cleanup);
	if (rc < 0)
		empty_after_failure(sink);
	if (!sink->is_stdout && close(sink->fd) && rc >= 0)
		rc = error_errno(err, -errno, "cannot write %s", sink->name);
	if (sink->draft && rc >= 0 && rename(sink->draft, sink->target))
		rc = error_errno(err, -errno, "cannot replace %s", sink->name);
	if (rc < 0)
		remove_after_failure(sink);
	text_replace(&sink->draft, NULL);
	text_replace(&sink->target, NULL);
	return rc;
}

void complain(const char *untrusted)
{
	char clean[1024];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);

	fprintf(stderr, "numatop: %s\n", clean);
}
