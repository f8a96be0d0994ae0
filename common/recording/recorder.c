#include "recording/recorder.h"

#include "base/util.h"
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Command lines and addresses are for the owner alone. */
#define PRIVATE 0600
#define MAX_REMEMBERED_LINES (1 << 16)
enum {
	ROTATED_FILES = 4,
	PATH_SIZE = PATH_MAX + 16
};

/* Age 0 is the file that is being written. */
static const char *path_at(const struct recorder *recorder, int age, char path[PATH_SIZE])
{
	snprintf(path, PATH_SIZE, age ? "%s.%d" : "%s", recorder->path, age);
	return path;
}

bool recorder_rotates(const char *recording, const struct stat *file)
{
	char path[PATH_SIZE];
	struct stat other;

	for (int age = 0; age < ROTATED_FILES; age++)
		if (!stat(path_at(&(struct recorder){ recording }, age, path), &other) &&
		    other.st_dev == file->st_dev && other.st_ino == file->st_ino)
			return true;
	return false;
}

/* Rotation deletes files, which had better be ours. */
static int check_replaceable(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW);
	char magic[FILE_MAGIC_SIZE] = "";
	struct stat status;
	bool is_ours;

	if (fd < 0 && errno == ENOENT)
		return 0;
	if (fd < 0 && errno != ELOOP)
		return error_errno(err, -errno, "cannot read %s", path);
	is_ours = fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
		  (!read(fd, magic, sizeof(magic)) || recording_has_magic(magic));
	close(fd);
	return is_ours ? 0
		       : error_set(err, -EEXIST,
				   "--keep would rotate %s away, which is no recording", path);
}

static int open_file(struct recorder *recorder, struct error *err)
{
	struct stat status;
	int rc;

	recorder->is_new_and_empty =
		strcmp(recorder->path, "-") != 0 && lstat(recorder->path, &status);
	rc = sink_open_to_append(&recorder->sink, recorder->path, PRIVATE, err);
	if (rc < 0) {
		recorder->is_new_and_empty = false;
		return rc;
	}
	recorder->is_regular = !recorder->sink.is_stdout && !fstat(recorder->sink.fd, &status) &&
			       S_ISREG(status.st_mode);
	if (isatty(recorder->sink.fd))
		return error_set(err, -EINVAL, "%s is a terminal; record to a file or a pipe",
				 recorder->sink.name);
	if (recorder->is_regular && flock(recorder->sink.fd, LOCK_EX | LOCK_NB) &&
	    errno == EWOULDBLOCK) {
		recorder->is_new_and_empty = false;
		return error_set(err, -EBUSY, "another numatop is recording to %s", recorder->path);
	}
	if (recorder->is_regular)
		sink_mark_as_recording(&recorder->sink);
	if (recorder->is_regular && status.st_mode & 0077 && fchmod(recorder->sink.fd, PRIVATE))
		return error_errno(err, -errno, "cannot make %s private", recorder->path);
	return 0;
}

/* A file gets its proper end, and one that we made for nothing goes. */
static void finish_file(struct recorder *recorder)
{
	if (recorder->writer.marker)
		recording_write_end(&recorder->writer, recorder->sink.file);
	else if (recorder->is_new_and_empty)
		unlink(recorder->path);
}

/* Memory has run out, perhaps in another thread. The lock is kept, so that nothing follows. */
static void abandon(void *context)
{
	struct recorder *recorder = context;

	pthread_mutex_lock(&recorder->lock);
	finish_file(recorder);
	if (recorder->sink.file)
		fflush(recorder->sink.file);
}

int recorder_open(struct recorder *recorder, const char *path, uint64_t keep_bytes,
		  struct error *err)
{
	char name[PATH_SIZE];
	int rc = 0;

	*recorder = (struct recorder){ .path = path,
				       .keep_bytes = keep_bytes,
				       .lock = PTHREAD_MUTEX_INITIALIZER,
				       .cleanup = { abandon, recorder } };
	cleanup_add(&recorder->cleanup);
	if (keep_bytes && !strcmp(path, "-"))
		return error_set(err, -EINVAL, "--keep needs a file, not standard output");
	for (int age = 0; !rc && keep_bytes && age < ROTATED_FILES; age++)
		rc = check_replaceable(path_at(recorder, age, name), err);
	return rc ?: open_file(recorder, err);
}

static int end_file(struct recorder *recorder, int rc, struct error *err)
{
	pthread_mutex_lock(&recorder->lock);
	finish_file(recorder);
	rc = sink_close(&recorder->sink, rc, err);
	pthread_mutex_unlock(&recorder->lock);
	return rc;
}

static int rotate(struct recorder *recorder, struct error *err)
{
	char older[PATH_SIZE], newer[PATH_SIZE];
	int rc = end_file(recorder, 0, err);

	for (int age = ROTATED_FILES - 1; !rc && age > 0; age--)
		if (rename(path_at(recorder, age - 1, newer), path_at(recorder, age, older)) &&
		    errno != ENOENT)
			rc = error_errno(err, -errno, "cannot rename %s", newer);
	recorder->file_bytes = 0;
	return rc ?: open_file(recorder, err);
}

/* One interval can be over a file's share, and an earlier run's files can be of any size. */
static void delete_excess(const struct recorder *recorder)
{
	uint64_t bytes = recorder->file_bytes;
	char path[PATH_SIZE];
	struct stat status;

	for (int age = 1; age < ROTATED_FILES; age++)
		if (!stat(path_at(recorder, age, path), &status) &&
		    (bytes += (uint64_t)status.st_size) > recorder->keep_bytes)
			unlink(path);
}

/* A flight recorder adds to an earlier run's file, which may hold the reason why that run ended. */
static uint64_t kept_bytes(const struct recorder *recorder)
{
	return recorder->keep_bytes ? (uint64_t)MAX(lseek(recorder->sink.fd, 0, SEEK_END), 0) : 0;
}

static bool is_full(const struct recorder *recorder)
{
	uint64_t bytes = kept_bytes(recorder);

	return bytes && bytes + RECORDING_OVERHEAD + recorder->writer.packed.count >
				recorder->keep_bytes / ROTATED_FILES;
}

/* Of the cache lines, a recording keeps those that have been contended at some time. */
static int pack(struct recorder *recorder, const struct frame *frame, struct error *err)
{
	struct idmap *contended = &recorder->contended_lines;
	struct frame stored = *frame;
	struct profile profile;
	int rc;

	if (!frame->profile)
		return recording_pack(&recorder->writer, frame, err);
	if (contended->count > MAX_REMEMBERED_LINES)
		idmap_free(contended);
	array_for_each(access, &frame->profile->line_accesses)
		if (access->hitm)
			idmap_put_index(contended, access->key.line, 0);
	profile = *frame->profile;
	profile.line_accesses = (typeof(profile.line_accesses)){ 0 };
	array_for_each(access, &frame->profile->line_accesses)
		if (idmap_get(contended, access->key.line))
			array_append(&profile.line_accesses, *access);
	stored.profile = &profile;
	rc = recording_pack(&recorder->writer, &stored, err);
	array_free(&profile.line_accesses);
	return rc;
}

static int reopen(struct recorder *recorder, struct error *err)
{
	int rc = end_file(recorder, 0, err);

	recorder->file_bytes = 0;
	return rc ?: open_file(recorder, err);
}

/* As perf does. Where the file cannot be renamed, it has to be emptied. */
static int put_aside(struct recorder *recorder, struct error *err)
{
	char *real, *old, *text;
	struct stat status;
	int rc;

	if (fstat(recorder->sink.fd, &status) || !status.st_size)
		return 0;
	real = replaceable_path(recorder->path);
	old = easprintf("%s" OLD_RECORDING_SUFFIX, real ?: "");
	rc = real ? check_not_being_recorded(old, err) : 0;
	if (!rc && real && !rename(real, old)) {
		rc = reopen(recorder, err);
	} else if (!rc) {
		text = easprintf("%s cannot be kept as %s, and is overwritten", recorder->path,
				 old);
		if (real)
			complain(text);
		free(text);
		if (ftruncate(recorder->sink.fd, 0))
			rc = error_errno(err, -errno, "cannot write %s", recorder->path);
	}
	free(real);
	free(old);
	return rc;
}

/* Tools such as logrotate truncate a file, or rename or remove it. */
static int follow_rotation(struct recorder *recorder, struct error *err)
{
	struct stat own, named;
	bool is_truncated;
	char *text;

	if (fstat(recorder->sink.fd, &own))
		return 0;
	is_truncated = (uint64_t)own.st_size + RECORDING_OVERHEAD < recorder->file_bytes;
	if (!is_truncated && (stat(recorder->path, &named)
				      ? errno != ENOENT
				      : named.st_dev == own.st_dev && named.st_ino == own.st_ino))
		return 0;
	text = easprintf("%s was %s, so a new recording begins there", recorder->path,
			 is_truncated ? "truncated" : "moved or removed");
	complain(text);
	free(text);
	/* What is left has lost its start or its end, and must not become the earlier recording. */
	if (is_truncated) {
		recorder->writer.marker = 0;
		if (ftruncate(recorder->sink.fd, 0))
			return error_errno(err, -errno, "cannot write %s", recorder->path);
	}
	return reopen(recorder, err);
}

int recorder_add(struct recorder *recorder, const struct frame *frame, struct error *err)
{
	int rc = pack(recorder, frame, err);

	if (!rc && recorder->is_regular && recorder->file_bytes)
		rc = follow_rotation(recorder, err);
	if (!rc && recorder->is_regular && !recorder->file_bytes && !recorder->keep_bytes)
		rc = put_aside(recorder, err);
	if (!rc && is_full(recorder))
		rc = rotate(recorder, err);
	if (rc < 0)
		return rc;
	if (!recorder->file_bytes)
		recorder->file_bytes = kept_bytes(recorder) + RECORDING_OVERHEAD;
	recorder->file_bytes += recorder->writer.packed.count;
	if (recorder->keep_bytes)
		delete_excess(recorder);
	pthread_mutex_lock(&recorder->lock);
	recorder->is_new_and_empty = false;
	recording_write(&recorder->writer, recorder->sink.file);
	rc = sink_flush(&recorder->sink, err);
	pthread_mutex_unlock(&recorder->lock);
	return rc;
}

int recorder_close(struct recorder *recorder, int rc, struct error *err)
{
	rc = end_file(recorder, rc, err);
	cleanup_remove(&recorder->cleanup);
	idmap_free(&recorder->contended_lines);
	recording_writer_free(&recorder->writer);
	return rc;
}
