#include "batch.h"

#include "base/util.h"
#include <string.h>

/* A second of samples at the machine's limit; a batch usually holds a twentieth of that. */
enum {
	MOST_ITEMS = 1 << 16
};

static bool add(struct batch *batch, struct batch_item item, const void *bytes, size_t size)
{
	size_t words = (size + 7) / 8;

	item.words_at = batch->words.count;
	if (batch->items.count == MOST_ITEMS ||
	    !array_reserve(&batch->words, item.words_at + words) ||
	    !array_append(&batch->items, item))
		return false;
	if (size)
		memcpy(batch->words.items + item.words_at, bytes, size);
	batch->words.count += words;
	return true;
}

void batch_add_sample(struct batch *batch, uint64_t time_ns, const struct sample *sample)
{
	struct batch_item item = { time_ns, ITEM_SAMPLE, sample->process.id, .sample = *sample };

	if (add(batch, item, sample->chain, sample->chain_length * sizeof(*sample->chain)))
		batch->samples++;
	else
		batch->dropped++;
}

void batch_add_record(struct batch *batch, const struct record *record)
{
	struct batch_item item = { .time_ns = record->time_ns, .pid = record->pid };
	const char *name = "";

	if (record->kind == RECORD_MAP) {
		item.kind = ITEM_MAP;
		item.mapping = record->mapping;
		name = record->mapping.name;
	} else if (record->kind == RECORD_FORK && record->pid == record->tid) {
		item.kind = ITEM_FORK;
		item.parent = record->parent.pid;
	} else if (record->kind == RECORD_NAME && record->name.is_exec) {
		item.kind = ITEM_EXEC;
	} else if (record->kind == RECORD_EXIT && record->pid == record->tid) {
		item.kind = ITEM_EXIT;
	} else {
		return;
	}
	if (item.pid > 0)
		add(batch, item, name, strlen(name) + 1);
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
