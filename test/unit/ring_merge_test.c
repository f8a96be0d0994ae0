/* Many rings read as one: whatever runs ahead, each task's story keeps the order that matters. */
#include "support/fixture.h"

#include "base/util.h"
#include "engine/ring_merge.h"
#include <string.h>

enum {
	RINGS = 64,
	RINGS_PER_NODE = 4,
	THREADS = 256,
	THREADS_PER_PROCESS = 4,
	RECORDS = 8000,
	RING_WORDS = 4096,
};

#define SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

static struct fake_ring {
	struct perf_event_mmap_page control;
	uint64_t words[RING_WORDS];
	struct ring ring;
	int node;
	uint64_t last_ns;
} rings[RINGS];

/* What a reader knows of a thread when a record reaches it. */
struct knowledge {
	int renames, process_renames, moves;
};

static struct story {
	int renames[THREADS], moves[THREADS], nodes[THREADS];
	struct knowledge at[RECORDS + 1]; /* by time */
	uint64_t latest_ns;
	size_t records, early;
} truth, seen;

static int leader_of(int thread)
{
	return thread - thread % THREADS_PER_PROCESS;
}

static void tell(struct story *story, int thread, int node, bool is_sample, uint64_t time_ns)
{
	if (is_sample) {
		story->moves[thread] += story->nodes[thread] != node;
		story->nodes[thread] = node;
		story->at[time_ns] = (struct knowledge){ story->renames[thread],
							 story->renames[leader_of(thread)],
							 story->moves[thread] };
	} else {
		story->renames[thread]++;
	}
	story->records++;
	story->early += time_ns < story->latest_ns;
	story->latest_ns = MAX(story->latest_ns, time_ns);
}

static void write_record(struct fake_ring *ring, int thread, bool is_sample, uint64_t time_ns)
{
	uint64_t ids = (uint64_t)(1 + leader_of(thread)) | (uint64_t)(1 + thread) << 32;
	uint64_t *at = ring->words + ring->control.data_head / sizeof(*at);
	struct perf_event_header header = { is_sample ? PERF_RECORD_SAMPLE : PERF_RECORD_COMM, 0,
					    (uint16_t)((is_sample ? 3 : 5) * sizeof(*at)) };

	memcpy(at, &header, sizeof(header));
	memcpy(at + 1,
	       is_sample ? (uint64_t[4]){ ids, time_ns } : (uint64_t[4]){ ids, 0, ids, time_ns },
	       header.size - sizeof(header));
	ring->control.data_head += header.size;
	tell(&truth, thread, ring->node, is_sample, time_ns);
}

static void take(const struct record *record, void *context)
{
	struct fake_ring *ring = context;

	assert_true(record->time_ns > ring->last_ns);
	ring->last_ns = record->time_ns;
	tell(&seen, record->tid - 1, ring->node, record->kind == RECORD_SAMPLE, record->time_ns);
}

/* Threads roam within their node. Now and then one visits another, or is renamed from anywhere. */
static void write_records(unsigned int seed)
{
	for (uint64_t time_ns = 1; time_ns <= RECORDS; time_ns++) {
		int thread = rand_r(&seed) % THREADS, chance = rand_r(&seed) % 400;
		int home = thread % (RINGS / RINGS_PER_NODE) * RINGS_PER_NODE;

		write_record(&rings[chance < 2 ? rand_r(&seed) % RINGS
					       : home + rand_r(&seed) % RINGS_PER_NODE],
			     thread, chance != 0, time_ns);
	}
}

static void every_sample_finds_its_task_as_it_was(void **state)
{
	struct ring_merge merge = { .has_samples = true };

	(void)state;
	for (unsigned int seed = 1; seed <= 20; seed++) {
		truth = seen = (struct story){ 0 };
		for (int i = 0; i < RINGS; i++)
			rings[i] = (struct fake_ring){ .ring = { &rings[i].control,
								 (char *)rings[i].words,
								 sizeof(rings[i].words) },
						       .node = i / RINGS_PER_NODE };
		write_records(seed);
		for (int i = 0; i < RINGS; i++)
			ring_merge_add(&merge, &rings[i].ring, SAMPLE_TYPE, rings[i].node,
				       &rings[i]);
		ring_merge_drain(&merge, RECORDS, take);
		assert_int_equal(seen.records, RECORDS);
		assert_memory_equal(seen.at, truth.at, sizeof(truth.at));
		assert_true(seen.early > 0);
	}
	ring_merge_free(&merge);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_sample_finds_its_task_as_it_was),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
