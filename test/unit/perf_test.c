/* Records are built here from the layouts in linux/perf_event.h. */
#include "support/fixture.h"

#include "base/util.h"
#include "engine/ring_merge.h"
#include "live/counting/counter_set.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HEADER(type, misc, words)                                                                  \
	((uint64_t)(type) | (uint64_t)(misc) << 32 | (uint64_t)(words)*8 << 48)
#define PAIR(first, second) ((uint64_t)(uint32_t)(first) | (uint64_t)(uint32_t)(second) << 32)

static const uint64_t switch_sample[] = {
	HEADER(PERF_RECORD_SAMPLE, 0, 9), 77, PAIR(1234567, -1), 5000, 2, 900, 800, 11, 22,
};
static const uint64_t exec_record[] = {
	HEADER(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 6),
	PAIR(5, 6),
	'l' | 's' << 8,
	PAIR(5, 5),
	5000,
	77,
};
static const uint64_t fork_record[] = {
	HEADER(PERF_RECORD_FORK, 0, 7), PAIR(8, 5), PAIR(9, 6), 4999, PAIR(5, 6), 5000, 77,
};

static void records_give_their_fields(void **state)
{
	struct record record;

	(void)state;
	assert_true(record_decode(&record, (const void *)switch_sample, CPU_SAMPLE_TYPE));
	assert_true(record.kind == RECORD_SAMPLE && record.event_id == 77 &&
		    record.time_ns == 5000);
	assert_true(record.pid == 1234567 && record.tid == ID_RELEASED);
	assert_true(record.group.count == 2 && record.group.enabled_ns == 900 &&
		    record.group.running_ns == 800);
	assert_int_equal(record.group.values[1], 22);

	assert_true(record_decode(&record, (const void *)exec_record, CPU_SAMPLE_TYPE));
	assert_true(record.kind == RECORD_NAME && record.name.is_exec && record.tid == 6);
	assert_string_equal(record.name.text, "ls");

	assert_true(record_decode(&record, (const void *)fork_record, CPU_SAMPLE_TYPE));
	assert_true(record.kind == RECORD_FORK && record.pid == 8 && record.tid == 9);
	assert_true(record.parent.pid == 5 && record.parent.tid == 6 && record.time_ns == 5000);
}

/* On the heap, so that the sanitizer sees a read past the end. */
static void expect_refused_below(const uint64_t *whole, size_t needed_words)
{
	for (size_t words = 1; words < needed_words; words++) {
		struct perf_event_header *cut = malloc(words * 8);
		struct record record;

		memcpy(cut, whole, words * 8);
		cut->size = (uint16_t)(words * 8);
		assert_false(record_decode(&record, cut, CPU_SAMPLE_TYPE));
		free(cut);
	}
}

static void truncated_records_are_refused(void **state)
{
	(void)state;
	expect_refused_below(switch_sample, COUNT_OF(switch_sample));
	expect_refused_below(exec_record, COUNT_OF(exec_record));
	expect_refused_below(fork_record, COUNT_OF(fork_record) - 1);
}

/* A ring of one page in which the test plays the kernel, starting @words before its end. */
static void open_ring(struct ring *ring, size_t words)
{
	int fd = memfd_create("ring", 0);

	assert_int_equal(ftruncate(fd, 2L * getpagesize()), 0);
	assert_int_equal(ring_open(ring, fd, (size_t)getpagesize()), 0);
	ring->head = ring->tail = ring->control->data_head = ring->size - 8 * words;
	ring->control->data_tail = ring->tail;
	close(fd);
}

static void put_word(struct ring *ring, uint64_t word)
{
	memcpy((char *)ring->data + ring->control->data_head % ring->size, &word, sizeof(word));
	ring->control->data_head += sizeof(word);
}

static void a_record_split_by_the_rings_end_is_joined(void **state)
{
	(void)state;
	for (size_t before_end = 1; before_end <= COUNT_OF(switch_sample); before_end++) {
		struct ring ring;

		open_ring(&ring, before_end);
		for (size_t i = 0; i < COUNT_OF(switch_sample); i++)
			put_word(&ring, switch_sample[i]);
		assert_true(ring_refresh(&ring));
		assert_memory_equal(ring_peek(&ring), switch_sample, sizeof(switch_sample));
		ring_consume(&ring, ring_peek(&ring));
		ring_release(&ring);
		assert_int_equal(ring.control->data_tail, ring.control->data_head);
		ring_close(&ring);
	}
}

static void an_impossible_size_does_not_hang_the_reader(void **state)
{
	struct ring ring;

	(void)state;
	open_ring(&ring, 4);
	put_word(&ring, HEADER(PERF_RECORD_SAMPLE, 0, 0));
	assert_true(ring_refresh(&ring));
	assert_null(ring_peek(&ring));
	assert_false(ring_refresh(&ring));
	ring_close(&ring);
}

static void expect_next_time(const struct record *record, void *context)
{
	assert_int_equal(record->time_ns, ++*(uint64_t *)context);
}

static void rings_merge_in_time_order_up_to_the_horizon(void **state)
{
	unsigned short seed[3] = { 4, 5, 6 };
	struct ring_merge merge = { 0 };
	struct ring rings[7];
	uint64_t delivered = 0;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(rings); i++)
		open_ring(&rings[i], 3);
	for (uint64_t time = 1; time <= 200; time++) {
		struct ring *ring = &rings[(size_t)nrand48(seed) % COUNT_OF(rings)];

		put_word(ring, HEADER(PERF_RECORD_SAMPLE, 0, 2));
		put_word(ring, time);
	}
	for (uint64_t horizon = 50; horizon <= 200; horizon += 150) {
		for (size_t i = 0; i < COUNT_OF(rings); i++)
			ring_merge_add(&merge, &rings[i], PERF_SAMPLE_TIME, 0, &delivered);
		ring_merge_drain(&merge, horizon, expect_next_time);
		assert_int_equal(delivered, horizon);
	}
	for (size_t i = 0; i < COUNT_OF(rings); i++)
		ring_close(&rings[i]);
	ring_merge_free(&merge);
}

static void cpu_events_avoid_the_kernels_traps(void **state)
{
	struct perf_event_attr attr =
		counter_target_attr(&(struct counter_target){ .tid = -1 },
				    SOFTWARE_EVENT(PERF_COUNT_SW_CONTEXT_SWITCHES));

	(void)state;
	/* Either would defeat a period, or wake nohz_full CPUs. */
	assert_false(attr.freq || attr.sample_type & PERF_SAMPLE_PERIOD);
	/* Only a sampling event can be retuned. */
	assert_true(attr.sample_period > 1ULL << 50);
	/* A vCPU thread is charged with its guest, and switches happen in the kernel. */
	assert_false(attr.exclude_guest || attr.exclude_kernel);
	/* Records of mappings slow down whoever makes them. */
	assert_false(attr.mmap || attr.mmap_data);
}

static void count_losses(const struct record *record, void *losses)
{
	*(int *)losses += record->kind == RECORD_LOST;
}

static void a_ring_that_stays_full_is_a_loss(void **state)
{
	struct ring_merge merge = { 0 };
	struct ring ring;
	int losses = 0;

	(void)state;
	open_ring(&ring, 2);
	/* Half full, then full, and then half full again. */
	for (int round = 0; round < 3; round++) {
		for (size_t bytes = 16; bytes < ring.size / (round == 1 ? 1 : 2); bytes += 16) {
			put_word(&ring, HEADER(PERF_RECORD_SAMPLE, 0, 2));
			put_word(&ring, 1);
		}
		ring_merge_add(&merge, &ring, PERF_SAMPLE_TIME, 0, &losses);
		ring_merge_drain(&merge, 1, count_losses);
		assert_int_equal(losses, round > 0);
	}
	ring_close(&ring);
	ring_merge_free(&merge);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_give_their_fields),
		cmocka_unit_test(truncated_records_are_refused),
		cmocka_unit_test(a_record_split_by_the_rings_end_is_joined),
		cmocka_unit_test(an_impossible_size_does_not_hang_the_reader),
		cmocka_unit_test(rings_merge_in_time_order_up_to_the_horizon),
		cmocka_unit_test(cpu_events_avoid_the_kernels_traps),
		cmocka_unit_test(a_ring_that_stays_full_is_a_loss),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
