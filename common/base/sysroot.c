#include "base/sysroot.h"

#include "base/memory.h"
#include "base/util.h"
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* Declares path_text, expanded from the variadic arguments. */
#define EXPAND_PATH(format)                                                                        \
	char path_text[PATH_MAX];                                                                  \
	va_list args;                                                                              \
	va_start(args, format);                                                                    \
	vsnprintf(path_text, sizeof(path_text), format, args);                                     \
	va_end(args)

int sysroot_open(struct sysroot *root, const char *directory, struct error *err)
{
	root->is_host = !directory;
	root->fd = open(directory ?: "/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	return root->fd < 0 ? error_errno(err, -errno, "cannot open %s", directory ?: "/") : 0;
}

void sysroot_close(struct sysroot *root)
{
	if (root->fd >= 0)
		close(root->fd);
	root->fd = -1;
}

/* What is read from a device need have no end. */
static bool is_too_large(const struct stat *status)
{
	return S_ISCHR(status->st_mode) || S_ISBLK(status->st_mode) ||
	       (uint64_t)status->st_size > MAX_COPIED_BYTES;
}

/* Non-blocking, so that a FIFO in a copied tree cannot hang us. */
static int open_file(const struct sysroot *root, const char *path)
{
	int fd = openat(root->fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0 || root->is_host || fstat(fd, &status) || !is_too_large(&status))
		return fd;
	close(fd);
	errno = EFBIG;
	return -1;
}

ssize_t sysroot_read(const struct sysroot *root, char *text, size_t size, const char *path, ...)
{
	EXPAND_PATH(path);
	int fd = open_file(root, path_text);
	ssize_t length;

	text[0] = '\0';
	if (fd < 0)
		return -errno;
	length = read(fd, text, size - 1);
	if (length < 0)
		length = -errno;
	else
		text[length] = '\0';
	close(fd);
	return length;
}

int sysroot_descriptor(const struct sysroot *root, const char *path, ...)
{
	EXPAND_PATH(path);
	int fd = open_file(root, path_text);

	return fd < 0 ? -errno : fd;
}

FILE *sysroot_stream(const struct sysroot *root, const char *path, ...)
{
	EXPAND_PATH(path);
	int fd = open_file(root, path_text);
	FILE *stream = fd < 0 ? NULL : memory_check(fdopen(fd, "r"));

	/* Without a buffer it would read single bytes, which some files of sysfs take for none. */
	if (stream && setvbuf(stream, NULL, _IOFBF, BUFSIZ))
		out_of_memory();
	return stream;
}

bool sysroot_next_line(FILE *stream, char **line, size_t *size)
{
	if (getline(line, size, stream) > 0)
		return true;
	if (!feof(stream))
		memory_check_code(-errno);
	return false;
}

char *sysroot_line(const struct sysroot *root, const char *path, ...)
{
	EXPAND_PATH(path);
	FILE *stream = sysroot_stream(root, "%s", path_text);
	char *line = NULL;
	size_t size = 0;

	if (!stream)
		return NULL;
	if (sysroot_next_line(stream, &line, &size)) {
		line[strcspn(line, "\r\n")] = '\0';
	} else {
		free(line);
		line = feof(stream) ? estrdup("") : NULL;
	}
	fclose(stream);
	return line;
}

char *sysroot_field(const struct sysroot *root, const char *label, const char *path, ...)
{
	EXPAND_PATH(path);
	FILE *stream = sysroot_stream(root, "%s", path_text);
	size_t size = 0, skip = strlen(label);
	bool is_found = false;
	char *line = NULL;

	if (!stream)
		return NULL;
	while (!is_found && sysroot_next_line(stream, &line, &size))
		is_found = !strncmp(line, label, skip);
	fclose(stream);
	if (!is_found) {
		free(line);
		errno = ENODATA;
		return NULL;
	}
	line[strcspn(line, "\r\n")] = '\0';
	return memmove(line, line + skip, strlen(line + skip) + 1);
}

int sysroot_number(const struct sysroot *root, long *value, const char *path, ...)
{
	EXPAND_PATH(path);
	char text[32], *end;
	ssize_t length = sysroot_read(root, text, sizeof(text), "%s", path_text);
	long parsed = strtol(text, &end, 10);

	if (length < 0)
		return (int)length;
	if (end == text)
		return -EINVAL;
	*value = parsed;
	return 0;
}

int sysroot_idset(const struct sysroot *root, struct idset *set, const char *path, ...)
{
	EXPAND_PATH(path);
	char *line = sysroot_line(root, "%s", path_text);
	int rc = line ? idset_parse_list(set, line) : -errno;

	free(line);
	return rc;
}

int sysroot_stat(const struct sysroot *root, struct stat *status, const char *path, ...)
{
	EXPAND_PATH(path);

	return fstatat(root->fd, path_text, status, 0) ? -errno : 0;
}

int sysroot_link(const struct sysroot *root, char *target, size_t size, const char *path, ...)
{
	EXPAND_PATH(path);
	ssize_t length = readlinkat(root->fd, path_text, target, size - 1);

	target[MAX(length, 0)] = '\0';
	return length < 0 ? -errno : 0;
}

int sysroot_list_ids(const struct sysroot *root, struct ids *ids, const char *prefix,
		     const char *path, ...)
{
	EXPAND_PATH(path);
	int fd = open_file(root, path_text);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);
	size_t skip = strlen(prefix);

	ids->count = 0;
	if (!directory) {
		int rc = memory_check_code(-errno);

		if (fd >= 0)
			close(fd);
		return rc;
	}
	for (const struct dirent *entry; (entry = readdir(directory));) {
		char *end;
		long id;

		if (strncmp(entry->d_name, prefix, skip) != 0 ||
		    !isdigit((unsigned char)entry->d_name[skip]))
			continue;
		id = strtol(entry->d_name + skip, &end, 10);
		if (!*end && id <= INT_MAX)
			array_append(ids, (int)id);
	}
	closedir(directory);
	ids_sort(ids);
	return 0;
}

int sysroot_list(const struct sysroot *root, struct strings *names, const char *path, ...)
{
	EXPAND_PATH(path);
	struct dirent **entries;
	int count = scandirat(root->fd, path_text, &entries, NULL, alphasort);

	if (count < 0)
		return memory_check_code(-errno);
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			strings_add(names, "%s", entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return 0;
}
