/* Counts a residency from numa_maps, and chooses between that and an estimate. */
#include "resident_mappings.h"

#include "base/util.h"
#include "host/task.h"
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* numa_maps takes about 85 ms for 10 GB of small pages, so this is a 20 ms hold of the lock. */
#define COUNT_LIMIT_BYTES (10000000000ULL * 20 / 85)

struct node_bytes *residency_entry(struct residency *residency, int node)
{
	struct node_bytes *found = NULL;

	array_for_each(entry, residency)
		found = entry->node == node ? entry : found;
	found = found ?: array_push(residency);
	found->node = node;
	return found;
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
void residency_parse_policy(char *policy, size_t size, const char *line)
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

	residency_parse_policy(policy, sizeof(policy), line);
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
static uint64_t number_after(const char *line, const char *label)
{
	const char *at = strstr(line, label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

static void count_mapping(struct residency *residency, struct resident_mappings *mappings,
			  const char *line, uint64_t *lead)
{
	uint64_t page_bytes = number_after(line, " kernelpagesize_kB=") * KIB;
	struct resident_mapping mapping = {
		.start = strtoull(line, NULL, 16),
		.part = part_of(line),
		.max_map_count = number_after(line, " mapmax="),
		.may_be_shared = strstr(line, " file=") && !number_after(line, " anon="),
	};

	mapping.huge_page_bytes = mapping.part == PART_HUGE ? page_bytes : 0;
	for (const char *at = line; page_bytes && (at = strstr(at, " N")); at++) {
		struct node_bytes *entry;
		uint64_t pages;

		if (sscanf(at, " N%d=%" SCNu64, &mapping.node, &pages) != 2)
			continue;
		mapping.bytes = pages * page_bytes;
		vote_for_policy(residency, line, mapping.bytes, lead);
		entry = residency_entry(residency, mapping.node);
		entry->bytes += mapping.bytes;
		entry->parts[mapping.part] += mapping.bytes;
		if (mapping.may_be_shared || mapping.huge_page_bytes ||
		    mapping.bytes >= MIN_THP_BYTES)
			array_append(mappings, mapping);
	}
}

int residency_count(struct residency *residency, const struct sysroot *root, pid_t pid,
		    bool with_thp)
{
	struct resident_mappings mappings = { 0 };
	FILE *file = sysroot_stream(root, "proc/%d/numa_maps", pid);
	char *line = NULL;
	uint64_t lead = 0;
	size_t size = 0;
	int rc;

	if (!file)
		return -errno;
	while (sysroot_next_line(file, &line, &size))
		count_mapping(residency, &mappings, line, &lead);
	rc = feof(file) ? 0 : -EIO;
	free(line);
	fclose(file);
	if (!rc && with_thp)
		thp_count(residency, &mappings, root, pid);
	if (!rc)
		segments_find(residency, &mappings, root, pid);
	array_free(&mappings);
	return rc;
}

/*
 * The walk also visits entries that are empty or map the zero page, at up to half the cost of one
 * for a page. A hugetlb page is one step, where as many small bytes are 512 or more.
 */
static bool is_quick_to_count(const struct task_status *status)
{
	uint64_t mapped_bytes =
		status->page_table_bytes / sizeof(uint64_t) * (uint64_t)getpagesize();

	return status->resident_bytes + excess(mapped_bytes, status->resident_bytes) / 2 +
		       status->footprint.hugetlb / 512 <=
	       COUNT_LIMIT_BYTES;
}

int residency_read(struct residency *residency, const struct sysroot *root, pid_t pid,
		   bool with_thp)
{
	struct task_status status;
	pid_t id = task_live_id(root, pid);
	int rc = pid < 1 ? -ESRCH : task_read_status(root, id, &status);

	if (rc < 0)
		return rc;
	if (is_quick_to_count(&status))
		return residency_count(residency, root, id, with_thp);
	if (!task_ids_are_ours(root))
		return -ENODATA;
	return residency_estimate(residency, root, id,
				  status.resident_bytes + status.footprint.hugetlb, with_thp);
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
	struct residency clone = *residency;

	array_clone(&clone);
	array_clone(&clone.segments);
	array_for_each(segment, &clone.segments)
		segment->name = estrdup(segment->name);
	residency_free(copy);
	*copy = clone;
}

void residency_free(struct residency *residency)
{
	array_for_each(segment, &residency->segments)
		free(segment->name);
	array_free(&residency->segments);
	array_free(residency);
	*residency = (struct residency){ 0 };
}
