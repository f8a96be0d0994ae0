/* What the readers of rings make of records that are missing, or that /proc has overtaken. */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "live/sampling/feed.h"
#include "live/sampling/profiler.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CODE 0x400000

static void map_code(const struct fixture *fixture, const char *name)
{
	fixture_write(fixture, "proc/5/maps", "400000-401000 r-xp 00000000 08:01 7 %s\n", name);
}

static const char *name_of_code(struct profiler *profiler, uint64_t after_ns)
{
	const struct sample sample = { .process.id = 5, .ip = CODE };

	return address_space_find(
		       proc_maps_for(&profiler->maps, &sample, false, monotonic_ns() + after_ns),
		       CODE)
		->entry.name;
}

static void mappings_are_read_again_after_a_loss(void **state)
{
	const struct fixture *fixture = *state;
	struct record loss = record_of_untold_loss(0);
	struct tasks tasks = { &fixture->root };
	struct sample_feed feed = { { &tasks } };
	struct profiler profiler;
	struct error err;

	assert_int_equal(profiler_open(&profiler, fixture->directory, &err), 0);
	map_code(fixture, "/old");
	assert_string_equal(name_of_code(&profiler, 0), "/old");
	map_code(fixture, "/new");
	sample_feed_sink(&feed).other(&feed, &loss);
	profiler_add(&profiler, &feed.batch);
	/* Before the routine reading, which comes after ten seconds. */
	assert_string_equal(name_of_code(&profiler, 9 * NS_PER_S), "/new");
	batch_free(&feed.batch);
	profiler_close(&profiler);
}

/* As when it maps and unmaps at ever new addresses, of which only the former makes records. */
static void a_flood_of_mappings_is_dropped_and_made_up_for(void **state)
{
	const struct fixture *fixture = *state;
	struct maps_change item = { MAPS_MMAP, .pid = 5, .mapping.name = "" };
	struct profiler profiler;
	struct error err;

	assert_int_equal(profiler_open(&profiler, fixture->directory, &err), 0);
	map_code(fixture, "/old");
	assert_string_equal(name_of_code(&profiler, 0), "/old");
	for (uint64_t page = 0; page < 10000; page++) {
		item.mapping.start = GIB + page * 4096;
		item.mapping.end = item.mapping.start + 4096;
		proc_maps_apply(&profiler.maps, &item, 0);
	}
	assert_int_equal(address_space_count(proc_maps_reread(&profiler.maps, 5, 0)), 1 + 4096);
	map_code(fixture, "/new");
	assert_string_equal(name_of_code(&profiler, 9 * NS_PER_S), "/new");
	proc_maps_apply(&profiler.maps, &item, 0);
	assert_int_equal(address_space_count(proc_maps_reread(&profiler.maps, 5, 0)), 2);
	profiler_close(&profiler);
}

/* The profiler sees the sample only after the exec, when /proc shows the new program. */
static void a_sample_before_an_exec_is_of_the_old_program(void **state)
{
	const struct fixture *fixture = *state;
	const struct sample sample = { .process.id = 5, .event = SAMPLED_LOAD, .ip = CODE };
	struct batch batch = { 0 };
	struct profiler profiler;
	struct profile *profile;
	struct error err;

	assert_int_equal(profiler_open(&profiler, fixture->directory, &err), 0);
	profiler.aggregator.request.needs = NEED_ACCESSES | NEED_CODE_NAMES;
	fixture_write(fixture, "proc/4/maps", "400000-401000 r-xp 00000000 08:01 6 /shell\n");
	map_code(fixture, "/new");
	batch_add_change(&batch, 1, &(struct maps_change){ MAPS_FORK, 5, 4 });
	batch_add_sample(&batch, 2, &sample);
	batch_add_change(&batch, 3, &(struct maps_change){ MAPS_EXEC, 5 });
	profiler_add(&profiler, &batch);
	profile = profiler_take(&profiler, (struct task_key){ 0 });
	assert_int_equal(profile->locations.count, 1);
	assert_string_equal(profile->areas.items[profile->locations.items[0].key.area].name,
			    "/shell");
	assert_string_equal(name_of_code(&profiler, NS_PER_S), "/new");
	profile_free(profile);
	batch_free(&batch);
	profiler_close(&profiler);
}

static void add_lost(void *lost, const struct record *record)
{
	*(uint64_t *)lost += record->kind == RECORD_LOST ? record->lost : 0;
}

/* Its own ring has the records that say where the trace's chunks are. */
static void lost_chunks_of_a_trace_are_counted(void **state)
{
	const struct {
		struct perf_event_header header;
		uint64_t id, lost;
	} record = { { PERF_RECORD_LOST, 0, sizeof(record) }, 1, 17 };
	struct spe_trace trace = { 0 };
	int fd = memfd_create("ring", 0);
	uint64_t lost = 0;

	(void)state;
	assert_int_equal(ftruncate(fd, 2L * getpagesize()), 0);
	assert_int_equal(ring_open(&trace.ring, fd, (size_t)getpagesize()), 0);
	memcpy((char *)trace.ring.data, &record, sizeof(record));
	trace.ring.control->data_head = sizeof(record);
	spe_trace_drain(&(struct sample_stream){ .trace = &trace },
			&(struct stream_sink){ .other = add_lost, .context = &lost });
	assert_int_equal(lost, 17);
	ring_close(&trace.ring);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(mappings_are_read_again_after_a_loss),
		fixture_test(a_flood_of_mappings_is_dropped_and_made_up_for),
		fixture_test(a_sample_before_an_exec_is_of_the_old_program),
		cmocka_unit_test(lost_chunks_of_a_trace_are_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
