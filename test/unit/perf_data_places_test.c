/* The nodes, tasks and names that a perf.data's samples get, which owe nothing to this host. */
#include "support/perf_trial.h"
#include "support/stage.h"

#include "base/util.h"
#include <string.h>
#include <sys/mman.h>

/* Of one load on the last CPU of node 1. */
static int memory_node_of(struct trial *trial, uint64_t source, uint64_t physical)
{
	struct happening load = local_load(7, 1);
	const struct hist_entry *entry;

	load.cpu = 2 * trial->writer.cpus_per_node - 1;
	load.source = source;
	load.physical = physical;
	write_sample(trial_begin(trial), load);
	entry = trial_finish(trial)->profile->entries.items;
	assert_int_equal(entry->key.cpu_node, trial->writer.nodes ? 1 : NO_NODE);
	return entry->key.memory_node;
}

static void the_physical_address_gives_the_node(void **state)
{
	struct trial *trial = *state;

	trial->writer.nodes = 8;
	trial->writer.cpus_per_node = 100;
	assert_int_equal(memory_node_of(trial, FROM_REMOTE_DRAM, 6 * WRITTEN_NODE_BYTES), 6);
	assert_int_equal(memory_node_of(trial, FROM_L3, 6 * WRITTEN_NODE_BYTES - 1), 5);
	assert_int_equal(memory_node_of(trial, FROM_L3, 8 * WRITTEN_NODE_BYTES), NO_NODE);
	assert_string_equal(trial->frames.items[0]->nodes.items[7].node.cpus, "700-799");
}

static void the_source_gives_the_node_only_where_it_leaves_no_doubt(void **state)
{
	struct trial *trial = *state;

	assert_int_equal(memory_node_of(trial, FROM_LOCAL_DRAM, 0), 1);
	assert_int_equal(memory_node_of(trial, FROM_REMOTE_DRAM, 0), 0);
	assert_int_equal(memory_node_of(trial, FROM_L3, 0), NO_NODE);
	trial->writer.nodes = 4;
	assert_int_equal(memory_node_of(trial, FROM_LOCAL_DRAM, 0), 1);
	assert_int_equal(memory_node_of(trial, FROM_REMOTE_DRAM, 0), NO_NODE);
	trial->writer.sockets = 2;
	assert_int_equal(memory_node_of(trial, FROM_LOCAL_DRAM, 0), NO_NODE);
}

static void a_vague_local_load_stays_local_with_a_note(void **state)
{
	struct trial *trial = *state;
	const struct frame *frame;

	trial->writer.sockets = 1;
	assert_int_equal(memory_node_of(trial, FROM_LOCAL_DRAM, 4096), 0);
	frame = trial->frames.items[0];
	assert_int_equal(frame->profile->entries.items->key.locality, LOCALITY_REMOTE);
	assert_int_equal(frame->notes.count, 0);

	assert_int_equal(memory_node_of(trial, FROM_LOCAL_DRAM, 0), NO_NODE);
	frame = trial->frames.items[0];
	assert_int_equal(frame->profile->entries.items->key.locality, LOCALITY_LOCAL);
	assert_int_equal(frame->notes.items[0].code, NOTE_VAGUE_LOCAL_LOADS);
}

static void a_file_without_a_topology_has_no_nodes(void **state)
{
	struct trial *trial = *state;

	trial->writer.nodes = 0;
	assert_int_equal(memory_node_of(trial, FROM_LOCAL_DRAM, 4096), NO_NODE);
	assert_int_equal(trial->frames.items[0]->nodes.count, 0);
	assert_false(trial->frames.items[0]->knows_sampled_nodes);
}

static void ibs_is_known_by_the_name_of_its_pmu(void **state)
{
	struct trial *trial = *state;

	trial->events[0].type = WRITTEN_IBS_TYPE;
	trial->events[0].config = 1 << 16;
	assert_int_equal(memory_node_of(trial, FROM_REMOTE_DRAM, 0), 0);
	assert_string_equal(trial->frames.items[0]->profile->sampler, "IBS");
	assert_true(trial->frames.items[0]->profile->only_l3_misses);
}

/* Kernels gave it the data source of a load. */
static void an_efficiency_cores_store_is_known_by_its_event(void **state)
{
	struct trial *trial = *state;
	struct happening store = local_load(7, 1);

	trial->events[0].config = 0x06d0;
	store.source = FROM_L1;
	write_sample(trial_begin(trial), store);
	assert_int_equal(trial_finish(trial)->profile->entries.items->key.event, SAMPLED_STORE);
}

/* Of perf 3.x, with the old kind of mapping record and code above 2 GiB. */
static void a_32_bit_host(void **state)
{
	const uint64_t words[] = { 7ULL << 32 | 7, 0xb7700000, 4096, 0 };
	struct trial *trial = *state;
	struct happening load = local_load(7, 1);
	struct blob body = { 0 };

	trial->writer.attr_size = PERF_ATTR_SIZE_VER2;
	blob_add(&body, words, sizeof(words));
	blob_add_text(&body, "/lib/libc.so");
	write_record(trial_begin(trial), PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, &body, &load);
	load.address = 0xb7700040;
	write_sample(&trial->writer, load);
	assert_int_equal(samples_in(trial_finish(trial), "/lib/libc.so"), 1);
}

/* A remote load from 0x10000, without a context packet. */
static void add_spe_record(struct blob *trace, uint64_t ticks)
{
	blob_add(trace, "\x49\x00\x52\x0e\x07\xb2", 6);
	blob_add64(trace, 0x10000);
	blob_add(trace, "\x71", 1);
	blob_add64(trace, ticks);
}

static void write_trace(struct perf_writer *writer, const struct blob *trace, size_t from,
			size_t to)
{
	const uint64_t words[] = { to - from, from, 0, 0, 2 };
	struct blob body = { 0 }, part = { 0 };

	blob_add(&body, words, sizeof(words));
	write_record(writer, RECORD_AUXTRACE, 0, &body, NULL);
	blob_add(&part, trace->bytes + from, to - from);
	write_bytes(writer, &part, true);
}

static void write_arrival(struct perf_writer *writer, int pid, uint64_t time_ns, const char *name)
{
	struct happening at = local_load(pid, time_ns);

	at.cpu = 2;
	write_name(writer, at, name, false);
	write_record(writer, PERF_RECORD_SWITCH_CPU_WIDE, 0, &(struct blob){ .size = 8 }, &at);
	write_round(writer);
}

/* A tick is 2 ns from 1000 ns on. The trace comes rounds late, and is split inside a record. */
static void an_spe_record_goes_to_the_thread_that_ran_then(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	struct blob info = { 0 }, clock = { 0 }, trace = { 0 };
	const struct frame *frame;

	blob_add64(&info, AUXTRACE_ARM_SPE);
	write_record(writer, RECORD_AUXTRACE_INFO, 0, &info, NULL);
	blob_add(&clock, (uint64_t[]){ 1, 4, 1000 }, 3 * sizeof(uint64_t));
	write_record(writer, RECORD_TIME_CONV, 0, &clock, NULL);
	write_arrival(writer, 7, 1000, "seven");
	write_arrival(writer, 8, 1050, "eight");
	write_arrival(writer, 9, 2000, "nine");
	for (uint64_t ticks = 10; ticks <= 50; ticks += 10)
		add_spe_record(&trace, ticks);
	write_trace(writer, &trace, 0, 32);
	write_trace(writer, &trace, 32, trace.size);
	frame = trial_finish(trial);
	assert_true(samples_of(frame, "seven") == 2 && samples_of(frame, "eight") == 3);
	assert_string_equal(frame->profile->sampler, "SPE");
	assert_int_equal(frame->profile->entries.items->key.locality, LOCALITY_REMOTE);
	assert_int_equal(frame->nodes.items[1].total.samples, 5);
}

static const char *function_at(struct trial *trial, uint64_t ip)
{
	struct happening load = local_load(7, 2);
	const struct profile *profile;

	load.ip = ip;
	write_sample(&trial->writer, load);
	profile = trial_finish(trial)->profile;
	return profile->locations.items[profile->entries.items->key.location].name ?: "-";
}

/* With @path mapped at @place, and that id for it in the header. */
static const char *function_in(struct trial *trial, struct place place, const char *path,
			       uint64_t build_id)
{
	const struct maps_entry *mapping = &place.mapping.entry;
	struct happening at = local_load(7, 1);

	trial->writer.built_path = build_id ? path : NULL;
	trial->writer.build_id = build_id;
	at.address = mapping->start;
	write_mapping(trial_begin(trial), at, mapping->end - mapping->start, mapping->offset, path);
	return function_at(trial, place.address);
}

/* As `--buildid-mmap` writes it: the id's size and bytes stand in place of the inode. */
static const char *function_by_record(struct trial *trial, struct place place, uint64_t build_id)
{
	const struct maps_entry *mapping = &place.mapping.entry;
	const uint64_t words[] = { 7ULL << 32 | 7,
				   mapping->start,
				   mapping->end - mapping->start,
				   mapping->offset,
				   build_id << 32 | 8,
				   build_id >> 32,
				   0,
				   PROT_EXEC };
	struct happening at = local_load(7, 1);
	struct blob body = { 0 };

	blob_add(&body, words, sizeof(words));
	blob_add_text(&body, place.mapping.name.text);
	write_record(trial_begin(trial), PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | MISC_BUILD_ID,
		     &body, &at);
	return function_at(trial, place.address);
}

static void names_come_only_from_a_file_with_the_build_id(void **state)
{
	const uint64_t first_id = 0x1111111111111111;
	struct path first = sample_path("first.so"), other = sample_path("other.so");
	struct stage *stage = *state;
	struct place place = stage_load(stage, first.text);
	void *trial;

	trial_set_up(&trial);
	setenv("HOME", stage->fixture->directory, true);
	assert_string_equal(function_by_record(trial, place, first_id), "first_hidden");
	assert_string_equal(function_by_record(trial, place, first_id + 1), "-");
	assert_string_equal(function_in(trial, place, first.text, first_id), "first_hidden");
	assert_string_equal(function_in(trial, place, first.text, first_id + 1), "-");
	assert_string_equal(function_in(trial, place, first.text, 0), "-");
	assert_string_equal(function_in(trial, place, other.text, first_id), "-");
	stage_copy(stage, "first.so", ".debug/.build-id/11/11111111111111/elf");
	assert_string_equal(function_in(trial, place, other.text, first_id), "first_hidden");
	trial_tear_down(&trial);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		trial_test(the_physical_address_gives_the_node),
		trial_test(the_source_gives_the_node_only_where_it_leaves_no_doubt),
		trial_test(a_vague_local_load_stays_local_with_a_note),
		trial_test(a_file_without_a_topology_has_no_nodes),
		trial_test(ibs_is_known_by_the_name_of_its_pmu),
		trial_test(an_efficiency_cores_store_is_known_by_its_event),
		trial_test(a_32_bit_host),
		trial_test(an_spe_record_goes_to_the_thread_that_ran_then),
		stage_test(names_come_only_from_a_file_with_the_build_id),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
