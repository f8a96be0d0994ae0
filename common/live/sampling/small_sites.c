#include "small_sites.h"

#include <stddef.h>
#include <unistd.h>

static bool read_at(int fd, uint64_t address, void *data, size_t size)
{
	return pread(fd, data, size, (off_t)address) == (ssize_t)size;
}

/* 0 if the region has none. */
static uint64_t marks_of(int fd, uint64_t table, uint64_t key)
{
	struct tracker_region slots[REGION_PROBES];

	if (!read_at(fd,
		     table + offsetof(struct tracker_table, regions) +
			     region_slot(key) * sizeof(*slots),
		     slots, sizeof(slots)))
		return 0;
	for (size_t i = 0; i < REGION_PROBES; i++)
		if (slots[i].key == key)
			return slots[i].marks;
	return 0;
}

bool small_site_read(int memory_fd, uint64_t table, uint64_t address, struct small_site *site)
{
	uint64_t marks = marks_of(memory_fd, table, region_key(address));
	struct tracker_site found;
	uint32_t mark;

	if (!marks ||
	    !read_at(memory_fd, marks + mark_index(address) * sizeof(mark), &mark, sizeof(mark)) ||
	    !(mark >> MARK_SITE_SHIFT) ||
	    !read_at(memory_fd,
		     table + offsetof(struct tracker_table, sites) +
			     (mark >> MARK_SITE_SHIFT) * sizeof(found),
		     &found, sizeof(found)))
		return false;
	memcpy(site->frames, found.frames, sizeof(site->frames));
	/* Threads add their parts late, so a block can be taken off before it is added. */
	site->small_bytes = found.small_bytes > 0 ? (uint64_t)found.small_bytes : 0;
	return true;
}
