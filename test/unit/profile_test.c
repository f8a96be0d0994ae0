/* From samples with known properties to the rows of the views. */
#include "support/fixture.h"

#include "base/util.h"
#include "engine/aggregate.h"
#include "frame/total.h"
#include "support/scene.h"
#include <string.h>

#define HEAP 0x10000000
#define CODE 0x400000

static const struct scene_task tasks[] = {
	{ 10, 0, "a;b", 0, 100 },
	{ 10, 11, "second", 1, 100 },
	{ 20, 0, "other", 1, 100 },
	{ 0 },
};

struct bench {
	struct frame *frame;
	struct aggregator aggregator;
	struct backlog backlog;
	struct maps_memory memory;
	struct address_space spaces[2];
};

static void map(struct address_space *space, struct maps_entry entry)
{
	entry.is_accessible = true;
	address_space_map(space, &entry);
}

static int set_up(void **state)
{
	struct bench *bench = *state = calloc(1, sizeof(*bench));

	bench->frame = scene_frame((struct scene){ tasks, 4 });
	bench->frame->profile = profile_new(PROFILE_LIMIT);
	snprintf(bench->frame->profile->sampler, sizeof(bench->frame->profile->sampler), "IBS");
	bench->aggregator = (struct aggregator){
		bench->frame->profile, 1, { ~0U }, 4096, .backlog = &bench->backlog
	};
	for (int i = 0; i < 2; i++) {
		bench->spaces[i].memory = &bench->memory;
		map(&bench->spaces[i], (struct maps_entry){ CODE, CODE + MIB, .name = "/bin/x",
							    .is_executable = true });
		map(&bench->spaces[i], (struct maps_entry){ HEAP, HEAP + MIB, .name = "[heap]" });
	}
	return 0;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;

	frame_free(bench->frame);
	address_space_free(&bench->spaces[0]);
	address_space_free(&bench->spaces[1]);
	free(bench);
	return 0;
}

static struct sample load(pid_t tid, uint64_t address, int memory_node, uint32_t latency)
{
	return (struct sample){
		.process.id = tid / 10 * 10,
		.tid = tid,
		.event = SAMPLED_LOAD,
		.memory_node = memory_node,
		.ip = CODE,
		.access = { address, .latency = latency, .level = LEVEL_LOCAL_DRAM },
	};
}

static void add(struct bench *bench, int times, struct sample sample)
{
	while (times--)
		aggregate(&bench->aggregator, &sample, &bench->spaces[sample.process.id == 20]);
	aggregate_backlog(&bench->aggregator);
}

static void expect(struct bench *bench, const char *view, const char *format, const char *part)
{
	struct total total = { 0 };

	/* Through a total, which copies the frame and so tests the merge as well. */
	total_add(&total, bench->frame);
	scene_expect(total_take(&total), view, format, part);
}

static void the_matrix_tells_die_from_socket_from_cpuless(void **state)
{
	struct bench *bench = *state;
	struct frame_node *nodes = bench->frame->nodes.items;

	nodes[1].node.socket = 0;
	nodes[3].node.cpus[0] = '\0';
	for (int node = 0; node < 4; node++)
		add(bench, 40 - 10 * node, load(10, HEAP, node, 100));
	expect(bench, "node_matrix", "csv", ",0,0,40,40.000000,100.000000,,local,10,0\n");
	expect(bench, "node_matrix", "csv", ",0,1,30,30.000000,100.000000,,die,21,0\n");
	expect(bench, "node_matrix", "csv", ",0,2,20,20.000000,100.000000,,socket,21,0\n");
	expect(bench, "node_matrix", "csv", ",0,3,10,10.000000,100.000000,,cpuless,21,0\n");
}

static void a_remote_cache_does_not_move_the_page(void **state)
{
	struct bench *bench = *state;
	struct sample sample = load(10, HEAP, 0, 100);

	sample.access.level = LEVEL_REMOTE_CACHE;
	sample.access.is_remote = true;
	add(bench, 30, sample);
	expect(bench, "node_matrix", "csv", ",0,0,30,100.000000,100.000000,,local,10,30\n");
	expect(bench, "areas", "json", "\"remote_pct\":100.0,");
}

/* 900,000 local loads and 100,000 remote ones, which have most of the samples. */
static void samples_weigh_as_much_as_their_period(void **state)
{
	struct bench *bench = *state;
	struct sample local = load(10, HEAP, 0, 100), remote = load(10, HEAP, 1, 400);

	local.period = 9000;
	remote.period = 250;
	remote.ip++;
	add(bench, 100, local);
	add(bench, 400, remote);
	expect(bench, "areas", "csv", ",[heap],500,100.000000,10.000000,130.000000,");
	expect(bench, "node_matrix", "csv", ",0,1,400,10.000000,");
	expect(bench, "chains", "folded", "x+0x1 50\n");
	local.access.latency = 50;
	local.period = 100;
	add(bench, 900, local);
	expect(bench, "latency", "csv", ",100,100,100\n");
}

static void a_latency_of_few_samples_is_an_estimate_in_both_units(void **state)
{
	struct bench *bench = *state;

	bench->frame->profile->nominal_khz = 2000000;
	add(bench, 3, load(10, HEAP, 0, 140));
	expect(bench, "latency", "text", " ~140.0 ");
	expect(bench, "latency", "text", " ~70 ");
}

static void a_failed_lookup_is_never_local(void **state)
{
	struct bench *bench = *state;

	bench->aggregator.doubts_local = true;
	add(bench, 50, load(10, HEAP, NO_NODE, 100));
	expect(bench, "areas", "json", "\"samples\":50,\"access_pct\":100.0,\"remote_pct\":null,");
	expect(bench, "matrix", "json", "\"cpu_node\":0,\"mem_node\":null,\"samples\":50,");
}

static void percentiles_are_by_rank_and_cost_is_by_cycles(void **state)
{
	struct bench *bench = *state;

	for (uint32_t cycles = 1; cycles <= 100; cycles++)
		add(bench, 1, load(10, HEAP, 0, cycles));
	/* Three times the 5,050 cycles above. */
	add(bench, 50, load(10, HEAP, 1, 303));
	expect(bench, "latency", "csv", ",local,100,25.000000,50.500000,,50,90,99\n");
	expect(bench, "latency", "csv", ",remote,50,75.000000,303.000000,,300,300,300\n");
	expect(bench, "histogram", "csv", ",64,95,32,0,0\n");
}

static void a_range_that_is_mapped_again_is_another_area(void **state)
{
	struct bench *bench = *state;

	add(bench, 6, load(10, HEAP + 8192, 0, 1));
	map(&bench->spaces[0],
	    (struct maps_entry){ HEAP + 8192, HEAP + 12288, .inode = 5, .name = "/data" });
	add(bench, 3, load(10, HEAP + 8192, 0, 1));
	add(bench, 1, load(10, HEAP + 2 * MIB, 0, 1));
	expect(bench, "areas", "csv", ",0x10000000,1048576,[heap],6,60.000000,");
	expect(bench, "areas", "csv", ",0x10002000,4096,/data,3,30.000000,");
	expect(bench, "areas", "csv", ",,,[unknown],1,10.000000,");
}

static void a_guests_addresses_are_not_its_hosts(void **state)
{
	struct bench *bench = *state;
	struct sample sample = load(10, HEAP, NO_NODE, 1);
	uint64_t raw[] = {
		PERF_RECORD_SAMPLE | (uint64_t)PERF_RECORD_MISC_GUEST_USER << 32 | 16ULL << 48, CODE
	};
	struct record record;

	assert_true(record_decode(&record, (const void *)raw, PERF_SAMPLE_IP));
	sample.is_guest = record.sample.is_guest;
	add(bench, 2, sample);
	/* IBS cannot tell, so nothing in a process with a virtual CPU is believed. */
	bench->aggregator.mistakes_guests = true;
	map(&bench->spaces[1], (struct maps_entry){ 4096, 8192, .name = "anon_inode:kvm-vcpu:0" });
	add(bench, 3, load(20, HEAP, NO_NODE, 1));
	expect(bench, "areas", "csv", ",,,[guest],2,100.000000,");
	expect(bench, "areas", "csv", ",20,other,,,[guest],3,100.000000,");
	expect(bench, "functions", "csv", ",20,other,[guest],[guest],");
}

static void folded_chains_start_at_the_root_and_keep_names_apart(void **state)
{
	const uint64_t chain[] = { PERF_CONTEXT_USER, CODE, CODE + 0x101, CODE + 0x201 };
	struct bench *bench = *state;
	struct sample sample = load(10, HEAP, 1, 1);

	sample.chain = chain;
	sample.chain_length = COUNT_OF(chain);
	add(bench, 7, sample);
	array_for_each(location, &bench->frame->profile->locations)
		if (location->key.address == CODE + 0x100)
			location->name = strdup("one;two\n");
	expect(bench, "chains", "folded", "a:b;x+0x200;one:two?;x+0x0 7\n");
}

static void a_chain_ends_before_a_caller_that_is_no_code(void **state)
{
	const uint64_t chain[] = { PERF_CONTEXT_USER, CODE, CODE + 0x101, HEAP + 8, CODE + 0x201 };
	const uint64_t into_kernel[] = { PERF_CONTEXT_USER, CODE, CODE + 0x101, -5000ULL };
	struct bench *bench = *state;
	struct sample sample = load(10, HEAP, 1, 1);

	sample.chain = chain;
	sample.chain_length = COUNT_OF(chain);
	add(bench, 4, sample);
	sample.chain = into_kernel;
	sample.chain_length = COUNT_OF(into_kernel);
	add(bench, 3, sample);
	expect(bench, "chains", "folded", "a:b;x+0x100;x+0x0 7\n");
}

static void contend(struct bench *bench, pid_t tid, uint64_t address)
{
	struct sample sample = load(tid, address, 0, 300);

	sample.access.level = LEVEL_L3;
	sample.access.is_hitm = true;
	add(bench, 5, sample);
	sample.event = SAMPLED_STORE;
	sample.access = (struct memory_access){ address, .is_store = true };
	add(bench, 2, sample);
}

static void sharing_is_false_true_or_unknown(void **state)
{
	struct bench *bench = *state;

	contend(bench, 10, HEAP);
	contend(bench, 11, HEAP + 8);
	contend(bench, 10, HEAP + 64);
	contend(bench, 11, HEAP + 64);
	contend(bench, 10, HEAP + 128);
	/* The same address in another process is another line. */
	contend(bench, 20, HEAP + 128);
	expect(bench, "lines", "csv", ",0x10000000,10,10,4,false,,0 8,10 11,");
	expect(bench, "lines", "csv", ",0x10000040,10,10,4,true,,0,10 11,");
	expect(bench, "lines", "csv", ",0x10000080,5,5,2,unknown,,0,20,");
}

/* The writer may well be storing to the words that are read. */
static void sharing_is_not_false_until_a_write_is_seen(void **state)
{
	struct bench *bench = *state;

	for (pid_t tid = 10; tid <= 11; tid++) {
		struct sample sample = load(tid, HEAP + 8 * (uint64_t)(tid - 10), 0, 300);

		sample.access.is_hitm = true;
		add(bench, 5, sample);
	}
	expect(bench, "lines", "csv", ",0x10000000,10,10,0,unknown,");
}

/* Thread 10 runs on node 0, which has the page, and thread 11 on node 1. */
static void load_from_other_chip(struct bench *bench, pid_t tid, int times)
{
	struct sample sample = load(tid, HEAP, 0, 300);

	sample.cpu_node = tid - 10;
	sample.access.level = LEVEL_REMOTE_DRAM;
	sample.access.is_remote = sample.access.may_be_peer = true;
	add(bench, times, sample);
}

static uint64_t hitm_samples(const struct bench *bench)
{
	uint64_t samples = 0;

	array_for_each(entry, &bench->frame->profile->entries)
		samples += entry->key.is_hitm ? entry->sum.samples : 0;
	return samples;
}

static void a_line_bounces_only_if_it_comes_home_again_and_again(void **state)
{

	struct bench *bench = *state;

	load_from_other_chip(bench, 10, 1);
	load_from_other_chip(bench, 11, 100);
	assert_int_equal(hitm_samples(bench), 0);

	load_from_other_chip(bench, 10, 100);
	load_from_other_chip(bench, 11, 100);
	assert_int_equal(hitm_samples(bench), 200);
}

static void processes_share_a_line_at_different_addresses(void **state)
{
	struct bench *bench = *state;
	struct maps_entry shared = { GIB, GIB + MIB, .inode = 9, .name = "/shm",
				     .is_shared = true };

	map(&bench->spaces[0], shared);
	shared.start = 2 * GIB;
	shared.end = shared.start + 4096;
	shared.offset = 4096;
	map(&bench->spaces[1], shared);
	contend(bench, 10, GIB + 4096);
	contend(bench, 20, 2 * GIB + 16);
	expect(bench, "lines", "csv", ",10,10,4,false,,0 16,10 20,");
}

static void past_the_bound_samples_lose_their_code_but_still_count(void **state)
{
	struct bench *bench = *state;
	struct profile *profile = bench->frame->profile;

	profile->limit = 100;
	bench->aggregator.request.needs = NEED_ACCESSES;
	for (uint64_t i = 0; i < 1000; i++) {
		struct sample sample = load(10, HEAP, i % 4 == 0, 1);

		sample.ip += i;
		add(bench, 1, sample);
	}
	assert_true(profile->locations.count == 100 && profile->entries.count <= 125);
	assert_true(profile->simplified == 900 && !profile->dropped);
	expect(bench, "areas", "csv", ",[heap],1000,100.000000,25.000000,");
	for (pid_t tid = 1000; tid < 2000; tid++) {
		struct sample sample = load(10, HEAP, 0, 0);

		sample.tid = tid;
		add(bench, 1, sample);
	}
	assert_int_equal(profile->entries.count, 125);
	assert_int_equal(profile->dropped, 1000 - (125 - 102));
}

#define bench_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		bench_test(the_matrix_tells_die_from_socket_from_cpuless),
		bench_test(a_remote_cache_does_not_move_the_page),
		bench_test(samples_weigh_as_much_as_their_period),
		bench_test(sharing_is_not_false_until_a_write_is_seen),
		bench_test(a_latency_of_few_samples_is_an_estimate_in_both_units),
		bench_test(a_failed_lookup_is_never_local),
		bench_test(percentiles_are_by_rank_and_cost_is_by_cycles),
		bench_test(a_range_that_is_mapped_again_is_another_area),
		bench_test(a_guests_addresses_are_not_its_hosts),
		bench_test(a_chain_ends_before_a_caller_that_is_no_code),
		bench_test(folded_chains_start_at_the_root_and_keep_names_apart),
		bench_test(sharing_is_false_true_or_unknown),
		bench_test(a_line_bounces_only_if_it_comes_home_again_and_again),
		bench_test(processes_share_a_line_at_different_addresses),
		bench_test(past_the_bound_samples_lose_their_code_but_still_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
