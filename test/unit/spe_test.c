/* Packets are written here byte by byte, from the Arm architecture's layouts. */
#include "support/fixture.h"

#include "base/util.h"
#include "engine/intake.h"
#include "live/sampling/sample_stream.h"
#include "support/spe_example.h"
#include <string.h>

struct seen {
	struct spe_record last;
	int count;
};

static void remember(const struct spe_record *record, void *context)
{
	struct seen *seen = context;

	seen->last = *record;
	seen->count++;
}

#define DECODER(kind, seen) ((struct spe_decoder){ kind, remember, seen })
#define FEED(decoder, ...)                                                                         \
	spe_decode(decoder, (const uint8_t[]){ __VA_ARGS__ },                                      \
		   sizeof((const uint8_t[]){ __VA_ARGS__ }))

static void expect_the_whole_record(const struct spe_record *record)
{
	assert_true(record->ip == 0x401000 && record->tid == 12345 && record->ticks == 1000);
	assert_int_equal(record->access.address, 0xffff00001040);
	assert_int_equal(record->access.physical, 0x123040);
	assert_int_equal(record->access.latency, 400);
	assert_true(record->access.level == LEVEL_REMOTE_DRAM && record->access.is_remote);
	assert_false(record->access.is_store);
}

static void a_record_decodes_wherever_it_is_split(void **state)
{
	(void)state;
	for (size_t cut = 0; cut < sizeof(every_packet); cut++) {
		struct seen seen = { 0 };
		struct spe_decoder decoder = DECODER(SPE_SOURCES_NEOVERSE, &seen);

		spe_decode(&decoder, every_packet, cut);
		assert_int_equal(seen.count, 0);
		spe_decode(&decoder, every_packet + cut, sizeof(every_packet) - cut);
		assert_true(seen.count == 1 && !decoder.damaged);
		expect_the_whole_record(&seen.last);
	}
}

static void a_truncated_record_is_counted_and_costs_no_other(void **state)
{
	(void)state;
	for (size_t cut = 1; cut < sizeof(every_packet); cut++) {
		struct seen seen = { 0 };
		struct spe_decoder decoder = DECODER(SPE_SOURCES_NEOVERSE, &seen);

		spe_decode(&decoder, every_packet, cut);
		spe_restart(&decoder, 4096);
		spe_decode(&decoder, every_packet, sizeof(every_packet));
		assert_true(seen.count == 1 && decoder.damaged == 1);
		expect_the_whole_record(&seen.last);
	}
}

static void a_damaged_record_is_dropped(void **state)
{
	struct seen seen = { 0 };
	struct spe_decoder decoder = DECODER(SPE_SOURCES_NEOVERSE, &seen);

	(void)state;
	FEED(&decoder, 0x49, 0, 0xff, 0x01);
	FEED(&decoder, 0x49, 0, 0x20, 0x49, 0, 0x01);
	assert_true(!seen.count && decoder.damaged == 2);
	spe_decode(&decoder, every_packet, sizeof(every_packet));
	assert_int_equal(seen.count, 1);
	expect_the_whole_record(&seen.last);
}

static void other_operations_alignment_and_the_kernel(void **state)
{
	struct seen seen = { 0 };
	struct spe_decoder decoder = DECODER(SPE_SOURCES_UNKNOWN, &seen);

	(void)state;
	/* A branch, then a skip to the next 8-byte boundary over bytes that mean nothing. */
	FEED(&decoder, 0x4a, 0, 0x01, 0x22, 0x00, 0xff, 0xff, 0xff);
	assert_true(!seen.count && !decoder.damaged);
	/* A store at exception level 1, without a context or a time stamp. */
	FEED(&decoder, 0xb0, 0, 0x10, 0, 0, 0, 0x80, 0xff, 0xa0, 0x49, 0x01, 0xb2, 8, 0, 0, 0, 0, 0,
	     0xff, 0, 0x01);
	assert_true(seen.count == 1 && seen.last.access.is_store && !decoder.damaged);
	assert_true(seen.last.tid == -1 && !seen.last.ticks);
	assert_int_equal(seen.last.ip, 0xffff800000001000);
	assert_int_equal(seen.last.access.address, 0xffff000000000008);
}

static void sources_follow_the_cpu_and_else_the_events(void **state)
{
	static const struct {
		enum spe_sources cpu;
		uint8_t source;
		uint16_t events;
		enum memory_level level;
		bool is_hitm;
	} cases[] = {
		{ SPE_SOURCES_NEOVERSE, 0, 0, LEVEL_L1 },
		{ SPE_SOURCES_NEOVERSE, 8, 0, LEVEL_L2 },
		/* perf gives a peer snoop to these three, and to AmpereOne's 0. */
		{ SPE_SOURCES_NEOVERSE, 9, 0, LEVEL_L3, true },
		{ SPE_SOURCES_NEOVERSE, 10, 0, LEVEL_L3, true },
		{ SPE_SOURCES_NEOVERSE, 12, 0, LEVEL_L3, true },
		{ SPE_SOURCES_NEOVERSE, 11, 0, LEVEL_L3 },
		{ SPE_SOURCES_NEOVERSE, 14, 0, LEVEL_LOCAL_DRAM },
		{ SPE_SOURCES_AMPEREONE, 8, 0, LEVEL_L1 },
		{ SPE_SOURCES_AMPEREONE, 0, 0, LEVEL_L3, true },
		{ SPE_SOURCES_AMPEREONE, 3, 0, LEVEL_L3 },
		{ SPE_SOURCES_AMPEREONE, 5, 0, LEVEL_REMOTE_CACHE },
		{ SPE_SOURCES_HIP12, 7, 0, LEVEL_REMOTE_CACHE, true },
		{ SPE_SOURCES_HIP12, 8, 0, LEVEL_LOCAL_DRAM },
		{ SPE_SOURCES_HIP12, 9, 0, LEVEL_REMOTE_DRAM },
		{ SPE_SOURCES_HIP12, 200, 0, LEVEL_UNKNOWN },
		{ SPE_SOURCES_UNKNOWN, 13, 0x004, LEVEL_L1 },
		{ SPE_SOURCES_UNKNOWN, 13, 0x00c, LEVEL_UNKNOWN },
		{ SPE_SOURCES_UNKNOWN, 13, 0x10c, LEVEL_L3 },
		{ SPE_SOURCES_UNKNOWN, 13, 0x30c, LEVEL_LOCAL_DRAM },
		{ SPE_SOURCES_UNKNOWN, 0, 0x70c, LEVEL_REMOTE_DRAM },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct seen seen = { 0 };

		FEED(&DECODER(cases[i].cpu, &seen), 0x49, 0, 0x52, cases[i].events & 0xff,
		     cases[i].events >> 8, 0x43, cases[i].source, 0x01);
		assert_int_equal(seen.count, 1);
		assert_int_equal(seen.last.access.level, cases[i].level);
		assert_int_equal(seen.last.access.is_hitm, cases[i].is_hitm);
	}
}

struct drained {
	struct record record;
	struct memory_access access;
	struct intake intake;
};

static void take_access(void *context, const struct record *record,
			const struct memory_access *access, uint64_t period,
			enum sampler_purpose purpose)
{
	(void)purpose;
	assert_int_equal(period, 4096);
	((struct drained *)context)->record = *record;
	((struct drained *)context)->access = *access;
}

static void take_other(void *context, const struct record *record)
{
	struct maps_change change;

	assert_false(intake_side_band(&((struct drained *)context)->intake, record, &change));
}

/* The test plays the kernel, which wrote the record across the end of a small AUX area. */
static void a_record_survives_the_end_of_the_aux_area(void **state)
{
	enum {
		AUX_SIZE = 256,
		START = AUX_SIZE - 30
	};
	uint64_t data[64] = { PERF_RECORD_AUX | 32ULL << 48, START, sizeof(every_packet),
			      PERF_AUX_FLAG_TRUNCATED };
	struct perf_event_mmap_page control = { .data_head = 32,
						.cap_user_time_zero = 1,
						.time_mult = 10 };
	uint8_t aux[AUX_SIZE];
	struct spe_trace trace = {
		.owners_fd = NO_EVENT,
		.ring = { &control, (const char *)data, sizeof(data), .aux = aux, AUX_SIZE },
	};
	struct sample_stream stream = { .target = { .tid = -1, .cpu = 3 },
					.events[0].period = 4096,
					.trace = &trace };
	struct drained drained = { .intake.tasks = &(struct tasks){ 0 } };
	struct stream_sink sink = { take_access, NULL, NULL, take_other, &drained };

	(void)state;
	for (size_t i = 0; i < sizeof(every_packet); i++)
		aux[(START + i) % AUX_SIZE] = every_packet[i];
	/* Inside a PID namespace the context is of no use, and the switches tell the thread. */
	switch_history_add(&trace.history, &(struct record){ RECORD_SWITCH_OUT, 0, 9000, 5, 6 });
	switch_history_add(&trace.history, &(struct record){ RECORD_SWITCH_IN, 0, 9100, 7, 8 });
	switch_history_add(&trace.history, &(struct record){ RECORD_SWITCH_OUT, 0, 11000, 7, 8 });
	assert_int_equal(spe_trace_drain(&stream, &sink), 1);
	assert_true(drained.record.pid == 7 && drained.record.tid == 8 && drained.record.cpu == 3);
	assert_true(drained.record.time_ns == 10000 && drained.access.address == 0xffff00001040);
	assert_int_equal(intake_new_losses(&drained.intake), 1);
	assert_int_equal(control.aux_tail, START + sizeof(every_packet));
	array_free(&trace.history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_decodes_wherever_it_is_split),
		cmocka_unit_test(a_truncated_record_is_counted_and_costs_no_other),
		cmocka_unit_test(a_damaged_record_is_dropped),
		cmocka_unit_test(other_operations_alignment_and_the_kernel),
		cmocka_unit_test(sources_follow_the_cpu_and_else_the_events),
		cmocka_unit_test(a_record_survives_the_end_of_the_aux_area),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
