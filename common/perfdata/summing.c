#include "summing.h"

#include "base/clock.h"

enum {
	/* Enough work to be worth a wake-up, yet all batches fit a core's cache. */
	BATCH_SAMPLES = 1024,
	MAX_BATCHES = 3
};

struct sample_batch {
	struct job job;
	const struct aggregator *aggregator;
	size_t count;
	struct {
		struct sample sample;
		struct address_space *space;
	} items[BATCH_SAMPLES];
};

static bool sum_batch(struct job *job, void *unused)
{
	struct sample_batch *batch = (struct sample_batch *)job;
	/* A copy, since the reader keeps writing to its neighbours in memory. */
	struct aggregator aggregator = *batch->aggregator;

	(void)unused;
	for (size_t i = 0; i < batch->count; i++)
		aggregate(&aggregator, &batch->items[i].sample, batch->items[i].space);
	batch->count = 0;
	return true;
}

static void free_batch(struct job *job)
{
	free(job);
}

static void wait_for_worker(struct summing *summing)
{
	while (summing->is_busy)
		summing->is_busy = !worker_wait(summing->worker, NS_PER_S);
}

static struct sample_batch *empty_batch(struct summing *summing)
{
	struct job *done = summing->worker ? worker_take(summing->worker) : NULL;
	struct sample_batch *batch;

	if (!done && summing->batches == MAX_BATCHES)
		done = worker_await(summing->worker);
	if (done)
		return (struct sample_batch *)done;
	summing->batches++;
	batch = emalloc(sizeof(*batch));
	batch->job = (struct job){ .run = sum_batch, .destroy = free_batch };
	batch->aggregator = summing->aggregator;
	batch->count = 0;
	return batch;
}

static void hand_over(struct summing *summing)
{
	struct error ignored;

	/* A limit on threads only makes the reading slower. */
	if (!summing->worker && worker_open(&summing->worker, NULL, free, -1, &ignored) < 0) {
		summing_finish(summing);
		return;
	}
	worker_post(summing->worker, &summing->filling->job, MAX_BATCHES);
	summing->filling = NULL;
	summing->is_busy = true;
}

void summing_add(struct summing *summing, const struct sample *sample, struct address_space *space)
{
	struct sample_batch *batch = summing->filling = summing->filling ?: empty_batch(summing);

	batch->items[batch->count].sample = *sample;
	batch->items[batch->count].space = space;
	if (++batch->count == BATCH_SAMPLES)
		hand_over(summing);
}

void summing_finish(struct summing *summing)
{
	wait_for_worker(summing);
	if (summing->filling)
		sum_batch(&summing->filling->job, NULL);
}

void summing_free(struct summing *summing)
{
	wait_for_worker(summing);
	worker_close(summing->worker);
	free(summing->filling);
}
