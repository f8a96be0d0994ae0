#include "engine/queue.h"

#include "base/heap.h"
#include "base/util.h"
#include "perf/record.h"
#include <stddef.h>

#define BLOCK_BYTES (128 * KIB)

struct block {
	size_t used, users; /* its runs, and the queue while it is being filled */
	struct block *next_spare;
	uint8_t bytes[BLOCK_BYTES];
};

/* A record in a block. Millions may wait, so it has only one word of our own. */
struct stored {
	uint32_t gap_ns; /* from the one before it in its run */
	uint32_t event;
	struct perf_event_header raw; /* the rest of the record follows */
};

static size_t queued_size(size_t record_size)
{
	return offsetof(struct stored, raw) + roundup(record_size, sizeof(uint64_t));
}

static bool is_before(const struct record_run *a, const struct record_run *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->sequence < b->sequence;
}

/* Blocks are reused, because fresh memory costs a fault for each page. */
static void release(struct queue *queue, struct block *block)
{
	if (!block || --block->users)
		return;
	block->next_spare = queue->spare;
	queue->spare = block;
	queue->bytes -= sizeof(*block);
}

static void close_run(struct queue *queue)
{
	if (queue->open.block)
		heap_push(&queue->samples, queue->open, is_before);
	queue->open.block = NULL;
}

static void begin_block(struct queue *queue)
{
	struct block *block = queue->spare ?: emalloc(sizeof(*block));

	if (queue->spare)
		queue->spare = block->next_spare;
	block->used = 0;
	block->users = 1;
	close_run(queue);
	release(queue, queue->filling);
	queue->filling = block;
	queue->bytes += sizeof(*block);
}

/* For the record of @size bytes that is about to be added. */
static void begin_run(struct queue *queue, bool is_sample, size_t size, uint64_t time_ns)
{
	struct run_heap *heap = is_sample ? &queue->samples : &queue->others;
	struct block *block = queue->filling;
	uint8_t *start = block->bytes + block->used;
	struct record_run run = { time_ns, queue->sequence++, start, start + size, block };

	close_run(queue);

	block->users++;
	if (is_sample)
		queue->open = run;
	else
		heap_push(heap, run, is_before);
}

void queue_add(struct queue *queue, const void *record, uint32_t event, uint64_t time_ns)
{
	struct perf_event_header header = record_header(record);
	bool is_sample = header.type == PERF_RECORD_SAMPLE;
	size_t size = queued_size(header.size);
	uint64_t gap_ns = time_ns - queue->open_until_ns;
	struct stored *item;
	uint8_t *start;

	if (!queue->filling || queue->filling->used + size > BLOCK_BYTES)
		begin_block(queue);
	if (is_sample && queue->open.block && time_ns >= queue->open_until_ns &&
	    gap_ns <= UINT32_MAX)
		queue->open.end += size;
	else
		begin_run(queue, is_sample, size, time_ns);
	if (time_ns && time_ns < (is_sample ? queue->other_pushed_out_ns : queue->pushed_out_ns))
		queue->has_misordered = true;
	start = queue->filling->bytes + queue->filling->used;
	queue->filling->used += size;
	queue->open_until_ns = time_ns;
	item = (struct stored *)start;
	item->gap_ns = (uint32_t)gap_ns;
	item->event = event;
	memcpy(start + offsetof(struct stored, raw), record, header.size);
}

void queue_free(struct queue *queue)
{
	close_run(queue);
	array_for_each(run, &queue->samples)
		release(queue, run->block);
	array_for_each(run, &queue->others)
		release(queue, run->block);
	release(queue, queue->filling);
	while (queue->spare) {
		struct block *block = queue->spare;

		queue->spare = block->next_spare;
		free(block);
	}
	array_free(&queue->samples);
	array_free(&queue->others);
}

static struct run_heap *earliest_heap(struct queue *queue)
{
	if (queue->others.count &&
	    (!queue->samples.count || is_before(queue->others.items, queue->samples.items)))
		return &queue->others;
	return &queue->samples;
}

static uint64_t due_before(const struct queue *queue)
{
	return queue_is_full(queue) ? UINT64_MAX : queue->horizon_ns;
}

static struct queued first_of(const struct record_run *run)
{
	const struct stored *item = (const void *)run->at;

	return (struct queued){ run->time_ns, item->event, &item->raw };
}

bool queue_peek(struct queue *queue, struct queued *item)
{
	const struct run_heap *heap;

	close_run(queue);
	heap = earliest_heap(queue);
	if (!heap->count || heap->items->time_ns >= due_before(queue))
		return false;
	*item = first_of(heap->items);
	return true;
}

void queue_deliver(struct queue *queue, uint64_t before_ns, queued_fn take, void *context)
{
	struct run_heap *heap = earliest_heap(queue);
	const struct record_run *other = queue->others.items;
	struct record_run run = heap->items[0];
	struct queued item;

	before_ns = MIN(before_ns, due_before(queue));
	if (queue->others.count)
		before_ns = MIN(before_ns, other->time_ns + (run.sequence < other->sequence));
	do {
		item = first_of(&run);
		take(context, &item);
		run.at += queued_size(item.raw->size);
		if (run.at < run.end)
			run.time_ns += ((const struct stored *)run.at)->gap_ns;
	} while (run.at < run.end && run.time_ns < before_ns);

	if (item.time_ns >= queue->horizon_ns) {
		queue->pushed_out_ns = MAX(queue->pushed_out_ns, item.time_ns);
		if (heap == &queue->others)
			queue->other_pushed_out_ns = MAX(queue->other_pushed_out_ns, item.time_ns);
	}
	if (run.at < run.end) {
		heap->items[0] = run;
	} else {
		release(queue, run.block);
		heap->items[0] = heap->items[--heap->count];
	}
	heap_sift_down(heap, is_before);
}
