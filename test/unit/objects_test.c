/* From made-up allocations, page faults and samples to the rows of objects. */
#include "support/fixture.h"

#include "engine/objects.h"
#include "frame/total.h"
#include "live/lookup/known_names.h"
#include "live/sampling/allocations.h"
#include "live/sampling/fault_budget.h"
#include "support/scene.h"

#define CODE 0x400000
#define HEAP 0x10000000
#define PAGE 4096

static const struct scene_task tasks[] = { { 10, 0, "parent", 0, 100 },
					   { 20, 0, "child", 0, 100 },
					   { 0 } };

struct bench {
	struct frame *frame;
	struct aggregator aggregator;
	struct backlog backlog;
	struct maps_memory memory;
	struct address_space space;
	struct object_table table;
};

static int set_up(void **state)
{
	struct bench *bench = *state = calloc(1, sizeof(*bench));

	bench->frame = scene_frame((struct scene){ tasks, 2 });
	bench->frame->profile = profile_new(PROFILE_LIMIT);
	bench->frame->profile->has_objects = true;
	snprintf(bench->frame->profile->sampler, sizeof(bench->frame->profile->sampler), "IBS");
	bench->aggregator = (struct aggregator){
		bench->frame->profile, 1, { NEED_OBJECTS }, PAGE, .backlog = &bench->backlog
	};
	bench->space.memory = &bench->memory;
	address_space_map(&bench->space, &(struct maps_entry){ CODE, CODE + MIB, .name = "/x",
							       .is_executable = true });
	address_space_map(&bench->space, &(struct maps_entry){ HEAP, HEAP + GIB, .name = "" });
	return 0;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;

	object_table_free(&bench->table);
	assert_int_equal(bench->table.bytes + bench->table.blocks.mappings, 0);
	frame_free(bench->frame);
	address_space_free(&bench->space);
	free(bench);
	return 0;
}

/* The site is then called x+0xSITE. */
static void tell(struct bench *bench, enum allocation_kind kind, uint64_t address, uint64_t bytes,
		 uint64_t site)
{
	object_table_allocate(
		&bench->table,
		&(struct allocation){ address, bytes, 10, kind, { CODE + site + 1 } });
}

static void touch(struct bench *bench, uint64_t address, uint64_t code, int node, uint64_t period)
{
	object_table_touch(&bench->table, &bench->aggregator,
			   &(struct sample){ { 10 },
					     10,
					     .cpu_node = node,
					     .period = period,
					     .ip = CODE + code,
					     .access.address = address },
			   &bench->space);
}

static void load(struct bench *bench, int times, struct sample sample)
{
	sample.process.id = sample.process.id ?: 10;
	sample.tid = sample.process.id;
	sample.event = SAMPLED_LOAD;
	sample.ip = CODE;
	sample.object_number =
		object_table_find(&bench->table, &bench->aggregator, &sample, &bench->space);
	while (times--)
		aggregate(&bench->aggregator, &sample, &bench->space);
	aggregate_backlog(&bench->aggregator);
}
#define AT(place) ((struct sample){ .access.address = (place) })

/* Through a recording and a total, which tests those as well. */
static void expect(struct bench *bench, const char *part)
{
	struct total total = { 0 };

	total_add(&total, bench->frame);
	scene_expect(scene_recorded(total_take(&total)), "objects", "csv", part);
}

static void a_site_has_the_most_that_it_held_at_once(void **state)
{
	struct bench *bench = *state;

	tell(bench, ALLOCATION_MALLOC, HEAP, 100000, 0xa);
	tell(bench, ALLOCATION_MALLOC, HEAP + MIB, 200000, 0xa);
	load(bench, 1, AT(HEAP + 99999));
	tell(bench, ALLOCATION_FREE, HEAP, 0, 0);
	load(bench, 2, AT(HEAP));
	tell(bench, ALLOCATION_MALLOC, HEAP, 50000, 0xb);
	load(bench, 4, AT(HEAP));
	load(bench, 8, AT(HEAP + MIB));
	expect(bench, ",x+0xa,allocation,300000,9,");
	expect(bench, ",x+0xb,allocation,50000,4,");
	expect(bench, ",[anon],mapping,1073741824,2,");
}

static void a_mapping_can_lose_its_middle(void **state)
{
	struct bench *bench = *state;

	tell(bench, ALLOCATION_MMAP, HEAP, 4 * MIB, 0xa);
	tell(bench, ALLOCATION_UNMAP, HEAP + MIB, MIB, 0);
	load(bench, 1, AT(HEAP + MIB));
	load(bench, 2, AT(HEAP + 2 * MIB));
	expect(bench, ",x+0xa,allocation,3145728,2,");
}

static void a_fork_inherits_and_an_exec_forgets(void **state)
{
	struct bench *bench = *state;

	tell(bench, ALLOCATION_MALLOC, HEAP, MIB / 2, 0xa);
	object_table_apply(&bench->table, &(struct maps_change){ MAPS_FORK, 20, 10 });
	object_table_apply(&bench->table, &(struct maps_change){ MAPS_EXEC, 10 });
	load(bench, 3, (struct sample){ { 20 }, .access.address = HEAP });
	load(bench, 5, AT(HEAP));
	expect(bench, ",child,x+0xa,allocation,524288,3,");
	expect(bench, ",parent,[anon],mapping,1073741824,5,");
}

static void a_loss_spares_the_larger_blocks(void **state)
{
	struct bench *bench = *state;

	tell(bench, ALLOCATION_MALLOC, HEAP, MIB, 0xa);
	tell(bench, ALLOCATION_MALLOC, HEAP + MIB, 2 * MIB, 0xb);
	object_table_forget_blocks(&bench->table, 2 * MIB);
	load(bench, 3, AT(HEAP + MIB));
	expect(bench, ",x+0xb,allocation,2097152,3,");
	load(bench, 5, AT(HEAP));
	expect(bench, ",[anon],mapping,1073741824,5,");
	assert_int_equal(bench->table.left_out, 1);
}

static void a_loop_has_the_pages_between_its_sampled_faults(void **state)
{
	struct bench *bench = *state;

	for (uint64_t at = PAGE; at < 8 * MIB; at += 127ULL * PAGE)
		touch(bench, HEAP + at, 0xa, 1, 127);
	/* Too far for small pages, and not where huge ones begin. */
	touch(bench, HEAP + 100 * MIB + PAGE, 0xa, 1, 127);
	for (uint64_t at = 200 * MIB; at <= 228 * MIB; at += 14 * MIB)
		touch(bench, HEAP + at, 0xb, 0, 7);
	load(bench, 1, AT(HEAP + 3 * MIB));
	load(bench, 2, AT(HEAP + 50 * MIB));
	load(bench, 4, AT(HEAP + 229 * MIB));
	expect(bench, ",x+0xa,first_touch,8454144,1,");
	expect(bench, ",[anon],mapping,1073741824,2,");
	expect(bench, ",x+0xb,first_touch,31457280,4,");
	expect(bench, ",x+0xa,x+0xa,1,0\n");
}

static void memory_near_the_stack_pointer_is_the_threads_stack(void **state)
{
	struct bench *bench = *state;
	struct user_stack stack = { .stack_pointer = HEAP + MIB };

	load(bench, 1, (struct sample){ .stack = &stack, .access.address = HEAP + MIB + PAGE });
	load(bench, 2, (struct sample){ .stack = &stack, .access.address = HEAP + 9 * MIB });
	expect(bench, ",[stack:10],stack,,1,");
}

static void a_named_mapping_keeps_its_name(void **state)
{
	struct bench *bench = *state;

	address_space_map(&bench->space,
			  &(struct maps_entry){ HEAP, HEAP + MIB, .name = "[anon:arena]" });
	tell(bench, ALLOCATION_MMAP, HEAP, MIB, 0xa);
	touch(bench, HEAP + PAGE, 0xb, 0, 1);
	load(bench, 3, AT(HEAP));
	expect(bench, ",[anon:arena],mapping,1048576,3,");
}

static void the_table_is_bounded(void **state)
{
	struct bench *bench = *state;

	for (uint64_t i = 0; i < 200000; i++)
		touch(bench, 2 * GIB + i * 64 * MIB + PAGE, 0xa, 0, 1);
	assert_in_range(bench->table.bytes, MAX_OBJECT_TABLE_BYTES, MAX_OBJECT_TABLE_BYTES + MIB);
	assert_in_range(bench->table.left_out, 1, 100000);
}

static void a_storm_of_faults_keeps_to_the_rate(void **state)
{
	struct fault_budget budget = { 0 };
	uint64_t period = 1, faults = 0, samples = 0;

	(void)state;
	/* Half a million a second for ten seconds, with a look after every 30 samples. */
	for (uint64_t now_ns = NS_PER_S; now_ns < 11 * NS_PER_S; samples += 30) {
		now_ns += 30 * period * 2000;
		faults += 30 * period;
		period = fault_budget_spend(&budget, 30, period, 1000, now_ns);
	}
	assert_in_range(faults, 5000000, 5100000);
	assert_in_range(samples, 5000, 13000);
	assert_int_equal(fault_budget_spend(&budget, 0, period, 1000, 15 * NS_PER_S), 1);
}

static void a_half_written_event_holds_the_ring_up_for_a_second(void **state)
{
	struct allocation_reader reader = { calloc(1, sizeof(*reader.ring)) };
	struct batch batch = { 0 };

	(void)state;
	reader.ring->head = 2;
	reader.ring->events[1].sequence = 2;
	allocations_drain(&reader, &batch, NS_PER_S, 0);
	assert_int_equal(batch.items.count, 0);
	allocations_drain(&reader, &batch, 2 * NS_PER_S, 0);
	assert_int_equal(batch.items.count, 1);
	assert_int_equal(allocations_take_left_out(&reader), 1);
	batch_free(&batch);
	free(reader.ring);
}

static void a_new_frame_starts_with_the_names_of_the_last(void **state)
{
	struct bench *bench = *state;
	struct profile *first = bench->frame->profile, *second = profile_new(PROFILE_LIMIT);
	struct known_names known = { 0 };

	load(bench, 1, AT(HEAP));
	profile_merge(second, first, NULL);
	first->locations.items[0].name = strdup("work");
	known_names_exchange(&known, first);
	known_names_exchange(&known, second);
	assert_string_equal(second->locations.items[0].name, "work");
	known_names_free(&known);
	profile_free(second);
}

int main(void)
{
#define bench_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		bench_test(a_site_has_the_most_that_it_held_at_once),
		bench_test(a_mapping_can_lose_its_middle),
		bench_test(a_fork_inherits_and_an_exec_forgets),
		bench_test(a_loss_spares_the_larger_blocks),
		bench_test(a_loop_has_the_pages_between_its_sampled_faults),
		bench_test(memory_near_the_stack_pointer_is_the_threads_stack),
		bench_test(a_named_mapping_keeps_its_name),
		bench_test(the_table_is_bounded),
		bench_test(a_new_frame_starts_with_the_names_of_the_last),
		cmocka_unit_test(a_storm_of_faults_keeps_to_the_rate),
		cmocka_unit_test(a_half_written_event_holds_the_ring_up_for_a_second),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
