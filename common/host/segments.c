/* Finds the files and the shared memory behind a process's mappings, and counts each once. */
#include "resident_mappings.h"

#include "base/hash_table.h"
#include "base/util.h"
#include "host/maps.h"
#include "host/mounts.h"
#include "host/task.h"
#include <string.h>

/* Less than this of all files together is not worth a reading of the maps. */
#define MIN_FILE_BYTES (8 * MIB)
#define MIN_SEGMENT_BYTES MIB
#define MAX_KEPT_FILES 8

/* One node's part of a mapping, with its place in the file. */
struct file_view {
	uint64_t file; /* stands for its device and inode */
	uint64_t offset, end;
	const struct resident_mapping *resident;
	char *name;
	bool is_shared, is_executable;
};

struct view_search {
	const struct resident_mapping *next, *last;
	ARRAY(struct file_view) views;
};

/* All the views of one file. */
struct mapped_extent {
	const struct file_view *first, *end;
	uint64_t bytes;	   /* resident, as often as they are mapped */
	uint64_t size;	   /* mapped, each byte once */
	uint64_t mappings; /* that overlap an earlier one, plus 1 */
	bool is_shared;
};

static int add_views(const struct maps_entry *entry, void *context)
{
	struct view_search *search = context;

	for (; search->next < search->last && search->next->start <= entry->start; search->next++)
		if (search->next->start == entry->start && search->next->may_be_shared &&
		    entry->inode)
			array_append(&search->views,
				     (struct file_view){
					     hash_text(hash_word(entry->device, entry->inode),
						       entry->name),
					     entry->offset,
					     entry->offset + entry->end - entry->start,
					     search->next, estrdup(entry->name), entry->is_shared,
					     entry->is_executable });
	return 0;
}

static int compare_views(const void *left, const void *right)
{
	const struct file_view *a = left, *b = right;

	return COMPARE(a->file, b->file) ?: COMPARE(a->offset, b->offset) ?: COMPARE(a->resident, b->resident);
}

static struct mapped_extent extent_from(const struct file_view *first, const struct file_view *last)
{
	struct mapped_extent extent = { first, first, .mappings = 1, .is_shared = true };
	uint64_t reached = 0;

	for (; extent.end < last && extent.end->file == first->file; extent.end++) {
		const struct file_view *view = extent.end;

		extent.bytes += view->resident->bytes;
		extent.size += excess(view->end, MAX(view->offset, reached));
		extent.mappings +=
			view->offset < reached && view->resident->start != view[-1].resident->start;
		extent.is_shared &= view->is_shared;
		reached = MAX(reached, view->end);
	}
	return extent;
}

static int compare_extents(const void *left, const void *right)
{
	const struct mapped_extent *a = left, *b = right;

	return COMPARE(b->bytes, a->bytes) ?: COMPARE(a->first, b->first);
}

/* Which pages the views have in common is unknown, so this is an upper bound. */
static uint64_t distinct_bytes(const struct mapped_extent *extent, const struct file_view *view)
{
	if (!extent->is_shared || extent->bytes <= extent->size)
		return view->resident->bytes;
	return share_of(view->resident->bytes, extent->size, extent->bytes);
}

static void discount_repeats(struct residency *residency, const struct mapped_extent *extent)
{
	for (const struct file_view *view = extent->first; view < extent->end; view++) {
		uint64_t repeated = view->resident->bytes - distinct_bytes(extent, view);
		struct node_bytes *entry = residency_entry(residency, view->resident->node);

		entry->bytes -= repeated;
		entry->thp_bytes = MIN(entry->thp_bytes, entry->bytes);
		if (view->resident->part < MEMORY_PARTS)
			entry->parts[view->resident->part] -= repeated;
	}
}

/* Adds @more to the row of its id, node and page size. */
static void add_segment(struct residency *residency, struct segment more)
{
	array_for_each(segment, &residency->segments) {
		if (segment->id == more.id && segment->node == more.node &&
		    segment->huge_page_bytes == more.huge_page_bytes) {
			segment->bytes += more.bytes;
			return;
		}
	}
	more.name = estrdup(more.name);
	array_append(&residency->segments, more);
}

static uint32_t other_users_of(const struct mapped_extent *extent, const struct file_view *view)
{
	uint64_t map_count = view->resident->max_map_count;

	return map_count >= SOME_USERS ? SOME_USERS
				       : (uint32_t)(excess(map_count, 1) / extent->mappings);
}

static void keep_file(struct residency *residency, const struct mapped_extent *extent,
		      const struct footprint *footprint, const struct sysroot *root, pid_t pid)
{
	const struct file_view *first = extent->first;
	struct segment segment = {
		.id = hash_word(hash_word(first->file, first->offset), extent->size) | 1,
		.size = extent->size,
		.huge_page_bytes = first->resident->huge_page_bytes,
		.kind = SEGMENT_FILE,

		.name = first->name,
	};

	/* A file of tmpfs may have any name, but the kernel counts it as shared memory. */
	if (first->resident->part == PART_SHARED || segment.huge_page_bytes ||
	    footprint->file < extent->bytes / 2)
		segment.kind = SEGMENT_SHARED_MEMORY;
	for (const struct file_view *view = first; view < extent->end; view++) {
		segment.other_users = MAX(segment.other_users, other_users_of(extent, view));
		if (view->is_executable && !view->is_shared)
			segment.kind = SEGMENT_CODE;
	}
	/* The kernel writes a newline in a name as \012, and a backslash as it is. */
	segment.is_reachable = segment.kind == SEGMENT_FILE && !strstr(first->name, " (deleted)") &&
			       !strchr(first->name, '\\') &&
			       mounts_agree_on(root, pid, first->name);
	for (const struct file_view *view = first; view < extent->end; view++) {
		segment.node = view->resident->node;
		segment.bytes = distinct_bytes(extent, view);
		add_segment(residency, segment);
	}
}

/* Takes what the kept files account for out of @unnamed, which has the hugetlb pages. */
static void add_files(struct residency *residency, const struct view_search *search,
		      const struct resident_mappings *mappings, uint64_t *unnamed,
		      const struct sysroot *root, pid_t pid)
{
	const struct file_view *view = search->views.items, *last = view + search->views.count;

	ARRAY(struct mapped_extent) extents = { 0 };
	struct task_status status = { 0 };

	task_read_status(root, pid, &status);
	for (; view < last; view = extents.items[extents.count - 1].end)
		array_append(&extents, extent_from(view, last));
	array_sort(&extents, compare_extents);
	array_for_each(extent, &extents) {
		bool is_kept = extent - extents.items < MAX_KEPT_FILES &&
			       extent->bytes >= MIN_SEGMENT_BYTES;

		discount_repeats(residency, extent);
		if (is_kept)
			keep_file(residency, extent, &status.footprint, root, pid);
		for (view = extent->first; view < extent->end; view++)
			unnamed[view->resident - mappings->items] =
				is_kept ? 0 : distinct_bytes(extent, view);
	}
	array_free(&extents);
}

void segments_find(struct residency *residency, const struct resident_mappings *mappings,
		   const struct sysroot *root, pid_t pid)
{
	struct view_search search = { mappings->items };
	uint64_t *unnamed, file_bytes = 0;

	if (!mappings->count)
		return;
	search.last = mappings->items + mappings->count;
	unnamed = ecalloc(mappings->count, sizeof(*unnamed));
	array_for_each(mapping, mappings) {
		file_bytes += mapping->may_be_shared ? mapping->bytes : 0;
		unnamed[mapping - mappings->items] = mapping->bytes;
	}
	if (file_bytes >= MIN_FILE_BYTES)
		maps_walk(root, pid, add_views, &search);
	array_sort(&search.views, compare_views);
	if (search.views.count)
		add_files(residency, &search, mappings, unnamed, root, pid);
	array_for_each(mapping, mappings)
		if (mapping->huge_page_bytes && unnamed[mapping - mappings->items])
			add_segment(residency,
				    (struct segment){
					    0, mapping->node, unnamed[mapping - mappings->items],
					    .huge_page_bytes = mapping->huge_page_bytes });
	array_for_each(view, &search.views)
		free(view->name);
	array_free(&search.views);
	free(unnamed);
}
