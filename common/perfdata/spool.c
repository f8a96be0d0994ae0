#include "spool.h"

#include "base/util.h"
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* Not every file system has O_TMPFILE. */
static FILE *create_unnamed(const char *directory)
{
	char path[PATH_MAX];
	FILE *file;
	int fd;

	snprintf(path, sizeof(path), "%s/numatop.XXXXXX", directory);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	unlink(path);
	file = fdopen(fd, "w+");
	if (!file)
		close(fd);
	return file;
}

int spool_copy(FILE **spool, int fd, off_t offset, const char *name, struct error *err)
{
	const char *directory = secure_getenv("TMPDIR");
	char buffer[64 * KIB];
	ssize_t size = 0;
	bool is_sound;

	if (!directory || !*directory)
		directory = P_tmpdir;
	*spool = create_unnamed(directory);
	is_sound = *spool && !fseeko(*spool, offset, SEEK_SET);
	while (is_sound && (size = read(fd, buffer, sizeof(buffer))) > 0)
		is_sound = fwrite(buffer, (size_t)size, 1, *spool);
	if (size < 0 && errno != EINTR)
		return error_errno(err, -errno, "cannot read %s", name);
	if (!is_sound || fflush(*spool) || lseek(fileno(*spool), offset, SEEK_SET) < 0)
		return error_errno(err, -errno, "cannot make a copy of %s in %s", name, directory);
	return 0;
}
