#include "jit_map.h"

#include "base/memory.h"
#include "bounds.h"
#include "jit_dump.h"
#include <ctype.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	MAX_LINE_BYTES = 65536,
	NODE_BYTES = 48 /* the tree's and the allocator's share of an entry */
};

/* Entries that overlap are equal. */
static int compare_entries(const void *left, const void *right)
{
	const struct jit_entry *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct jit_entry *find_overlap(const struct jit_map *map, uint64_t start, uint64_t end)
{
	struct jit_entry **node =
		tfind(&(struct jit_entry){ start, end }, &map->entries, compare_entries);

	return node ? *node : NULL;
}

const struct jit_entry *jit_map_find(const struct jit_map *map, uint64_t address)
{
	return address == UINT64_MAX ? NULL : find_overlap(map, address, address + 1);
}

static size_t entry_bytes(const struct jit_entry *entry)
{
	return NODE_BYTES + sizeof(*entry) + strlen(entry->name) + 1;
}

void jit_map_add(struct jit_map *map, uint64_t start, uint64_t bytes, const char *name)
{
	uint64_t end = start + bytes;
	size_t length = strnlen(name, MAX_NAME_BYTES - 1);
	struct jit_entry *entry;

	if (end <= start || !length)
		return;
	/* Code that is overwritten in part has been freed as a whole. */
	while ((entry = find_overlap(map, start, end))) {
		tdelete(entry, &map->entries, compare_entries);
		map->bytes -= entry_bytes(entry);
		free(entry);
	}
	entry = ecalloc(1, sizeof(*entry) + length + 1);
	entry->start = start;
	entry->end = end;
	memcpy(entry->name, name, length);
	memory_check(tsearch(entry, &map->entries, compare_entries));
	map->bytes += entry_bytes(entry);
}

static bool parse_hex(char **text, uint64_t *value)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	*value = strtoull(*text, text, 16);
	if (!isblank((unsigned char)**text))
		return false;
	*text += strspn(*text, BLANKS);
	return true;
}

/* Skips a line that makes no sense. */
static void add_line(struct jit_map *map, char *line)
{
	uint64_t start, size;

	for (char *end = strchr(line, '\0'); end > line && strchr(BLANKS "\r", end[-1]);)
		*--end = '\0';
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	line += strspn(line, BLANKS);
	if (parse_hex(&line, &start) && parse_hex(&line, &size))
		jit_map_add(map, start, size, line);
}

/* A last line without its end counts, and is read again when there is more. */
static bool read_lines(struct jit_map *map, int fd, off_t size, size_t max_bytes)
{
	char buffer[MAX_LINE_BYTES];

	while (map->parsed < size) {
		ssize_t length = pread(fd, buffer, sizeof(buffer), map->parsed);
		char *line = buffer;

		if (length < 0)
			return false;
		for (char *end; (end = memchr(line, '\n', buffer + length - line));
		     line = end + 1) {
			*end = '\0';
			add_line(map, line);
			if (map->bytes > max_bytes)
				return false;
		}
		if (line == buffer) {
			if (length == MAX_LINE_BYTES)
				return false;
			buffer[length] = '\0';
			add_line(map, buffer);
			return true;
		}
		map->parsed += line - buffer;
	}
	return true;
}

static bool read_tail(const struct jit_map *map, int fd, char tail[static sizeof(map->tail)])
{
	off_t length = MIN(map->parsed, (off_t)sizeof(map->tail));

	memset(tail, 0, sizeof(map->tail));
	return pread(fd, tail, (size_t)length, map->parsed - length) == length;
}

static bool has_only_grown(const struct jit_map *map, int fd, off_t size)
{
	char tail[sizeof(map->tail)];

	/* The first few bytes do not yet tell a map from a dump. */
	return size > map->seen && map->seen >= (off_t)sizeof(tail) && read_tail(map, fd, tail) &&
	       !memcmp(tail, map->tail, sizeof(tail));
}

void jit_map_update(struct jit_map *map, int fd, size_t max_bytes)
{
	struct stat status;

	if (fstat(fd, &status) || (map->has_failed && status.st_size >= map->seen))
		return;
	if (status.st_size == map->seen && status.st_mtim.tv_sec == map->modified.tv_sec &&
	    status.st_mtim.tv_nsec == map->modified.tv_nsec)
		return;
	if (!has_only_grown(map, fd, status.st_size))
		jit_map_clear(map);
	if ((uint64_t)status.st_size > MAX_JIT_FILE_BYTES ||
	    !(jit_dump_is_in(fd) ? jit_dump_read : read_lines)(map, fd, status.st_size,
							       max_bytes) ||
	    !read_tail(map, fd, map->tail)) {
		jit_map_clear(map);
		map->has_failed = true;
	}
	map->seen = status.st_size;
	map->modified = status.st_mtim;
}

void jit_map_clear(struct jit_map *map)
{
	tdestroy(map->entries, free);
	*map = (struct jit_map){ 0 };
}
