#include "host/node.h"

#include "base/util.h"
#include <string.h>

#define POOL_DIR NODE_DIR "/node%d/hugepages"
#define MACHINE_POOL_DIR "sys/kernel/mm/hugepages/hugepages-%llukB"

static const char *const memory_labels[MEMORY_FIELDS] = {
	[MEMORY_TOTAL] = "MemTotal:",
	[MEMORY_FREE] = "MemFree:",
	[MEMORY_ACTIVE] = "Active:",
	[MEMORY_INACTIVE] = "Inactive:",
	[MEMORY_DIRTY] = "Dirty:",
	[MEMORY_WRITEBACK] = "Writeback:",
	[MEMORY_MAPPED] = "Mapped:",
	[MEMORY_FILE_PAGES] = "FilePages:",
	[MEMORY_SHARED] = "Shmem:",
	[MEMORY_ACTIVE_FILE] = "Active(file):",
	[MEMORY_INACTIVE_FILE] = "Inactive(file):",
	[MEMORY_ANONYMOUS] = "AnonPages:",
	[MEMORY_ANONYMOUS_THP] = "AnonHugePages:",
	[MEMORY_SHARED_THP] = "ShmemHugePages:",
	[MEMORY_FILE_THP] = "FileHugePages:",
};

static void read_meminfo(struct node *node, const struct sysroot *root)
{
	char text[8192], *rest = text;
	struct stat status;

	if (sysroot_read(root, text, sizeof(text), NODE_DIR "/node%d/meminfo", node->id) < 0 &&
	    sysroot_stat(root, &status, NODE_DIR "/node%d", node->id) < 0)
		sysroot_read(root, text, sizeof(text), "proc/meminfo");
	for (int field = 0; field < MEMORY_FIELDS; field++)
		node->memory[field] = UNKNOWN_BYTES;
	for (const char *word; (word = strsep(&rest, " \n")) && rest;) {
		for (int field = 0; *word >= 'A' && field < MEMORY_FIELDS; field++) {
			uint64_t kib;

			if (strcmp(word, memory_labels[field]) != 0)
				continue;
			kib = strtoull(rest, NULL, 10);
			if (kib <= INT64_MAX / KIB)
				node->memory[field] = (int64_t)(kib * KIB);
		}
	}
}

static void list_pools(struct node *node, const struct sysroot *root)
{
	struct strings names = { 0 };

	node->pools.count = 0;
	sysroot_list(root, &names, POOL_DIR, node->id);
	array_for_each(name, &names) {
		const char *size = strchr(*name, '-');
		uint64_t page_bytes = size ? strtoull(size + 1, NULL, 10) * KIB : 0;

		if (page_bytes && node->pools.count < MAX_HUGE_POOLS)
			array_append(&node->pools, (struct huge_pool){ page_bytes });
	}
	strings_free(&names);
}

static uint64_t pool_bytes(const struct sysroot *root, int node, const struct huge_pool *pool,
			   const char *file)
{
	long pages = 0;

	sysroot_number(root, &pages, POOL_DIR "/hugepages-%llukB/%s", node, pool->page_bytes / KIB,
		       file);
	return (uint64_t)MAX(pages, 0) * pool->page_bytes;
}

static bool is_all_reserved(const struct sysroot *root, const struct huge_pool *pool)
{
	long free_pages = 0, reserved = 0;

	sysroot_number(root, &reserved, MACHINE_POOL_DIR "/resv_hugepages", pool->page_bytes / KIB);
	if (reserved)
		sysroot_number(root, &free_pages, MACHINE_POOL_DIR "/free_hugepages",
			       pool->page_bytes / KIB);
	return reserved && free_pages <= reserved;
}

void node_read_memory(struct node *node, const struct sysroot *root)
{
	int64_t earlier_total = node->memory[MEMORY_TOTAL];

	read_meminfo(node, root);
	if (!node->has_details || node->memory[MEMORY_TOTAL] != earlier_total) {
		node->traits = node_read_traits(root, node->id);
		list_pools(node, root);
	}
	array_for_each(pool, &node->pools) {
		pool->bytes = pool_bytes(root, node->id, pool, "nr_hugepages");
		pool->free_bytes =
			pool->bytes ? pool_bytes(root, node->id, pool, "free_hugepages") : 0;
		pool->is_all_reserved = pool->free_bytes && is_all_reserved(root, pool);
	}
	node->has_details = true;
}

void node_copy(struct node *copy, const struct node *node)
{
	*copy = *node;
	copy->cpus = estrdup(node->cpus);
	copy->online_cpus = estrdup(node->online_cpus);
	copy->isolated_cpus = estrdup(node->isolated_cpus);
	array_clone(&copy->distances);
	array_clone(&copy->pools);
}

void node_free(struct node *node)
{
	free(node->cpus);
	free(node->online_cpus);
	free(node->isolated_cpus);
	array_free(&node->distances);
	array_free(&node->pools);
}
