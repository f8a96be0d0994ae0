/* Estimates a residency from a sample of the pages, where counting would stall the process. */
#include "resident_mappings.h"

#include "base/util.h"
#include "host/maps.h"
#include <math.h>
#include <string.h>

enum {
	QUERIES_PER_ROUND = 1024,
	USUAL_ROUNDS = 64,
	MAX_ROUNDS = 1024, /* for a sparse address space, until it has had twice MIN_HITS */
	MAX_PROBED_MAPPINGS = 256,
	SPARSE_RATIO = 16,
	PROBES_PER_MAPPING = 256,
	ENOUGH_HITS = 4000, /* a standard error under one point */
	MIN_HITS = 200,
	SHORT_LINE_SIZE = 48,
};

/* A mapping, placed end to end with the ones before it. */
struct placed_mapping {
	uint64_t start, bytes_before;
	bool is_file;
};

struct placed_mappings {
	ARRAY_FIELDS(struct placed_mapping);
	uint64_t bytes;
};

/* Until they are scaled, the bytes of a residency and of these mappings are numbers of hits. */
struct page_sample {
	struct residency *residency;
	struct resident_mappings files;
	struct page_probe probe;
	uint64_t hits, queries;
};

static int add_mapping(const struct maps_entry *entry, void *context)
{
	struct placed_mappings *mappings = context;

	if (!entry->is_accessible)
		return 0;
	array_append(mappings,
		     (struct placed_mapping){ entry->start, mappings->bytes, entry->inode != 0 });
	mappings->bytes += entry->end - entry->start;
	return 0;
}

/* One random address from each of equal slices of the mappings, so that no layout aliases. */
static void pick_addresses(const struct placed_mappings *mappings, void **addresses,
			   const struct placed_mapping **owners, unsigned short seed[3])
{
	const struct placed_mapping *mapping = mappings->items,
				    *last = mapping + mappings->count - 1;

	for (int i = 0; i < QUERIES_PER_ROUND; i++) {
		uint64_t offset = (uint64_t)((i + erand48(seed)) / QUERIES_PER_ROUND *
					     (double)mappings->bytes);

		while (mapping < last && mapping[1].bytes_before <= offset)
			mapping++;
		addresses[i] = (void *)(mapping->start + offset - mapping->bytes_before);
		owners[i] = mapping;
	}
}

static void add_hit(struct page_sample *sample, const struct placed_mapping *mapping,
		    uint64_t address, int node)
{
	struct node_bytes *entry = residency_entry(sample->residency, node);
	int is_thp = sample->residency->thp ? page_probe_is_thp(&sample->probe, address) : 0;

	sample->hits++;
	entry->bytes++;
	entry->thp_bytes += is_thp > 0;
	if (is_thp < 0)
		sample->residency->thp = THP_UNKNOWN;
	if (mapping->is_file)
		array_append(
			&sample->files,
			(struct resident_mapping){
				mapping->start, node, 1, MEMORY_PARTS,
				.max_map_count = page_probe_is_mapped_once(&sample->probe, address)
							 ? 1
							 : SOME_USERS,
				.may_be_shared = true });
}

static int compare_starts(const void *left, const void *right)
{
	const struct resident_mapping *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->node, b->node);
}

static void scale_to(struct page_sample *sample, uint64_t resident_bytes)
{
	struct resident_mappings *files = &sample->files;
	size_t kept = 0;

	array_for_each(entry, sample->residency) {
		entry->bytes = share_of(resident_bytes, entry->bytes, sample->hits);
		entry->thp_bytes = share_of(resident_bytes, entry->thp_bytes, sample->hits);
	}
	array_sort(files, compare_starts);
	array_for_each(hit, files) {
		struct resident_mapping *last = kept ? &files->items[kept - 1] : NULL;

		if (!last || compare_starts(hit, last)) {
			files->items[kept++] = *hit;
			continue;
		}
		last->bytes++;
		last->max_map_count = MAX(last->max_map_count, hit->max_map_count);
	}
	files->count = kept;
	array_for_each(file, files)
		file->bytes = share_of(resident_bytes, file->bytes, sample->hits);
}

static bool seems_untouched(pid_t pid, uint64_t start, uint64_t bytes)
{
	unsigned short seed[3] = { (unsigned short)pid, 0x7f4a, 0x7c15 };
	void *addresses[PROBES_PER_MAPPING];
	int nodes[PROBES_PER_MAPPING], found = 0;

	for (int i = 0; i < PROBES_PER_MAPPING; i++)
		addresses[i] = (void *)(start + (uint64_t)((i + erand48(seed)) /
							   PROBES_PER_MAPPING * (double)bytes));
	if (pages_locate(pid, PROBES_PER_MAPPING, addresses, nodes) < 0)
		return false;
	for (int i = 0; i < PROBES_PER_MAPPING; i++)
		found += nodes[i] >= 0;
	return !found;
}

/*
 * The mappings without the vast reservations that would take nearly all queries. If one of those
 * has many pages after all, the rest gives too few hits, and the estimate is not trusted.
 */
static struct placed_mappings without_reservations(const struct placed_mappings *all, pid_t pid,
						   uint64_t resident_bytes)
{
	struct placed_mappings rest = { 0 };
	int probed = 0;

	for (size_t i = 0; i < all->count; i++) {
		struct placed_mapping mapping = all->items[i];
		uint64_t bytes =
			(i + 1 < all->count ? all->items[i + 1].bytes_before : all->bytes) -
			mapping.bytes_before;

		if (bytes > resident_bytes && probed++ < MAX_PROBED_MAPPINGS &&
		    seems_untouched(pid, mapping.start, bytes))
			continue;
		mapping.bytes_before = rest.bytes;
		array_append(&rest, mapping);
		rest.bytes += bytes;
	}
	return rest;
}

static int sample_pages(struct page_sample *sample, const struct placed_mappings *mappings,
			pid_t pid, uint64_t resident_bytes)
{
	unsigned short seed[3] = { (unsigned short)pid, 0x9e37, 0x79b9 };
	double expected_hits;

	for (int round = 0; round < MAX_ROUNDS &&
			    sample->hits < (round < USUAL_ROUNDS ? ENOUGH_HITS : 2 * MIN_HITS);
	     round++) {
		const struct placed_mapping *owners[QUERIES_PER_ROUND];
		void *addresses[QUERIES_PER_ROUND];
		int nodes[QUERIES_PER_ROUND], rc;

		pick_addresses(mappings, addresses, owners, seed);
		rc = pages_locate(pid, QUERIES_PER_ROUND, addresses, nodes);
		if (rc < 0)
			return rc == -EPERM ? -EACCES : rc;
		for (int i = 0; i < QUERIES_PER_ROUND; i++)
			if (nodes[i] >= 0)
				add_hit(sample, owners[i], (uintptr_t)addresses[i], nodes[i]);
		sample->queries += QUERIES_PER_ROUND;
	}
	/*
	 * Linux 6.1 cannot locate pages that NUMA balancing has marked, and those are mostly the
	 * remote ones. So a sample that misses resident pages is not a fair one.
	 */
	expected_hits = (double)sample->queries * (double)resident_bytes / (double)mappings->bytes;
	if (sample->hits < MIN_HITS ||
	    (double)sample->hits < 0.97 * expected_hits - 3 * sqrt(expected_hits))
		return -ENODATA;
	scale_to(sample, resident_bytes);
	return 0;
}

static int sample_sparse_pages(struct page_sample *sample, const struct placed_mappings *all,
			       pid_t pid, uint64_t resident_bytes)
{
	struct placed_mappings rest = { 0 };
	int rc = -ENODATA;

	if (all->bytes / SPARSE_RATIO > resident_bytes)
		rest = without_reservations(all, pid, resident_bytes);
	if (rest.count && rest.count < all->count && rest.bytes >= resident_bytes)
		rc = sample_pages(sample, &rest, pid, resident_bytes);
	array_free(&rest);
	if (rc != -ENODATA)
		return rc;
	sample->residency->count = sample->files.count = sample->hits = sample->queries = 0;
	/* Not even all the rounds would find enough. */
	if (all->bytes / (MAX_ROUNDS * QUERIES_PER_ROUND / MIN_HITS) > resident_bytes)
		return -ENODATA;
	return sample_pages(sample, all, pid, resident_bytes);
}

/* A read that ends within the first line walks the first mapping alone. */
static void read_first_policy(struct residency *residency, const struct sysroot *root, pid_t pid)
{
	char first[sizeof("ffffffffffffffff") + POLICY_SIZE];
	ssize_t length = sysroot_read(root, first, SHORT_LINE_SIZE, "proc/%d/numa_maps", pid);

	residency_parse_policy(residency->policy, sizeof(residency->policy), first);
	if ((ssize_t)(strcspn(first, " ") + 1 + strlen(residency->policy)) < length)
		return;
	sysroot_read(root, first, sizeof(first), "proc/%d/numa_maps", pid);
	residency_parse_policy(residency->policy, sizeof(residency->policy), first);
}

int residency_estimate(struct residency *residency, const struct sysroot *root, pid_t pid,
		       uint64_t resident_bytes, bool with_thp)
{
	struct page_sample sample = { residency };
	struct placed_mappings mappings = { 0 };
	int rc = maps_walk(root, pid, add_mapping, &mappings);

	read_first_policy(residency, root, pid);
	residency->is_estimate = true;
	if (page_probe_open(&sample.probe, root, pid) && with_thp)
		residency->thp = THP_ESTIMATED;
	if (!rc)
		rc = mappings.count ? sample_sparse_pages(&sample, &mappings, pid, resident_bytes)
				    : -ESRCH;
	if (!rc)
		segments_find(residency, &sample.files, root, pid);
	page_probe_close(&sample.probe);
	array_free(&sample.files);
	array_free(&mappings);
	return rc;
}
