#include "jit_dump.h"

#include "bounds.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAGIC 0x4a695444

enum {
	CODE_LOAD,
	CODE_MOVE
};

struct dump_header {
	uint32_t magic, version, bytes;
};

/* As much of a record as can matter. */
struct dump_record {
	uint32_t kind, bytes;
	uint64_t time;
	uint32_t pid, tid;
	uint64_t virtual_address;
	union {
		struct {
			uint64_t start, bytes, index;
			char name[MAX_NAME_BYTES];
		} load;
		struct {
			uint64_t from, to, bytes;
		} move;
	};
};

static bool read_header(int fd, struct dump_header *header)
{
	return pread(fd, header, sizeof(*header), 0) == sizeof(*header) && header->magic == MAGIC;
}

bool jit_dump_is_in(int fd)
{
	struct dump_header header;

	return read_header(fd, &header);
}

static void apply(struct jit_map *map, const struct dump_record *record)
{
	const struct jit_entry *moved;
	char name[MAX_NAME_BYTES];

	if (record->kind == CODE_LOAD) {
		jit_map_add(map, record->load.start, record->load.bytes, record->load.name);
	} else if (record->kind == CODE_MOVE && (moved = jit_map_find(map, record->move.from))) {
		snprintf(name, sizeof(name), "%s", moved->name);
		jit_map_add(map, record->move.to, record->move.bytes, name);
	}
}

bool jit_dump_read(struct jit_map *map, int fd, off_t size, size_t max_bytes)
{
	const off_t prefix_bytes = offsetof(struct dump_record, pid);
	struct dump_header header;

	if (!read_header(fd, &header) || header.bytes < sizeof(header))
		return false;
	if (header.bytes > size)
		return true;
	map->parsed = map->parsed ?: header.bytes;
	while (size - map->parsed >= prefix_bytes) {
		struct dump_record record = { 0 };

		/* The last byte stays zero, and so ends any name. */
		if (pread(fd, &record, sizeof(record) - 1, map->parsed) < prefix_bytes ||
		    record.bytes < prefix_bytes)
			return false;
		if (record.bytes > size - map->parsed)
			break;
		/* What follows the record may not have been written yet, and is no part of a name.
		 */
		if (record.bytes < sizeof(record))
			memset((char *)&record + record.bytes, 0, sizeof(record) - record.bytes);
		if (record.bytes > offsetof(struct dump_record, load.name))
			apply(map, &record);
		if (map->bytes > max_bytes)
			return false;
		map->parsed += record.bytes;
	}
	return true;
}
