/* The same records give the same tables, whether they come from live rings or from a perf.data. */
#include "support/perf_trial.h"

#include "base/util.h"
#include "engine/ring_merge.h"
#include "live/sampling/feed.h"
#include "live/sampling/profiler.h"
#include "support/scene.h"
#include <sys/mman.h>
#include <unistd.h>

#define CPUS 4
#define RING_BYTES (256 * KIB)
#define CODE 0x400000
#define HEAP 0x10000000
#define DATA 0x20000000
#define FROM_REMOTE_HITM 0x808042ULL

/* The two CPUs of each node have an event of their own, and the periods differ. */
static const uint64_t periods[] = { 9000, 1000 };

struct script {
	struct perf_writer *writer;
	uint64_t time_ns;
};

static struct happening next(struct script *script, int pid, int tid, int cpu, uint64_t address)
{
	script->time_ns += MS;
	return (struct happening){ cpu / 2, pid, tid, cpu, script->time_ns, .address = address };
}

struct loads {
	int count, pid, tid, cpu;
	uint64_t ip, address;
	int page_node;
	uint64_t source, cycles;
};

static void write_loads(struct script *script, struct loads loads)
{
	for (int i = 0; i < loads.count; i++) {
		struct happening at = next(script, loads.pid, loads.tid, loads.cpu, loads.address);

		at.ip = loads.ip;
		at.physical = (uint64_t)loads.page_node * WRITTEN_NODE_BYTES + MIB;
		at.source = loads.source;
		at.weight = loads.cycles;
		write_sample(script->writer, at);
	}
}

/* Each step is on another CPU than the one before, so a wrong order would show. */
static void write_story(struct script *script)
{
	struct perf_writer *writer = script->writer;

	write_fork(writer, next(script, 10, 10, 3, 0), 1);
	write_name(writer, next(script, 10, 10, 2, 0), "server", true);
	write_mapping(writer, next(script, 10, 10, 1, CODE), MIB, 0, "/bin/server");
	write_mapping(writer, next(script, 10, 10, 3, HEAP), 8 * MIB, 0, "[heap]");
	write_fork(writer, next(script, 10, 11, 2, 0), 10);
	write_loads(script, (struct loads){ 100, 10, 10, 0, CODE, HEAP, 0, FROM_LOCAL_DRAM, 100 });
	write_loads(script,
		    (struct loads){ 90, 10, 11, 2, CODE + 8, HEAP + 8, 0, FROM_REMOTE_DRAM, 300 });
	write_loads(script, (struct loads){ 10, 10, 11, 3, CODE + 16, HEAP + 16, 0,
					    FROM_REMOTE_HITM, 500 });

	/* A child inherits the heap, and maps over a part of it. Its parent does not see that. */
	write_fork(writer, next(script, 20, 20, 1, 0), 10);
	write_mapping(writer, next(script, 20, 20, 3, HEAP + MIB), MIB, 0, "/data/cache");
	write_loads(script,
		    (struct loads){ 33, 20, 20, 0, CODE, HEAP + MIB, 1, FROM_REMOTE_DRAM, 280 });
	write_loads(script, (struct loads){ 21, 20, 20, 2, CODE + 8, HEAP, 1, FROM_L3, 40 });
	write_loads(script,
		    (struct loads){ 7, 10, 10, 1, CODE + 24, HEAP + MIB, 0, STORE_TO_L1, 0 });

	/* An exec leaves none of the old mappings. */
	write_name(writer, next(script, 20, 20, 3, 0), "worker", true);
	write_mapping(writer, next(script, 20, 20, 2, DATA), MIB, 0, "//anon");
	write_loads(script, (struct loads){ 17, 20, 20, 1, DATA, DATA, 0, FROM_LOCAL_DRAM, 110 });
	write_loads(script, (struct loads){ 5, 20, 20, 0, DATA + 8, HEAP, 0, FROM_L2, 14 });
	write_lost(writer, next(script, 20, 20, 2, 0), 42);

	/* The mappings outlive the main thread. */
	write_exit(writer, next(script, 10, 10, 3, 0));
	write_loads(script,
		    (struct loads){ 3, 10, 11, 1, CODE + 32, HEAP + 4 * MIB, 1, FROM_L1, 4 });
	write_exit(writer, next(script, 10, 11, 0, 0));
}

/* Gives each CPU's ring the file's records of that CPU, up to @end. */
static void fill_rings(const struct trial *trial, long end, struct sample_stream streams[CPUS])
{
	uint64_t raw[128];

	for (int cpu = 0; cpu < CPUS; cpu++) {
		int fd = memfd_create("ring", 0);

		streams[cpu] =
			(struct sample_stream){ .plan.sampler = &pebs_sampler,
						.target = { -1, cpu },
						.sample_type = trial->events[0].sample_type };
		streams[cpu].events[0].id = 1 + (uint64_t)cpu / 2;
		streams[cpu].events[0].period = periods[cpu / 2];
		assert_int_equal(ftruncate(fd, getpagesize() + RING_BYTES), 0);
		assert_int_equal(ring_open(&streams[cpu].ring, fd, RING_BYTES), 0);
		close(fd);
	}
	for (long at = trial->writer.data_offset; at < end;
	     at += record_header((uint8_t *)raw).size) {
		size_t size;
		struct record record;
		struct ring *ring;

		assert_true(pread(fileno(trial->writer.out), raw, sizeof(raw), at) > 0);
		assert_true(record_decode(&record, (void *)raw, trial->events[0].sample_type));
		size = record_header((uint8_t *)raw).size;
		ring = &streams[record.cpu].ring;
		memcpy((char *)ring->data + ring->control->data_head, raw, size);
		ring->control->data_head += size;
	}
}

static void apply_to_tasks(const struct record *record, void *tasks)
{
	tasks_apply(tasks, record);
}

/* As the collector does: first the counting rings, which bring the tasks, and then the samples. */
static struct frame *read_live(const struct fixture *fixture, const struct trial *trial, long end,
			       const struct frame *recorded)
{
	struct topology topology = { .node_of_cpu = { (int[]){ 0, 0, 1, 1 }, CPUS } };
	struct sample_stream counting[CPUS], sampling[CPUS];
	struct tasks tasks = { &fixture->root };
	struct sample_feed feed = { { &tasks, &topology },
				    &(struct live_options){ .min_latency = 0 } };
	struct stream_sink sink = sample_feed_sink(&feed);
	struct frame *frame = ecalloc(1, sizeof(*frame));
	struct ring_merge merge = { 0 };
	struct profiler profiler;
	struct error err;

	fill_rings(trial, end, counting);
	fill_rings(trial, end, sampling);
	for (int cpu = 0; cpu < CPUS; cpu++)
		ring_merge_add(&merge, &counting[cpu].ring, counting[cpu].sample_type, cpu / 2,
			       &tasks);
	ring_merge_drain(&merge, UINT64_MAX, apply_to_tasks);
	for (int cpu = 0; cpu < CPUS; cpu++) {
		sample_stream_drain(&sampling[cpu], &sink);
		ring_close(&sampling[cpu].ring);
		ring_close(&counting[cpu].ring);
	}

	assert_int_equal(profiler_open(&profiler, fixture->directory, &err), 0);
	profiler.aggregator.request.needs = SAMPLE_NEEDS;
	profiler.page_lookup.physical.block_bytes = WRITTEN_NODE_BYTES;
	for (int node = 0; node < 2; node++)
		array_append(&profiler.page_lookup.physical, (struct physical_block){ node, node });
	profiler_add(&profiler, &feed.batch);
	frame->profile = profiler_take(&profiler, (struct task_key){ 0 });
	snprintf(frame->profile->sampler, sizeof(frame->profile->sampler), "PEBS");
	aggregate_describe(frame, SAMPLE_NEEDS);
	sample_feed_end_interval(&feed, frame);
	tasks_export(&tasks, frame, false);

	/* What the machine and the clock say is no part of the records. */
	frame->interval_ns = recorded->interval_ns;
	frame->end_ns = recorded->end_ns;
	frame->profile->nominal_khz = recorded->profile->nominal_khz;
	array_for_each(node, &recorded->nodes)
		node_copy(&array_push(&frame->nodes)->node, &node->node);
	profiler_close(&profiler);
	batch_free(&feed.batch);
	ring_merge_free(&merge);
	tasks_free(&tasks);
	return frame;
}

static void expect_in_both(struct model *const models[2], const char *view, const char *part)
{
	char *live = scene_report(models[0], view, "csv", NULL);
	char *recorded = scene_report(models[1], view, "csv", NULL);

	assert_string_equal(live, recorded);
	expect_within(live, part);
	free(live);
	free(recorded);
}

static void rings_and_a_file_give_the_same_tables(void **state)
{
	struct trial *trial = *state;
	struct script script = { .time_ns = NS_PER_S };
	const struct frame *recorded;
	struct model *models[2];
	struct frame *live;
	void *fixture;
	long end;

	assert_int_equal(fixture_set_up(&fixture), 0);
	for (size_t i = 0; i < COUNT_OF(periods); i++) {
		trial->events[i] = memory_event();
		trial->events[i].sample_period = periods[i];
		trial->events[i].sample_type |= PERF_SAMPLE_CALLCHAIN;
	}
	trial->writer.event_count = COUNT_OF(periods);
	script.writer = trial_begin(trial);
	write_story(&script);
	end = ftell(trial->writer.out);
	recorded = trial_finish(trial);
	live = read_live(fixture, trial, end, recorded);
	models[0] = model_build(live);
	models[1] = model_build(recorded);

	assert_true(live->lost == 42 && recorded->lost == 42);
	/* Of the loads from memory, 100 stand for 9,000 each, and 100 remote ones for 1,000. */
	expect_in_both(models, "matrix", ",10,server,1,0,100,10.000000,");
	expect_in_both(models, "areas", ",10,server,0x10000000,8388608,[heap],210,");
	expect_in_both(models, "areas", ",20,worker,0x10100000,1048576,/data/cache,33,");
	expect_in_both(models, "areas", ",20,worker,0x10000000,1048576,[heap],21,");
	expect_in_both(models, "areas", ",20,worker,,,[unknown],5,");
	expect_in_both(models, "node_matrix", ",0,1,33,");
	expect_in_both(models, "levels", ",10,server,store,");
	expect_in_both(models, "latency", ",20,worker,remote,33,");
	expect_in_both(models, "histogram", ",10,server,");
	expect_in_both(models, "functions", ",10,server,server+0x20,");
	expect_in_both(models, "chains", ",20,worker,");
	expect_in_both(models, "lines", ",10,server,0x10000000,10,");
	expect_in_both(models, "offsets", ",10,server,0x10000000,");
	model_free(models[0]);
	model_free(models[1]);
	frame_free(live);
	fixture_tear_down(&fixture);
}

/* Each run is several batches long, and no multiple of one. */
static void samples_that_wait_to_be_summed_keep_their_mapping(void **state)
{
	static const char *const files[] = { "/first", "/second", "/third" };
	struct trial *trial = *state;
	struct script script = { trial_begin(trial), NS_PER_S };
	const struct frame *frame;

	trial->options.needs = NEED_ACCESSES | NEED_AREAS;
	write_name(script.writer, next(&script, 10, 10, 0, 0), "server", true);
	for (int i = 0; i < 3; i++) {
		write_mapping(script.writer, next(&script, 10, 10, 0, DATA), MIB, 0, files[i]);
		write_loads(&script,
			    (struct loads){ 10000 + i, 10, 10, 0, CODE, DATA, 0, FROM_L3, 40 });
	}
	frame = trial_finish(trial);
	for (int i = 0; i < 3; i++)
		assert_int_equal(samples_in(frame, files[i]), 10000 + i);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		trial_test(rings_and_a_file_give_the_same_tables),
		trial_test(samples_that_wait_to_be_summed_keep_their_mapping),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
