#include "batch.h"

#include "base/util.h"
#include "platform/sampler.h"
#include <string.h>

/* A second of samples at the machine's limit; a batch usually holds a twentieth of that. */
enum {
	MAX_ITEMS = 1 << 16
};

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
		add_words(batch, sample->registers,
			  __builtin_popcountll(host_instructions()->register_mask) *
				  sizeof(uint64_t));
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

void batch_seal(struct batch *batch)
{
	/* Among samples alone, the order does not matter. */
	if (batch->samples < batch->items.count)
		array_sort(&batch->items, compare_items);
	array_for_each(item, &batch->items) {
		if (item->is_sample && item->sample.registers)
			item->sample.registers =
				batch->words.items + item->words_at + item->sample.chain_length;
		if (item->is_sample && item->sample.chain_length)
			item->sample.chain = batch->words.items + item->words_at;
		else if (!item->is_sample)
			item->change.mapping.name =
				(const char *)(batch->words.items + item->words_at);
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
