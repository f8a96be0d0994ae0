#include "parts.h"

#include "base/heap.h"
#include "base/memory.h"
#include "base/util.h"
#include "host/rights.h"
#include "host/topology.h"
#include <fcntl.h>
#include <unistd.h>

static bool is_behind(const struct part *a, const struct part *b)
{
	return a->latest_ns != b->latest_ns ? a->latest_ns < b->latest_ns : a->number < b->number;
}

static void add_part(struct parts *parts, int number, int fd, uint64_t size, bool is_big_endian)
{
	struct part part = { emalloc(sizeof(*part.input)), .number = number };

	input_open(part.input, fd, size, is_big_endian);
	heap_push(parts, part, is_behind);
}

void parts_add_first(struct parts *parts, int fd, uint64_t size, bool is_big_endian)
{
	add_part(parts, -1, fd, size, is_big_endian);
}

static int open_part(struct parts *parts, int directory_fd, int number, const char *name,
		     struct error *err)
{
	char file[32];
	int fd;

	snprintf(file, sizeof(file), "data.%d", number);
	/* A FIFO of that name must not hold us up. */
	fd = openat(directory_fd, file, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return error_errno(err, -errno, "cannot read %s/%s", name, file);
	add_part(parts, number, fd, UNTIL_THE_END, parts_input(parts)->is_big_endian);
	return 0;
}

static void reserve_descriptors(size_t count)
{
	struct sysroot host;
	struct error ignored; /* the file that then does not open tells of it */

	if (!sysroot_open(&host, NULL, &ignored))
		descriptors_reserve(&host, count);
	sysroot_close(&host);
}

/* perf numbers them without a gap, so a missing one is an error, unless it is the last of several.
 */
int parts_add_directory(struct parts *parts, int directory_fd, const char *name, struct error *err)
{
	struct ids numbers = { 0 };
	int rc = sysroot_list_ids(&(struct sysroot){ directory_fd }, &numbers, "data.", ".");
	int last = numbers.count ? numbers.items[numbers.count - 1] : 0;

	array_free(&numbers);
	if (rc < 0)
		return error_errno(err, rc, "cannot read %s", name);
	if (last >= MAX_CPUS)
		return error_set(err, -E2BIG, "%s: it has " LIMIT_FORMAT, name,
				 (unsigned long long)MAX_CPUS, "files of records");
	reserve_descriptors((size_t)last + 1);
	for (int number = 0; !rc && number <= last; number++)
		rc = open_part(parts, directory_fd, number, name, err);
	return rc;
}

static void close_part(const struct part *part)
{
	if (part->number >= 0)
		close(part->input->fd);
	input_close(part->input);
	free(part->input);
}

void parts_free(struct parts *parts)
{
	array_for_each(part, parts)
		close_part(part);
	array_free(parts);
}

void parts_advance(struct parts *parts, uint64_t time_ns)
{
	parts->items->latest_ns = MAX(parts->items->latest_ns, time_ns);
	heap_sift_down(parts, is_behind);
}

void parts_drop(struct parts *parts)
{
	close_part(parts->items);
	*parts->items = parts->items[--parts->count];
	if (parts->count)
		heap_sift_down(parts, is_behind);
}
