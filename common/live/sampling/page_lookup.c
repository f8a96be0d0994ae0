#include "page_lookup.h"

#include "base/clock.h"
#include "base/util.h"
#include "host/task.h"
#include <unistd.h>

/* Pages migrate, so an answer is not kept for long. */
#define ANSWER_LIFE_NS (500 * NS_PER_MS)
enum {
	MAX_PAGES = 1 << 17,
	PAGES_PER_CALL = 256
};

void page_lookup_forget(struct page_lookup *page_lookup)
{
	array_free(&page_lookup->pages);
	hash_table_free(&page_lookup->index);
}

void page_lookup_free(struct page_lookup *page_lookup)
{
	page_lookup_forget(page_lookup);
	array_free(&page_lookup->physical);
}

int page_lookup_physical_node(const struct page_lookup *page_lookup,
			      const struct memory_access *access)
{
	return physical_map_node(&page_lookup->physical, access->physical);
}

/* The entry for the page that @item's sample must be asked about, if it must. */
static uint32_t page_for(struct page_lookup *page_lookup, const struct batch_item *item)
{
	const struct sample *sample = &item->sample;
	struct located_page page = { .key = { (uint64_t)item->pid,
					      sample->access.address & -(uint64_t)getpagesize() } };

	if (item->kind != ITEM_SAMPLE || sample->memory_node != NO_NODE || item->pid < 1 ||
	    sample->is_guest || !sample->access.address ||
	    address_is_kernel(sample->access.address))
		return NO_ENTRY;
	return hash_table_find_or_add(&page_lookup->index, &page_lookup->pages, &page.key,
				      MAX_PAGES);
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
static void ask_by_frame(const struct page_lookup *page_lookup, struct located_page **pages,
			 size_t count)
{
	uint64_t page_bytes = (uint64_t)getpagesize(), entry;
	pid_t pid = (pid_t)pages[0]->key.pid;
	int fd = -1;

	for (size_t i = 0; i < count; i++) {
		if (pages[i]->node != NO_NODE)
			continue;
		if (fd < 0 && (fd = sysroot_descriptor(page_lookup->root, "proc/%d/pagemap",
						       task_live_id(page_lookup->root, pid))) < 0)
			return;
		if (pread(fd, &entry, sizeof(entry),
			  (off_t)(pages[i]->key.address / page_bytes * sizeof(entry))) ==
			    sizeof(entry) &&
		    entry & PAGEMAP_PRESENT)
			pages[i]->node = physical_map_node(&page_lookup->physical,
							   (entry & PAGEMAP_FRAME) * page_bytes);
	}
	if (fd >= 0)
		close(fd);
}

/* Asks about the first pages of @pages that are in one process, and returns how many they were. */
static size_t ask_one_process(const struct page_lookup *page_lookup, struct located_page **pages,
			      size_t count)
{
	pid_t pid = (pid_t)pages[0]->key.pid;
	void *addresses[PAGES_PER_CALL];
	int nodes[PAGES_PER_CALL], rc;
	size_t asked = 0;

	for (; asked < MIN(count, PAGES_PER_CALL) && pages[asked]->key.pid == pages[0]->key.pid;
	     asked++)
		addresses[asked] = (void *)pages[asked]->key.address;
	rc = pages_locate_in(page_lookup->root, pid, asked, addresses, nodes);
	for (size_t i = 0; i < asked; i++) {
		pages[i]->node = rc < 0 ? NO_NODE : MAX(nodes[i], NO_NODE);
		pages[i]->was_looked_up = true;
	}
	if (rc >= 0 && page_lookup->physical.count)
		ask_by_frame(page_lookup, pages, asked);
	return asked;
}

static void ask_from(struct page_lookup *page_lookup, size_t first)
{
	ARRAY(struct located_page *) new_pages = { 0 };

	for (size_t i = first; i < page_lookup->pages.count; i++)
		if (!array_append(&new_pages, &page_lookup->pages.items[i]))
			break;
	array_sort(&new_pages, compare_pids);
	for (size_t done = 0; done < new_pages.count;)
		done += ask_one_process(page_lookup, new_pages.items + done,
					new_pages.count - done);
	array_free(&new_pages);
}

void page_lookup_locate(struct page_lookup *page_lookup, struct batch_item *items, size_t count,
			uint64_t now_ns)
{
	size_t known;

	if (now_ns > page_lookup->since_ns + ANSWER_LIFE_NS) {
		page_lookup_forget(page_lookup);
		page_lookup->since_ns = now_ns;
	}
	known = page_lookup->pages.count;
	for (struct batch_item *item = items; item < items + count; item++) {
		if (item->kind == ITEM_SAMPLE)
			item->sample.memory_node =
				page_lookup_physical_node(page_lookup, &item->sample.access);
		page_for(page_lookup, item);
	}
	ask_from(page_lookup, known);
	for (struct batch_item *item = items; item < items + count; item++) {
		uint32_t at = page_for(page_lookup, item);

		if (at != NO_ENTRY && page_lookup->pages.items[at].was_looked_up)
			item->sample.memory_node = page_lookup->pages.items[at].node;
	}
}
