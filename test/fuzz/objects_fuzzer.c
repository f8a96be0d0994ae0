/* What a command controls: the ring of its allocations, its tracker's table, and its stack. */
#include "fuzzer.h"

#include "base/clock.h"
#include "live/sampling/allocations.h"
#include "live/sampling/small_sites.h"
#include <unistd.h>

#define CODE_BYTES 0x1000
#define SPACE_BYTES (1ULL << 32)

enum {
	CHOICE_ALLOCATIONS,
	CHOICE_TABLE,
	CHOICE_STACK,
	CHOICES
};

static bool find_no_site(void *context, pid_t pid, uint64_t table, uint64_t address,
			 struct small_site *site)
{
	(void)context, (void)pid, (void)table, (void)address, (void)site;
	return false;
}

static struct batch drain(struct fuzz_input *input)
{
	static struct tracker_ring ring;
	struct allocation_reader reader = { &ring };
	struct batch batch = { 0 };

	for (ring.head = 0; input->size && ring.head < RING_EVENTS; ring.head++) {
		struct tracker_event *event = &ring.events[ring.head];
		uint64_t what = fuzz_number(input, 1);
		int shift = what & 0x80 ? 48 : 12;

		event->sequence = ring.head + 1;
		event->time_ns = ring.head;
		event->allocation = (struct allocation){ .pid = (int)(what >> 3 & 3),
							 .kind = what & 7,
							 .frames = { what >> 5 & 3 } };
		event->allocation.address = fuzz_number(input, 2) << shift;
		event->allocation.bytes = fuzz_number(input, 2)
					  << (event->allocation.kind ? shift : 0);
	}
	allocations_drain(&reader, &batch, NS_PER_S, 0);
	batch_seal(&batch);
	return batch;
}

/* Kinds that a tracker never writes stand for a fault, a sample and an exec. */
static void fuzz_allocations(struct fuzz_input input, struct address_space *space)
{
	struct aggregator aggregator = { profile_new(PROFILE_LIMIT), 1, .page_bytes = 4096 };
	struct object_table table = { find_no_site };
	struct batch batch = drain(&input);

	array_for_each(item, &batch.items) {
		const struct allocation *allocation = item->allocation;
		struct sample sample = { { allocation->pid },
					 .period = allocation->bytes % 256,
					 .ip = allocation->frames[0],
					 .access.address = allocation->address };

		object_table_allocate(&table, allocation);
		if (allocation->kind == ALLOCATION_UNMAP + 1)
			object_table_touch(&table, &aggregator, &sample, space);
		else if (allocation->kind == ALLOCATION_UNMAP + 2)
			object_table_apply(&table,
					   &(struct maps_change){ MAPS_EXEC, allocation->pid });
		REQUIRE(object_table_find(&table, &aggregator, &sample, space) <=
			aggregator.profile->objects.count);
	}
	object_table_free(&table);
	REQUIRE(!table.bytes && !table.blocks.mappings);
	profile_free(aggregator.profile);
	batch_free(&batch);
}

/* The file is the process's memory, and begins where the address has its regions. */
static void fuzz_table(struct fuzz_input input)
{
	uint64_t address = fuzz_number(&input, 1);
	struct small_site site;
	int fd;

	fuzz_put("mem", input);
	fd = sysroot_descriptor(fuzz_root(), "mem");
	if (small_site_read(fd, -region_slot(region_key(address)) * sizeof(struct tracker_region),
			    address, &site))
		REQUIRE(site.small_bytes <= INT64_MAX);
	close(fd);
}

static bool take_rule(void *input, pid_t pid, const struct maps_entry *mapping, uint64_t address,
		      struct unwind_rule *rule)
{
	struct unwind_value *values[] = { &rule->cfa, &rule->frame_pointer, &rule->return_address };

	(void)pid, (void)mapping;
	for (size_t i = 0; i < COUNT_OF(values); i++) {
		uint64_t bits = fuzz_number(input, 2);

		*values[i] = (struct unwind_value){ (int8_t)bits, bits >> 8 & 7, bits >> 11 & 1 };
	}
	rule->is_signal = address & 1;
	return address % 8;
}

static void fuzz_stack(struct fuzz_input input, struct address_space *space)
{
	struct user_stack stack = { 1, 64, .bytes = input.at, .size = input.size };
	uint64_t callers[MAX_CALL_DEPTH];
	bool is_whole;
	size_t count;

	stack.frame_pointer = fuzz_number(&input, 1);
	stack.link = fuzz_number(&input, 1);
	count = unwind(&(struct unwinder){ take_rule, &input, CODE_BYTES * 2 - 1 }, &stack, 1,
		       space, callers, COUNT_OF(callers), &is_whole);
	for (size_t i = 0; i < count; i++)
		REQUIRE(callers[i] < CODE_BYTES);
}

void fuzz_one(struct fuzz_input input)
{
	uint64_t choice = fuzz_number(&input, 1) % CHOICES;
	struct maps_memory memory = { 0 };
	struct address_space space = { &memory };

	address_space_map(&space, &(struct maps_entry){ 0, CODE_BYTES, .inode = 1, .name = "/x",
							.is_executable = true });
	address_space_map(&space, &(struct maps_entry){ CODE_BYTES, SPACE_BYTES, .name = "" });
	if (choice == CHOICE_ALLOCATIONS)
		fuzz_allocations(input, &space);
	else if (choice == CHOICE_TABLE)
		fuzz_table(input);
	else
		fuzz_stack(input, &space);
	address_space_free(&space);
}

void fuzz_make_seeds(void)
{
	static const uint8_t allocations[] = { 0x29, 9,	   0,	 4, 1, 0x2d, 10,   0,  1,
					       0,    0x10, 1,	 0, 1, 0,    0x0c, 11, 0,
					       1,    0,	   0x0b, 9, 0, 0,    0 };
	static const uint64_t stack[] = { 0x0a48040003100000, 0x123, 0x234, 0x345 };
	static uint8_t
		table[1 + offsetof(struct tracker_table, sites) + 2 * sizeof(struct tracker_site)];

	fuzz_seed(CHOICE_ALLOCATIONS, allocations, sizeof(allocations));
	fuzz_seed(CHOICE_STACK, stack, sizeof(stack));
	/* Region 0 has its marks at byte 16, and the first is of site 1. */
	table[1] = 1;
	table[1 + 8] = 16;
	table[1 + 16 + MARK_SITE_SHIFT / 8] = 1;
	fuzz_seed(CHOICE_TABLE, table, sizeof(table));
}
