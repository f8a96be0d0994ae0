#include "batch.h"

#include "base/util.h"
#include "platform/sampler.h"
#include <string.h>

/* A second of samples at the machine's limit; a batch usually holds a twentieth of that. */
enum {
	MAX_ITEMS = 1 << 16
};
/* Past this, a sample keeps only the chain that the kernel found. */
#define MAX_WORDS_WITH_STACKS (16 * MIB / sizeof(uint64_t))

/* Returns the item, of which the union is still to be filled, or NULL if the batch is full. */
static struct batch_item *add_item(struct batch *batch, uint64_t time_ns, bool is_sample)
{
	size_t count = batch->items.count;
	struct batch_item *item;

	if (count == MAX_ITEMS)
		return NULL;
	if (count == batch->items.capacity)
		array_reserve(&batch->items, MAX(count + 1, batch->expected));
	item = &batch->items.items[batch->items.count++];
	item->time_ns = time_ns;
	item->is_sample = is_sample;
	item->is_allocation = false;
	item->words_at = batch->words.count;
	return item;
}

static void add_words(struct batch *batch, const void *bytes, size_t size)
{
	size_t words = howmany(size, sizeof(uint64_t));

	if (!size)
		return;
	array_reserve(&batch->words, batch->words.count + words);
	memcpy(batch->words.items + batch->words.count, bytes, size);
	batch->words.count += words;
}

static size_t register_count(void)
{
	return (size_t)__builtin_popcountll(host_instructions()->register_mask);
}

static void add_stack(struct batch *batch, struct user_stack stack)
{
	if (batch->words.count > MAX_WORDS_WITH_STACKS)
		stack.size = 0;
	add_words(batch, &stack, sizeof(stack));
	add_words(batch, stack.bytes, stack.size);
}

void batch_add_sample(struct batch *batch, uint64_t time_ns, const struct sample *sample)
{
	struct batch_item *item = add_item(batch, time_ns, true);

	if (!item) {
		batch->dropped++;
		return;
	}
	batch->samples++;
	item->sample = *sample;
	add_words(batch, sample->chain, sample->chain_length * sizeof(uint64_t));
	if (sample->registers)
		add_words(batch, sample->registers, register_count() * sizeof(uint64_t));
	if (sample->stack)
		add_stack(batch, *sample->stack);
}

void batch_add_allocation(struct batch *batch, uint64_t time_ns,
			  const struct allocation *allocation)
{
	struct batch_item *item = add_item(batch, time_ns, false);

	batch->has_allocations = true;
	if (!item) {
		batch->doubted_bytes = UINT64_MAX;
		return;
	}
	item->is_allocation = true;
	add_words(batch, allocation, sizeof(*allocation));
}

void batch_add_change(struct batch *batch, uint64_t time_ns, const struct maps_change *change)
{
	const char *name = change->kind == MAPS_MMAP ? change->mapping.name : "";
	struct batch_item *item = add_item(batch, time_ns, false);

	if (!item) {
		batch->has_gap = true;
		return;
	}
	item->change = *change;
	add_words(batch, name, strlen(name) + 1);
}

/* Records of one CPU can have the same time, and then their order counts. */
static int compare_items(const void *left, const void *right)
{
	const struct batch_item *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->words_at, b->words_at);
}

static void point_at_words(struct sample *sample, uint64_t *words)
{
	if (sample->chain_length)
		sample->chain = words;
	words += sample->chain_length;
	if (sample->registers) {
		sample->registers = words;
		words += register_count();
	}
	if (sample->stack) {
		struct user_stack *stack = (struct user_stack *)words;

		stack->bytes = (const uint8_t *)(stack + 1);
		sample->stack = stack;
	}
}

void batch_seal(struct batch *batch)
{
	/* Among samples alone, the order does not matter. */
	if (batch->samples < batch->items.count)
		array_sort(&batch->items, compare_items);
	array_for_each(item, &batch->items) {
		if (item->is_allocation)
			item->allocation =
				(const struct allocation *)(batch->words.items + item->words_at);
		else if (!item->is_sample)
			item->change.mapping.name =
				(const char *)(batch->words.items + item->words_at);
		else if (batch->words.items)
			point_at_words(&item->sample, batch->words.items + item->words_at);
	}
}

void batch_free(struct batch *batch)
{
	array_free(&batch->items);
	array_free(&batch->words);
	*batch = (struct batch){ 0 };
}

struct batch batch_take(struct batch *batch)
{
	struct batch taken = *batch;

	*batch = (struct batch){ .expected = taken.items.count + taken.items.count / 8 };
	return taken;
}
