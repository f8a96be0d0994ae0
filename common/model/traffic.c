#include "model/traffic.h"

#include "base/util.h"

_Static_assert(QUANTITIES <= 64, "each quantity has a bit in a word");

#define BIT_OF(quantity) (1ULL << (quantity))
#define BYTE_QUANTITIES                                                                            \
	(BIT_OF(QUANTITY_READ_BYTES) | BIT_OF(QUANTITY_WRITE_BYTES) | BIT_OF(QUANTITY_MIXED_BYTES))

static struct figure sum_of(const struct traffic *traffic, uint64_t quantities)
{
	struct figure figure = { FIGURE_KNOWN };

	if (!traffic || !(traffic->present & quantities) || traffic->unknown & quantities)
		return (struct figure){ FIGURE_UNKNOWN };
	figure.is_estimate = traffic->scaled & quantities;
	for (; quantities; quantities &= quantities - 1)
		figure.number += (double)traffic->values[__builtin_ctzll(quantities)];
	return figure;
}

uint32_t traffic_key_number(const struct traffic *traffic)
{
	return hash_key(&traffic->key, sizeof(traffic->key));
}

struct figure traffic_count(const struct traffic *traffic, enum quantity quantity)
{
	return sum_of(traffic, BIT_OF(quantity));
}

struct figure traffic_bytes(const struct traffic *traffic)
{
	return sum_of(traffic, BYTE_QUANTITIES);
}

/* Hits and lookups are counted together, so their difference spares a counter. */
struct figure traffic_misses(const struct traffic *traffic)
{
	struct figure misses = traffic_count(traffic, QUANTITY_LOOKUPS),
		      hits = traffic_count(traffic, QUANTITY_HITS);

	if (misses.state != FIGURE_KNOWN || hits.state != FIGURE_KNOWN)
		return (struct figure){ FIGURE_UNKNOWN };
	misses.number = MAX(misses.number - hits.number, 0);
	misses.is_estimate |= hits.is_estimate;
	return misses;
}

struct figure traffic_ratio(const struct traffic *traffic, enum quantity top, enum quantity bottom,
			    double scale)
{
	struct figure ratio = traffic_count(traffic, top), divisor = traffic_count(traffic, bottom);

	if (ratio.state != FIGURE_KNOWN || !divisor.number)
		return (struct figure){ FIGURE_UNKNOWN };
	ratio.number *= scale / divisor.number;
	ratio.is_estimate |= divisor.is_estimate;
	return ratio;
}

/* Nothing maps a channel to one of its socket's several nodes. */
static int only_node_of(const struct frame *frame, int socket)
{
	int id = NO_NODE;

	array_for_each(node, &frame->nodes) {
		if (node->node.socket != socket || socket == NO_SOCKET)
			continue;
		if (id != NO_NODE)
			return NO_NODE;
		id = node->node.id;
	}
	return id;
}

static void add_to(struct traffics *traffics, struct hash_table *index,
		   const struct uncore_count *count, enum traffic_scope scope, int id)
{
	struct traffic wanted = { { count->key.socket, count->key.medium, scope, id } };
	uint32_t at = hash_table_find_or_add(index, traffics, &wanted.key, NO_ENTRY);
	struct traffic *traffic = &traffics->items[at];
	uint64_t bit = BIT_OF(count->key.quantity);

	traffic->pmu = scope == SCOPE_CHANNEL || scope == SCOPE_LINK ? count->pmu : NULL;
	traffic->values[count->key.quantity] += count->value;
	traffic->present |= bit;
	traffic->unknown |= count->state == COUNT_UNKNOWN ? bit : 0;
	traffic->scaled |= count->state == COUNT_SCALED ? bit : 0;
}

static void add_count(struct traffics *traffics, struct hash_table *index,
		      const struct frame *frame, const struct uncore_count *count)
{
	const struct uncore_key *key = &count->key;
	/* Other media have nodes of their own, without CPUs. */
	int node = key->node != NO_NODE || key->medium != MEDIUM_DRAM
			   ? key->node
			   : only_node_of(frame, key->socket);

	if (key->kind == UNCORE_LINK) {
		add_to(traffics, index, count, SCOPE_LINK, key->id);
	} else if (key->kind == UNCORE_CACHE) {
		add_to(traffics, index, count, SCOPE_CACHES, key->socket);
	} else {
		add_to(traffics, index, count, SCOPE_SOCKET, key->socket);
		if (node != NO_NODE)
			add_to(traffics, index, count, SCOPE_NODE, node);
		if (key->kind == UNCORE_CHANNEL)
			add_to(traffics, index, count, SCOPE_CHANNEL, key->id);
	}
}

static int compare_keys(const void *left, const void *right)
{
	const struct traffic *a = left, *b = right;

	if (a->key.socket != b->key.socket)
		return COMPARE(a->key.socket, b->key.socket);
	if (a->key.medium != b->key.medium)
		return COMPARE(a->key.medium, b->key.medium);
	return COMPARE(a->key.scope, b->key.scope) ?: COMPARE(a->key.id, b->key.id);
}

/* One socket's rows of one medium. A channel without any traffic has no memory in it. */
static void compare_channels(struct traffic *first, struct traffic *after)
{
	int in_use = 0;

	for (struct traffic *traffic = first; traffic < after; traffic++)
		in_use += traffic->key.scope == SCOPE_CHANNEL && traffic_bytes(traffic).number;
	for (struct traffic *traffic = first; traffic < after; traffic++)
		if (traffic->key.scope == SCOPE_CHANNEL && in_use)
			traffic->peer_bytes = traffic_bytes(first).number / in_use;
}

/* Its events exist whether or not any is installed. */
static bool may_be_absent(enum medium medium)
{
	return medium == MEDIUM_PMEM || medium == MEDIUM_GPU;
}

static void settle(struct traffics *traffics)
{
	double most[SCOPE_CACHES + 1] = { 0 };
	size_t kept = 0;

	array_sort(traffics, compare_keys);
	for (size_t first = 0, after = 0; first < traffics->count; first = after) {
		struct traffic *items = traffics->items;
		struct figure bytes = traffic_bytes(&items[first]);

		while (after < traffics->count &&
		       items[after].key.socket == items[first].key.socket &&
		       items[after].key.medium == items[first].key.medium)
			after++;
		compare_channels(items + first, items + after);
		if (may_be_absent(items[first].key.medium) && bytes.state == FIGURE_KNOWN &&
		    !bytes.number)
			continue;
		for (size_t i = first; i < after; i++)
			items[kept++] = items[i];
	}
	traffics->count = kept;
	array_for_each(traffic, traffics)
		most[traffic->key.scope] =
			MAX(most[traffic->key.scope], traffic_bytes(traffic).number);
	array_for_each(traffic, traffics)
		traffic->max_bytes = most[traffic->key.scope];
}

void traffics_build(struct traffics *traffics, const struct frame *frame)
{
	struct hash_table index = { 0 };

	/* A later release's recording may have other kinds. */
	array_for_each(count, &frame->uncore)
		if (count->key.kind < UNCORE_KINDS && count->key.medium < MEDIA &&
		    count->key.quantity < QUANTITIES)
			add_count(traffics, &index, frame, count);
	hash_table_free(&index);
	settle(traffics);
}

const struct traffic *traffics_find(const struct traffics *traffics, enum traffic_scope scope,
				    int id, enum medium medium)
{
	array_for_each(traffic, traffics)
		if (traffic->key.scope == (int)scope && traffic->key.id == id &&
		    traffic->key.medium == (int)medium)
			return traffic;
	return NULL;
}
