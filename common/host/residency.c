#include "host/residency.h"

#include "base/util.h"
#include "host/maps.h"
#include "host/task.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* numa_maps takes about 85 ms for 10 GB of small pages, so this is a 20 ms hold of the lock. */
#define COUNT_LIMIT_BYTES (10000000000ULL * 20 / 85)

enum {
	QUERIES_PER_ROUND = 1024,
	MAX_ROUNDS = 64,
	ENOUGH_HITS = 4000, /* a standard error under one point */
	MIN_HITS = 200,
	SHORT_LINE_SIZE = 48,
};

/* A mapping, placed end to end with the ones before it. */
struct placed_mapping {
	uint64_t start, bytes_before;
};

struct placed_mappings {
	ARRAY_FIELDS(struct placed_mapping);
	uint64_t bytes;
};

/* A @part of MEMORY_PARTS is none. */
static void add_bytes(struct residency *residency, int node, uint64_t bytes, enum memory_part part)
{
	struct node_bytes *found = NULL;

	array_for_each(entry, residency)
		found = entry->node == node ? entry : found;
	found = found ?: array_push(residency);
	found->node = node;
	found->bytes += bytes;
	if (part < MEMORY_PARTS)
		found->parts[part] += bytes;
}

static enum memory_part part_of(const char *line)
{
	static const char *const shared[] = { "/dev/shm/", "/dev/zero", "/SYSV", "/memfd:" };
	const char *file = strstr(line, " file=");

	if (strstr(line, " huge "))
		return PART_HUGE;
	for (size_t i = 0; file && i < COUNT_OF(shared); i++)
		if (!strncmp(file + strlen(" file="), shared[i], strlen(shared[i])))
			return PART_SHARED;
	if (file)
		return PART_FILE;
	if (strstr(line, " heap "))
		return PART_HEAP;
	return strstr(line, " stack ") ? PART_STACK : PART_ANONYMOUS;
}

/* It follows the address. Two have a space in them: "prefer (many)" and "weighted interleave". */
static void copy_policy(char *policy, size_t size, const char *line)
{
	const char *start = line + strcspn(line, " "), *end;

	start += *start == ' ';
	end = start + strcspn(start, " \n");
	if (!strncmp(end, " (many)", strlen(" (many)")) ||
	    !strncmp(end, " interleave", strlen(" interleave")))
		end += 1 + strcspn(end + 1, " \n");
	snprintf(policy, size, "%.*s", (int)(end - start), start);
}

/* Finds the policy of over half of the bytes, if there is one, without keeping the others. */
static void vote_for_policy(struct residency *residency, const char *line, uint64_t bytes,
			    uint64_t *lead)
{
	char policy[sizeof(residency->policy)];

	copy_policy(policy, sizeof(policy), line);
	if (!strcmp(policy, residency->policy)) {
		*lead += bytes;
	} else if (bytes > *lead) {
		*lead = bytes - *lead;
		memcpy(residency->policy, policy, sizeof(policy));
	} else {
		*lead -= bytes;
	}
}

/* The kernel escapes spaces and '=' in file names, so no name can pose as a field. */
static void count_mapping(struct residency *residency, const char *line, uint64_t *lead)
{
	static const char size_label[] = " kernelpagesize_kB=";
	const char *size = strstr(line, size_label);
	uint64_t page_bytes = size ? strtoull(size + strlen(size_label), NULL, 10) * KIB : 0;

	for (const char *at = line; size && (at = strstr(at, " N")); at++) {
		uint64_t pages;
		int node;

		if (sscanf(at, " N%d=%" SCNu64, &node, &pages) != 2)
			continue;
		vote_for_policy(residency, line, pages * page_bytes, lead);
		add_bytes(residency, node, pages * page_bytes, part_of(line));
	}
}

int residency_count(struct residency *residency, const struct sysroot *root, pid_t pid)
{
	FILE *file = sysroot_stream(root, "proc/%d/numa_maps", pid);
	char *line = NULL;
	uint64_t lead = 0;
	size_t size = 0;
	int rc;

	if (!file)
		return -errno;
	while (sysroot_next_line(file, &line, &size))
		count_mapping(residency, line, &lead);
	rc = feof(file) ? 0 : -EIO;
	free(line);
	fclose(file);
	return rc;
}

static int add_mapping(const struct maps_entry *entry, void *context)
{
	struct placed_mappings *mappings = context;

	if (!entry->is_accessible)
		return 0;
	array_append(mappings, (struct placed_mapping){ entry->start, mappings->bytes });
	mappings->bytes += entry->end - entry->start;
	return 0;
}

/* One random address from each of equal slices of the mappings, so that no layout aliases. */
static void pick_addresses(const struct placed_mappings *mappings, void **addresses,
			   unsigned short seed[3])
{
	const struct placed_mapping *mapping = mappings->items,
				    *last = mapping + mappings->count - 1;

	for (int i = 0; i < QUERIES_PER_ROUND; i++) {
		uint64_t offset = (uint64_t)((i + erand48(seed)) / QUERIES_PER_ROUND *
					     (double)mappings->bytes);

		while (mapping < last && mapping[1].bytes_before <= offset)
			mapping++;
		addresses[i] = (void *)(mapping->start + offset - mapping->bytes_before);
	}
}

static int sample_pages(struct residency *residency, const struct placed_mappings *mappings,
			pid_t pid, uint64_t resident_bytes)
{
	unsigned short seed[3] = { (unsigned short)pid, 0x9e37, 0x79b9 };
	uint64_t hits = 0, queries = 0;
	double expected_hits;

	for (int round = 0; round < MAX_ROUNDS && hits < ENOUGH_HITS; round++) {
		void *addresses[QUERIES_PER_ROUND];
		int nodes[QUERIES_PER_ROUND], rc;

		pick_addresses(mappings, addresses, seed);
		rc = pages_locate(pid, QUERIES_PER_ROUND, addresses, nodes);
		if (rc < 0)
			return rc == -EPERM ? -EACCES : rc;
		for (int i = 0; i < QUERIES_PER_ROUND; i++) {
			if (nodes[i] >= 0)
				add_bytes(residency, nodes[i], 1, MEMORY_PARTS);
			hits += nodes[i] >= 0;
		}
		queries += QUERIES_PER_ROUND;
	}
	/*
	 * Linux 6.1 cannot locate pages that NUMA balancing has marked, and those are mostly the
	 * remote ones. So a sample that misses resident pages is not a fair one.
	 */
	expected_hits = (double)queries * (double)resident_bytes / (double)mappings->bytes;
	if (hits < MIN_HITS || (double)hits < 0.97 * expected_hits - 3 * sqrt(expected_hits))
		return -ENODATA;
	array_for_each(entry, residency)
		entry->bytes = share_of(resident_bytes, entry->bytes, hits);
	return 0;
}

/* A read that ends within the first line walks the first mapping alone. */
static void read_first_policy(struct residency *residency, const struct sysroot *root, pid_t pid)
{
	char first[sizeof("ffffffffffffffff") + POLICY_SIZE];
	ssize_t length = sysroot_read(root, first, SHORT_LINE_SIZE, "proc/%d/numa_maps", pid);

	copy_policy(residency->policy, sizeof(residency->policy), first);
	if ((ssize_t)(strcspn(first, " ") + 1 + strlen(residency->policy)) < length)
		return;
	sysroot_read(root, first, sizeof(first), "proc/%d/numa_maps", pid);
	copy_policy(residency->policy, sizeof(residency->policy), first);
}

int residency_estimate(struct residency *residency, const struct sysroot *root, pid_t pid,
		       uint64_t resident_bytes)
{
	struct placed_mappings mappings = { 0 };
	int rc = maps_walk(root, pid, add_mapping, &mappings);

	read_first_policy(residency, root, pid);
	residency->is_estimate = true;
	if (!rc)
		rc = mappings.count ? sample_pages(residency, &mappings, pid, resident_bytes)
				    : -ESRCH;
	array_free(&mappings);
	return rc;
}

int residency_read(struct residency *residency, const struct sysroot *root, pid_t pid)
{
	struct task_status status;
	pid_t id = task_live_id(root, pid);
	int rc = pid < 1 ? -ESRCH : task_read_status(root, id, &status);

	if (rc < 0)
		return rc;
	/* A hugetlb page is one step of the walk, where as many small bytes are 512 or more. */
	if (status.resident_bytes + status.hugetlb_bytes / 512 <= COUNT_LIMIT_BYTES)
		return residency_count(residency, root, id);
	if (!task_ids_are_ours(root))
		return -ENODATA;
	return residency_estimate(residency, root, id,
				  status.resident_bytes + status.hugetlb_bytes);
}

uint64_t residency_on(const struct residency *residency, int node)
{
	array_for_each(entry, residency)
		if (entry->node == node)
			return entry->bytes;
	return 0;
}

void residency_copy(struct residency *copy, const struct residency *residency)
{
	copy->count = 0;
	copy->is_estimate = residency->is_estimate;
	memcpy(copy->policy, residency->policy, sizeof(copy->policy));
	array_for_each(entry, residency)
		array_append(copy, *entry);
}
