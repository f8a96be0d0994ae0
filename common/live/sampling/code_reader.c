#include "code_reader.h"

#include "base/hash_table.h"
#include "base/util.h"
#include "host/task.h"
#include "symbols/symbols.h"
#include <string.h>
#include <unistd.h>

enum {
	MAX_DESCRIPTORS = 128,
	MAX_WINDOWS = 256
};

bool code_can_change(const struct maps_entry *mapping)
{
	return !mapping->inode || mapping->is_shared ||
	       !strncmp(mapping->name, "/memfd:", strlen("/memfd:"));
}

void code_reader_close(struct code_reader *reader)
{
	int *fd;

	idmap_for_each(fd, &reader->descriptors)
		if (*fd >= 0)
			close(*fd);
	idmap_free_all(&reader->descriptors);
	idmap_free_all(&reader->windows);
}

/* A failure is remembered too. It is one process's: another may let us at the same file. */
static int descriptor_for(struct code_reader *reader, pid_t pid, const struct maps_entry *mapping)
{
	bool is_memory = code_can_change(mapping);
	uint64_t key = is_memory ? (uint64_t)pid
				 : hash_word(hash_word(0, mapping->inode), mapping->device) +
					   (uint64_t)pid;
	int *fd = idmap_get(&reader->descriptors, key);

	if (fd)
		return *fd;
	if (reader->descriptors.count == MAX_DESCRIPTORS)
		code_reader_close(reader);
	fd = idmap_put_new(&reader->descriptors, key, sizeof(*fd));

	*fd = is_memory ? sysroot_descriptor(reader->root, "proc/%d/mem",
					     task_live_id(reader->root, pid))
			: mapped_file_open(reader->root, pid, mapping);
	return *fd;
}

int code_reader_memory(struct code_reader *reader, pid_t pid)
{
	return descriptor_for(reader, pid, &(struct maps_entry){ 0 });
}

/* Reading a page that is not resident would fetch it, and to our node. */
static void keep_to_resident(const struct code_reader *reader, pid_t pid, uint64_t ip,
			     uint64_t *start, uint64_t *end)
{
	uint64_t page_bytes = (uint64_t)getpagesize(), page = ip & -page_bytes;
	void *addresses[] = { (void *)*start, (void *)ip, (void *)(*end - 1) };
	int nodes[COUNT_OF(addresses)];

	if (pages_locate_in(reader->root, pid, COUNT_OF(addresses), addresses, nodes) < 0 ||
	    nodes[1] < 0) {
		*end = *start;
		return;
	}
	*start = nodes[0] < 0 ? page : *start;
	*end = nodes[2] < 0 ? page + page_bytes : *end;
}

static bool read_window(struct code_reader *reader, struct code_window *code, pid_t pid,
			const struct maps_entry *mapping, uint64_t ip)
{
	uint64_t start = MAX(excess(ip, CODE_REACH), mapping->start),
		 end = MIN(ip + CODE_REACH, mapping->end);
	int fd = descriptor_for(reader, pid, mapping);
	uint64_t offset;
	ssize_t size;

	if (fd < 0)
		return false;
	if (code_can_change(mapping))
		keep_to_resident(reader, pid, ip, &start, &end);
	offset = code_can_change(mapping) ? start : start - mapping->start + mapping->offset;
	*code = (struct code_window){ .start = CODE_REACH - (int)(ip - start) };
	size = pread(fd, code->bytes + code->start, end - start, (off_t)offset);
	code->end = code->start + (int)MAX(size, 0);
	return code->end > CODE_REACH;
}

bool code_read(struct code_reader *reader, struct code_window *code, pid_t pid,
	       const struct maps_entry *mapping, uint64_t ip)
{
	const uint64_t place[] = { (uint64_t)pid,  ip,		 mapping->device, mapping->inode,
				   mapping->start, mapping->end, mapping->offset };
	const struct code_window *known;
	uint64_t key = 0;

	if (code_can_change(mapping))
		return read_window(reader, code, pid, mapping, ip);
	for (size_t i = 0; i < COUNT_OF(place); i++)
		key = hash_word(key, place[i]);
	known = idmap_get(&reader->windows, key);
	if (known) {
		*code = *known;
		return true;
	}
	if (!read_window(reader, code, pid, mapping, ip))
		return false;
	if (reader->windows.count < MAX_WINDOWS)
		*(struct code_window *)idmap_put_new(&reader->windows, key, sizeof(*code)) = *code;
	return true;
}
