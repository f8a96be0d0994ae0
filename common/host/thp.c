/* Transparent huge pages by node, which no one file of the kernel tells. */
#include "resident_mappings.h"

#include "base/util.h"
#include <ctype.h>
#include <string.h>

static uint64_t thp_bytes_in(const char *line)
{
	static const char *const labels[] = { "AnonHugePages:", "ShmemPmdMapped:",
					      "FilePmdMapped:" };

	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (!strncmp(line, labels[i], strlen(labels[i])))
			return strtoull(line + strlen(labels[i]), NULL, 10) * KIB;
	return 0;
}

/* Shares a mapping's huge pages out over its nodes, which are the parts from @first to @end. */
static void share_out(struct residency *residency, const struct resident_mapping *first,
		      const struct resident_mapping *end, uint64_t thp_bytes)
{
	uint64_t bytes = 0;

	for (const struct resident_mapping *part = first; part < end; part++)
		bytes += part->bytes;
	if (end - first > 1 && thp_bytes < bytes)
		residency->thp = THP_ESTIMATED;
	for (const struct resident_mapping *part = first; part < end; part++)
		residency_entry(residency, part->node)->thp_bytes +=
			share_of(MIN(thp_bytes, bytes), part->bytes, bytes);
}

static void read_smaps(struct residency *residency, const struct resident_mappings *mappings,
		       FILE *file)
{
	const struct resident_mapping *first = mappings->items, *end = first,
				      *last = first + mappings->count;
	char *line = NULL;
	size_t size = 0;

	while (sysroot_next_line(file, &line, &size)) {
		/* A mapping's first line starts with its address, and the others with a name. */
		if (!isupper((unsigned char)*line)) {
			uint64_t start = strtoull(line, NULL, 16);

			for (first = end; first < last && first->start < start;)
				first++;
			for (end = first; end < last && end->start == start;)
				end++;
		} else if (thp_bytes_in(line)) {
			share_out(residency, first, end, thp_bytes_in(line));
		}
	}
	free(line);
}

void thp_count(struct residency *residency, const struct resident_mappings *mappings,
	       const struct sysroot *root, pid_t pid)
{
	bool may_have_any = false;
	FILE *file;

	array_for_each(mapping, mappings)
		may_have_any |= mapping->bytes >= MIN_THP_BYTES && !mapping->huge_page_bytes;
	residency->thp = THP_COUNTED;
	if (!may_have_any)
		return;
	file = sysroot_stream(root, "proc/%d/smaps", pid);
	if (file)
		read_smaps(residency, mappings, file);
	if (!file || !feof(file))
		residency->thp = THP_UNKNOWN;
	if (file)
		fclose(file);
}
