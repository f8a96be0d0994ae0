#include "batch.h"

#include "base/util.h"
#include "platform/sampler.h"
#include <string.h>

/* A second of samples at the machine's limit; a batch usually holds a twentieth of that. */
enum {
	MAX_ITEMS = 1 << 16
};

/* Returns the item, of which the union is still to be filled, or NULL. */
static struct batch_item *add(struct batch *batch, uint64_t time_ns, enum item_kind kind, pid_t pid,
			      const void *bytes, size_t size)
{
	size_t words = (size + 7) / 8, count = batch->items.count;
	struct batch_item *item;

	if (count == MAX_ITEMS ||
	    (count == batch->items.capacity &&
	     !array_reserve(&batch->items, MAX(count + 1, batch->expected))) ||
	    (words && !array_reserve(&batch->words, batch->words.count + words)))
		return NULL;
	item = &batch->items.items[batch->items.count++];
	item->time_ns = time_ns;
	item->kind = kind;
	item->pid = pid;
	item->words_at = batch->words.count;
	if (size)
		memcpy(batch->words.items + item->words_at, bytes, size);
	batch->words.count += words;
	return item;
}

void batch_add_sample(struct batch *batch, uint64_t time_ns, const struct sample *sample)
{
	size_t register_count =
		sample->registers ? (size_t)__builtin_popcountll(host_instructions()->register_mask)
				  : 0;
	struct batch_item *item = NULL;

	if (!register_count ||
	    array_reserve(&batch->words,
			  batch->words.count + sample->chain_length + register_count))
		item = add(batch, time_ns, ITEM_SAMPLE, sample->process.id, sample->chain,
			   sample->chain_length * sizeof(*sample->chain));
	if (item)
		item->sample = *sample;
	for (size_t i = 0; item && i < register_count; i++)
		batch->words.items[batch->words.count++] = sample->registers[i];
	batch->samples += item != NULL;
	batch->dropped += !item;
}

void batch_add_record(struct batch *batch, const struct record *record)
{
	const char *name = record->kind == RECORD_MAP ? record->mapping.name : "";
	struct batch_item *item = NULL;
	enum item_kind kind;

	batch->has_gap |= record->kind == RECORD_LOST;
	if (record->kind == RECORD_MAP)
		kind = ITEM_MAP;
	else if (record->kind == RECORD_FORK)
		kind = record->pid == record->tid ? ITEM_FORK : ITEM_THREAD_START;
	else if (record->kind == RECORD_NAME && record->name.is_exec)
		kind = ITEM_EXEC;
	else if (record->kind == RECORD_EXIT)
		kind = ITEM_THREAD_EXIT;
	else
		return;
	if (record->pid > 0)
		item = add(batch, record->time_ns, kind, record->pid, name, strlen(name) + 1);
	batch->has_gap |= record->pid > 0 && !item;
	if (item && kind == ITEM_MAP)
		item->mapping = record->mapping;
	if (item && kind == ITEM_FORK)
		item->parent = record->parent.pid;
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
		if (item->kind == ITEM_SAMPLE && item->sample.registers)
			item->sample.registers =
				batch->words.items + item->words_at + item->sample.chain_length;
		if (item->kind == ITEM_SAMPLE && item->sample.chain_length)
			item->sample.chain = batch->words.items + item->words_at;
		else if (item->kind == ITEM_MAP)
			item->mapping.name = (const char *)(batch->words.items + item->words_at);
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
