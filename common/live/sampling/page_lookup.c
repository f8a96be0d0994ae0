#include "page_lookup.h"

#include "base/clock.h"
#include "base/util.h"
#include "host/task.h"
#include <unistd.h>

/* Pages migrate, so a result is not kept for long. */
#define RESULT_LIFE_NS (500 * NS_PER_MS)
enum {
	MAX_PAGES = 1 << 17,
	PAGES_PER_CALL = 256
};

void page_lookup_forget(struct page_lookup *lookup)
{
	array_free(&lookup->pages);
	hash_table_free(&lookup->index);
}

void page_lookup_free(struct page_lookup *lookup)
{
	page_lookup_forget(lookup);
	array_free(&lookup->physical);
}

int page_lookup_physical_node(const struct page_lookup *lookup, const struct memory_access *access)
{
	return physical_map_node(&lookup->physical, access->physical);
}

/* The entry for the page that @item's sample must be looked up, if it must. */
static uint32_t page_for(struct page_lookup *lookup, const struct batch_item *item)
{
	const struct sample *sample = &item->sample;
	struct located_page page = { .key = { (uint64_t)sample->process.id,
					      sample->access.address & -(uint64_t)getpagesize() } };

	if (!item->is_sample || sample->memory_node != NO_NODE || sample->process.id < 1 ||
	    sample->is_guest || sample->is_touch || !sample->access.address ||
	    address_is_kernel(sample->access.address))
		return NO_ENTRY;
	return hash_table_find_or_add(&lookup->index, &lookup->pages, &page.key, MAX_PAGES);
}

static int compare_pids(const void *left, const void *right)
{
	const struct located_page *const *a = left, *const *b = right;

	return COMPARE((*a)->key.pid, (*b)->key.pid);
}

/*
 * Linux 6.1 does not answer for a page that NUMA balancing has marked. Those are mostly remote
 * pages, so leaving them out would flatter. Root can still read their frame numbers.
 */
static void locate_by_frame(const struct page_lookup *lookup, struct located_page **pages,
			    size_t count)
{
	uint64_t page_bytes = (uint64_t)getpagesize(), entry;
	pid_t pid = (pid_t)pages[0]->key.pid;
	int fd = -1;

	for (size_t i = 0; i < count; i++) {
		if (pages[i]->node != NO_NODE)
			continue;
		if (fd < 0 && (fd = sysroot_descriptor(lookup->root, "proc/%d/pagemap",
						       task_live_id(lookup->root, pid))) < 0)
			return;
		if (pread(fd, &entry, sizeof(entry),
			  (off_t)(pages[i]->key.address / page_bytes * sizeof(entry))) ==
			    sizeof(entry) &&
		    entry & PAGEMAP_PRESENT)
			pages[i]->node = physical_map_node(&lookup->physical,
							   (entry & PAGEMAP_FRAME) * page_bytes);
	}
	if (fd >= 0)
		close(fd);
}

/* Asks about the first pages of @pages that are in one process, and returns how many they were. */
static size_t locate_in_process(const struct page_lookup *lookup, struct located_page **pages,
				size_t count)
{
	pid_t pid = (pid_t)pages[0]->key.pid;
	void *addresses[PAGES_PER_CALL];
	int nodes[PAGES_PER_CALL], rc;
	size_t taken = 0;

	for (; taken < MIN(count, PAGES_PER_CALL) && pages[taken]->key.pid == pages[0]->key.pid;
	     taken++)
		addresses[taken] = (void *)pages[taken]->key.address;
	rc = pages_locate_in(lookup->root, pid, taken, addresses, nodes);
	for (size_t i = 0; i < taken; i++) {
		pages[i]->node = rc < 0 ? NO_NODE : MAX(nodes[i], NO_NODE);
		pages[i]->was_looked_up = true;
	}
	if (rc >= 0 && lookup->physical.count)
		locate_by_frame(lookup, pages, taken);
	return taken;
}

static void locate_from(struct page_lookup *lookup, size_t first)
{
	ARRAY(struct located_page *) new_pages = { 0 };

	for (size_t i = first; i < lookup->pages.count; i++)
		array_append(&new_pages, &lookup->pages.items[i]);
	array_sort(&new_pages, compare_pids);
	for (size_t done = 0; done < new_pages.count;)
		done += locate_in_process(lookup, new_pages.items + done, new_pages.count - done);
	array_free(&new_pages);
}

void page_lookup_locate(struct page_lookup *lookup, struct batch_item *items, size_t count,
			uint64_t now_ns)
{
	size_t known;

	if (now_ns > lookup->since_ns + RESULT_LIFE_NS) {
		page_lookup_forget(lookup);
		lookup->since_ns = now_ns;
	}
	known = lookup->pages.count;
	for (struct batch_item *item = items; item < items + count; item++) {
		if (item->is_sample)
			item->sample.memory_node =
				page_lookup_physical_node(lookup, &item->sample.access);
		page_for(lookup, item);
	}
	locate_from(lookup, known);
	for (struct batch_item *item = items; item < items + count; item++) {
		uint32_t at = page_for(lookup, item);

		if (at != NO_ENTRY && lookup->pages.items[at].was_looked_up)
			item->sample.memory_node = lookup->pages.items[at].node;
	}
}
