/*
 * Querying the node of every address takes seconds in a large mapping. pagemap says much faster
 * which pages are there at all, and only those are queried.
 */
#include "host/page_ranges.h"

#include "base/util.h"
#include "host/maps.h"
#include "host/task.h"
#include "host/topology.h"
#include <unistd.h>

enum {
	BATCH = 4096
};
/* Beyond either, evenly spaced pages stand for the rest. */
#define MAX_ADDRESSES (1ULL << 27)
#define MAX_QUERIES (1ULL << 18)

struct page_walk {
	struct page_ranges *ranges;
	pid_t pid;
	uint64_t end, queries;
	bool knows_presence;
	size_t count;
	void *addresses[BATCH];
};

static void add_range(struct page_ranges *ranges, struct page_range range)
{
	struct page_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

	if (!last || last->end != range.start || last->node != range.node)
		array_append(ranges, range);
	else
		last->end = range.end;
}

static int flush(struct page_walk *walk)
{
	int nodes[BATCH],
		rc = walk->count ? pages_locate(walk->pid, walk->count, walk->addresses, nodes) : 0;

	for (size_t i = 0; !rc && i < walk->count; i++) {
		uint64_t start = (uintptr_t)walk->addresses[i];
		uint64_t end = MIN(start + walk->ranges->step_bytes, walk->end);

		if (nodes[i] >= 0 || walk->knows_presence)
			add_range(walk->ranges,
				  (struct page_range){ start, end, MAX(nodes[i], NO_NODE) });
	}
	walk->count = 0;
	return rc;
}

static int query(struct page_walk *walk, uint64_t address)
{
	if (++walk->queries > MAX_QUERIES)
		return -E2BIG;
	walk->addresses[walk->count++] = (void *)address;
	return walk->count == BATCH ? flush(walk) : 0;
}

static int walk_present_pages(struct page_walk *walk, int pagemap_fd, uint64_t start)
{
	uint64_t page = walk->ranges->step_bytes, entries[BATCH];
	int rc = 0;

	for (uint64_t first = start / page; !rc && first < walk->end / page; first += BATCH) {
		size_t count = MIN(BATCH, walk->end / page - first);

		if (pread(pagemap_fd, entries, count * sizeof(*entries),
			  (off_t)(first * sizeof(*entries))) != (ssize_t)(count * sizeof(*entries)))
			return -ESRCH;
		for (size_t i = 0; !rc && i < count; i++)
			if (entries[i] & PAGEMAP_PRESENT)
				rc = query(walk, (first + i) * page);
	}
	return rc ?: flush(walk);
}

static int walk_in_steps(struct page_walk *walk, uint64_t start)
{
	uint64_t page = walk->ranges->step_bytes;
	int rc = 0;

	/* An odd number of pages, or interleaving over two or four nodes would look like one. */
	walk->ranges->step_bytes = (((walk->end - start) / page / MAX_QUERIES + 1) | 1) * page;
	walk->ranges->is_coarse = walk->ranges->step_bytes > page;
	walk->ranges->count = walk->count = walk->queries = 0;
	walk->knows_presence = false;
	for (uint64_t address = start; !rc && address < walk->end;
	     address += walk->ranges->step_bytes)
		rc = query(walk, address);
	return rc ?: flush(walk);
}

int page_ranges_read(struct page_ranges *ranges, const struct sysroot *root, pid_t pid,
		     uint64_t start, uint64_t end)
{
	pid_t id = task_live_id(root, pid);
	struct page_walk walk = { .ranges = ranges, .pid = id, .end = end, .knows_presence = true };
	FILE *pagemap = sysroot_stream(root, "proc/%d/pagemap", id);
	int rc = -E2BIG;

	if (!pagemap)
		return -errno;
	ranges->step_bytes = (uint64_t)getpagesize();
	if ((end - start) / ranges->step_bytes <= MAX_ADDRESSES)
		rc = walk_present_pages(&walk, fileno(pagemap), start);
	fclose(pagemap);
	return rc == -E2BIG ? walk_in_steps(&walk, start) : rc;
}
