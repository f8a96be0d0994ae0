#include "environment.h"

#include "base/text.h"
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/utsname.h>

enum {
	MEMORY_TOPOLOGY_VERSION = 1,
	CLOCK_DATA_VERSION = 1,
	WORD_BITS = 64
};

void environment_init(struct environment *environment)
{
	*environment = (struct environment){
		.cpu = UNKNOWN_CPU,
		.ibs_type = -1,
	};
}

void environment_free(struct environment *environment)
{
	topology_free(&environment->topology);
	array_free(&environment->socket_of_cpu);
	array_free(&environment->physical);
}

static int take_cpu_count(struct environment *environment, struct scan *bytes)
{
	uint32_t available = scan_u32(bytes);

	environment->cpu_count = MIN(available, MAX_CPUS);
	return 0;
}

static int take_host_name(struct environment *environment, struct scan *bytes)
{
	struct utsname own;

	snprintf(environment->host, sizeof(environment->host), "%s", scan_string(bytes));
	environment->is_this_host = !uname(&own) && !strcmp(environment->host, own.nodename);
	return 0;
}

static int take_kernel(struct environment *environment, struct scan *bytes)
{
	snprintf(environment->kernel, sizeof(environment->kernel), "%s", scan_string(bytes));
	return 0;
}

static int take_cpu_name(struct environment *environment, struct scan *bytes)
{
	const char *name = scan_string(bytes);

	snprintf(environment->cpu.name, sizeof(environment->cpu.name), "%s", name);
	environment->cpu.nominal_khz = cpu_name_khz(name);
	return 0;
}

static int take_arch(struct environment *environment, struct scan *bytes)
{
	snprintf(environment->arch, sizeof(environment->arch), "%s", scan_string(bytes));
	return 0;
}

/* @pattern is as for fnmatch(). An unknown architecture may be any. */
static bool may_be(const struct environment *environment, const char *pattern)
{
	return !*environment->arch || !fnmatch(pattern, environment->arch, 0);
}

/* "AuthenticAMD,25,1,1" on x86, the MIDR register on Arm, and the PVR's halves on POWER. */
static int take_cpu_id(struct environment *environment, struct scan *bytes)
{
	struct cpu_identity *cpu = &environment->cpu;
	int *numbers[] = { &cpu->family, &cpu->model, &cpu->stepping };
	const char *id = scan_string(bytes), *comma = strchr(id, ',');

	if (may_be(environment, "aarch64*") && !strncmp(id, "0x", 2)) {
		uint64_t midr = strtoull(id, NULL, 16);

		cpu->implementer = (int)(midr >> 24 & 0xff);
		cpu->part = (int)(midr >> 4 & 0xfff);
		return 0;
	}
	if (may_be(environment, "ppc*") && isdigit((unsigned char)*id)) {
		cpu->pvr_version = (int)(strtoul(id, NULL, 10) & UINT16_MAX);
		return 0;
	}
	if (!may_be(environment, "*86*"))
		return 0;
	snprintf(cpu->vendor, sizeof(cpu->vendor), "%.*s", (int)strcspn(id, ","), id);
	for (size_t i = 0; comma && i < COUNT_OF(numbers); i++, comma = strchr(comma + 1, ','))
		*numbers[i] = (int)(strtoul(comma + 1, NULL, 10) & INT_MAX);
	return 0;
}

/*
 * Gives @owner each CPU of a list such as "0-3,8" that has none yet, and returns how many those
 * were, or -errno. The list must ascend, which bounds the work.
 */
static int claim_cpus(struct environment *environment, struct ids *owners, const char *list,
		      int owner)
{
	unsigned long cpu = 0;
	int claimed = 0;

	while (*list) {
		char *end;
		unsigned long first = strtoul(list, &end, 10), last = first;

		if (end > list && *end == '-')
			last = strtoul(end + 1, &end, 10);
		if (end == list || first < cpu || last < first)
			return -EBADMSG;
		if (last >= MAX_CPUS)
			return limit_passed(&environment->passed, MAX_CPUS, "CPUs");
		while (owners->count <= last)
			array_append(owners, -1);
		for (cpu = first; cpu <= last; cpu++) {
			if (owners->items[cpu] < 0) {
				owners->items[cpu] = owner;
				claimed++;
			}
		}
		list = end + (*end == ',');
	}
	return claimed;
}

/* A count of items that the bytes cannot hold is damage, whatever the limit. */
static int check_count(struct environment *environment, uint64_t count, const struct scan *bytes,
		       const char *what)
{
	if (count > bytes->left / sizeof(uint32_t))
		return -EBADMSG;
	return count > MAX_NODES ? limit_passed(&environment->passed, MAX_NODES, what) : 0;
}

/* It begins with each socket's CPUs. Only newer files go on to the sockets' own numbers. */
static int take_sockets(struct environment *environment, struct scan *bytes)
{
	uint32_t count = scan_u32(bytes);
	int rc = check_count(environment, count, bytes, "sockets");

	for (uint32_t socket = 0; rc >= 0 && socket < count; socket++)
		rc = claim_cpus(environment, &environment->socket_of_cpu, scan_string(bytes),
				(int)socket);
	if (rc < 0 || bytes->overran)
		array_free(&environment->socket_of_cpu);
	return MIN(rc, 0);
}

static int64_t take_kib(struct scan *bytes)
{
	uint64_t kib = scan_u64(bytes);

	return kib > INT64_MAX / KIB / MAX_NODES ? UNKNOWN_BYTES : (int64_t)(kib * KIB);
}

static int take_node(struct environment *environment, struct scan *bytes)
{
	struct topology *topology = &environment->topology;
	uint32_t id = scan_u32(bytes);
	struct node *node;
	const char *cpus;

	if (id >= MAX_NODES)
		return -EBADMSG;
	array_for_each(known, &topology->nodes)
		if (known->id == (int)id)
			return -EBADMSG;
	node = array_push(&topology->nodes);

	node->id = (int)id;
	for (int field = 0; field < MEMORY_FIELDS; field++)
		node->memory[field] = UNKNOWN_BYTES;
	node->memory[MEMORY_TOTAL] = take_kib(bytes);
	node->memory[MEMORY_FREE] = take_kib(bytes);
	cpus = scan_string(bytes);
	if (cpus[strspn(cpus, "0123456789,-")])
		return -EBADMSG;
	node->cpus = estrdup(cpus);
	node->online_cpus = estrdup(cpus);
	node->cpu_count = claim_cpus(environment, &topology->node_of_cpu, cpus, node->id);
	return MIN(node->cpu_count, 0);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return COMPARE(a->id, b->id);
}

static int take_nodes(struct environment *environment, struct scan *bytes)
{
	uint32_t count = scan_u32(bytes);
	int rc = check_count(environment, count, bytes, "nodes");

	for (uint32_t i = 0; !rc && i < count; i++)
		rc = take_node(environment, bytes);
	if (rc || bytes->overran)
		topology_free(&environment->topology);
	array_sort(&environment->topology.nodes, compare_nodes);
	return rc;
}

static int take_pmus(struct environment *environment, struct scan *bytes)
{
	for (uint32_t left = scan_u32(bytes); left && !bytes->overran; left--) {
		uint32_t type = scan_u32(bytes);

		if (!strcmp(scan_string(bytes), "ibs_op"))
			environment->ibs_type = type;
	}
	return 0;
}

/* A node's number, a size that we do not need, and a bitmap of its blocks. */
static int take_blocks(struct environment *environment, struct scan *bytes)
{
	struct physical_map *map = &environment->physical;
	uint64_t node = scan_u64(bytes), bits;
	const uint8_t *bitmap;

	scan_u64(bytes);
	bits = scan_u64(bytes);
	if (node >= MAX_NODES)
		return -EBADMSG;
	if (bits > INT_MAX)
		return -EBADMSG;
	bitmap = scan_take(bytes, howmany(bits, WORD_BITS) * sizeof(uint64_t));
	for (int block = 0; bitmap && block < (int)bits; block++) {
		int byte = block / CHAR_BIT ^ (bytes->is_big_endian ? sizeof(uint64_t) - 1 : 0);

		if (!(bitmap[byte] >> block % CHAR_BIT & 1))
			continue;
		if (map->count == MAX_MEMORY_BLOCKS)
			return limit_passed(&environment->passed, MAX_MEMORY_BLOCKS,
					    "memory blocks");
		array_append(map, (struct physical_block){ block, (int)node });
	}
	return 0;
}

static int take_memory(struct environment *environment, struct scan *bytes)
{
	uint64_t count;
	int rc;

	if (scan_u64(bytes) != MEMORY_TOPOLOGY_VERSION)
		return 0;
	environment->physical.block_bytes = scan_u64(bytes);
	count = scan_u64(bytes);
	rc = check_count(environment, count, bytes, "nodes");
	for (uint64_t i = 0; !rc && i < count; i++)
		rc = take_blocks(environment, bytes);
	if (rc || bytes->overran)
		array_free(&environment->physical);
	physical_map_order(&environment->physical);
	return rc;
}

/* One moment by the wall clock and by the records' clock. */
static int take_clock(struct environment *environment, struct scan *bytes)
{
	uint64_t wall_ns, record_ns;

	if (scan_u32(bytes) != CLOCK_DATA_VERSION)
		return 0;
	scan_u32(bytes);
	wall_ns = scan_u64(bytes);
	record_ns = scan_u64(bytes);
	environment->wall_offset_ns = wall_ns - record_ns;
	environment->has_wall_clock =
		!bytes->overran && wall_ns < END_OF_TIME && record_ns < END_OF_TIME;
	return 0;
}

static int (*const takers[])(struct environment *environment, struct scan *bytes) = {
	[HEADER_CPU_COUNT] = take_cpu_count,	[HEADER_CPU_NAME] = take_cpu_name,
	[HEADER_CPU_ID] = take_cpu_id,		[HEADER_CPU_TOPOLOGY] = take_sockets,
	[HEADER_NUMA_TOPOLOGY] = take_nodes,	[HEADER_PMU_MAPPINGS] = take_pmus,
	[HEADER_MEMORY_TOPOLOGY] = take_memory, [HEADER_CLOCK_DATA] = take_clock,
	[HEADER_HOST_NAME] = take_host_name,	[HEADER_ARCH] = take_arch,
	[HEADER_KERNEL] = take_kernel,
};

bool environment_wants(const struct environment *environment, uint64_t feature)
{
	return !environment->platform && feature < COUNT_OF(takers) && takers[feature] &&
	       !(environment->features_taken >> feature & 1);
}

int environment_take(struct environment *environment, enum header_feature feature,
		     struct scan *bytes)
{
	int rc;

	/* In a pipe, perf announces even the features that it has nothing for. */
	if (!bytes->left)
		return 0;
	environment->features_taken |= 1ULL << feature;
	rc = takers[feature](environment, bytes);
	return !rc && bytes->overran ? -EBADMSG : rc;
}

static int socket_of_node(const struct environment *environment, int node)
{
	int socket = NO_SOCKET;

	for (size_t cpu = 0; cpu < environment->socket_of_cpu.count; cpu++) {
		int own = environment->socket_of_cpu.items[cpu];

		if (own == NO_SOCKET || topology_node_of(&environment->topology, (int)cpu) != node)
			continue;
		if (socket != NO_SOCKET && socket != own)
			return NO_SOCKET;
		socket = own;
	}
	return socket;
}

void environment_settle(struct environment *environment)
{
	struct topology *topology = &environment->topology;

	environment->platform = platform_find(&environment->cpu);
	array_for_each(node, &topology->nodes)
		node->socket = socket_of_node(environment, node->id);
	topology->has_sub_numa = topology_splits_a_socket(topology);
}

void environment_title(const struct environment *environment, char *title, size_t size)
{
	bool is_listed = environment->platform->matches[0].family;
	const char *name = *environment->cpu.name ? environment->cpu.name : "unknown CPU";

	text_clean(title, size, is_listed ? environment->platform->title : name, TEXT_ASCII,
		   (int)size);
}
