/* Tells which object a sample is in, and adds that to the profile. */
#include "base/clock.h"
#include "locations.h"
#include "process_objects.h"

/* Larger than a usual stack, its mapping may have merged with the memory above it. */
#define USUAL_STACK_BYTES (8 * MIB)
#define STACK_REACH_BYTES (256 * KIB)
#define RED_ZONE_BYTES 128
#define START_NS (3 * NS_PER_S)
/* A block of this size gets its row from being touched, even if no access to it is sampled. */
#define NOTABLE_BYTES MIB

static struct step step_for(const struct aggregator *aggregator, const struct sample *sample,
			    struct address_space *space)
{
	return (struct step){ aggregator, aggregator->profile, space,
			      profile_add_process(aggregator->profile, sample->process) };
}

static const struct call_stack *stack_numbered(const struct process_objects *process,
					       uint16_t number)
{
	return &process->stacks->items[number - 1];
}

static uint32_t location_of(const struct step *step, const struct call_stack *stack)
{
	return frames_location(step, stack->frames, stack->count);
}

static struct profile_object object_of(const struct step *step, enum object_kind kind,
				       uint64_t identity, uint64_t bytes)
{
	return (struct profile_object){ { identity, step->process, kind, NO_ENTRY, NO_NODE },
					NO_ENTRY,
					bytes };
}

static struct profile_object allocated_at(const struct step *step, struct process_objects *process,
					  uint16_t site)
{
	const struct call_stack *stack = stack_numbered(process, site);
	struct profile_object object = object_of(step, OBJECT_ALLOCATED, stack->key.hash,
						 process_bytes_of_site(process, site));

	object.site = location_of(step, stack);
	return object;
}

/* Returns its object_number. */
static uint32_t add_object(const struct step *step, const struct process_objects *process,
			   struct profile_object object, uint16_t toucher)
{
	if (toucher) {
		object.key.first_touch = location_of(step, stack_numbered(process, toucher));
		object.key.touch_node = (int32_t)stack_numbered(process, toucher)->key.node;
	}
	return profile_add_object(step->profile, &object) + 1;
}

/* Others may have touched a file's or a shared segment's page long before this process maps it. */
static bool has_own_pages(const struct mapping *mapping)
{
	return !mapping || (!mapping->entry.is_shared && !mapping->entry.is_executable);
}

void object_table_touch(struct object_table *table, const struct aggregator *aggregator,
			const struct sample *sample, struct address_space *space)
{
	struct step step = step_for(aggregator, sample, space);
	uint64_t frames[MAX_CALL_DEPTH];
	struct process_objects *process;
	const struct mapping *block;
	struct profile_object object;
	size_t count, first = 0;
	uint16_t toucher = 0;

	if (step.process == NO_ENTRY ||
	    !has_own_pages(address_space_find(space, sample->access.address)))
		return;
	/* A page that read() fills is touched by whoever called that. */
	count = sample_frames(&step, sample, frames);
	while (first + 1 < count && address_is_kernel(frames[first]))
		first++;
	process = object_table_add_process(table, sample->process.id);
	if (process)
		toucher = call_stacks_add(process->stacks, frames + first, count - first,
					  sample->cpu_node, &table->bytes);
	if (!toucher || !touch_map_add(&process->touches, sample, toucher, aggregator->page_bytes,
				       &table->bytes)) {
		table->left_out++;
		return;
	}
	block = address_space_find(&process->blocks, sample->access.address);
	if (!block || block->entry.device != ALLOCATION_MALLOC ||
	    block->entry.end - block->entry.start < NOTABLE_BYTES)
		return;
	object = allocated_at(&step, process, (uint16_t)block->entry.inode);
	object.touches = sample->period;
	add_object(&step, process, object, toucher);
}

/* 0 unless the whole mapping looks like a thread's stack, which has a guard below it. */
static uint64_t stack_bytes(const struct mapping *mapping, const struct address_space *space)
{
	const struct mapping *guard = address_space_find(space, mapping->entry.start - 1);
	uint64_t bytes = mapping->entry.end - mapping->entry.start;

	return guard && !guard->entry.is_accessible && bytes <= USUAL_STACK_BYTES ? bytes : 0;
}

static bool is_on_own_stack(const struct sample *sample, const struct mapping *mapping,
			    const struct address_space *space)
{
	uint64_t pointer = sample->stack ? sample->stack->stack_pointer : 0;

	return pointer >= mapping->entry.start && pointer < mapping->entry.end &&
	       !*mapping->entry.name &&
	       (sample->access.address - (pointer - RED_ZONE_BYTES) < STACK_REACH_BYTES ||
		stack_bytes(mapping, space));
}

/* By the program, through prctl(). */
static bool is_named(const struct mapping *mapping)
{
	return !strncmp(mapping->entry.name, "[anon", strlen("[anon"));
}

static bool find_small(struct object_table *table, const struct step *step,
		       struct process_objects *process, uint64_t address,
		       struct profile_object *object)
{
	struct small_site small;
	uint16_t site;

	if (!process->tracker_table ||
	    !table->find_small_site(table->context, process->pid, process->tracker_table, address,
				    &small))
		return false;
	site = call_stacks_add_site(process->stacks, small.frames, &table->bytes);
	table->left_out += !site;
	if (site) {
		*object = allocated_at(step, process, site);
		object->key.kind = OBJECT_SMALL;
		object->bytes = small.small_bytes;
	}
	return site;
}

/* From what tells most: an allocator hands out parts of what it has mapped. */
static bool find_object(struct object_table *table, const struct step *step,
			struct process_objects *process, const struct sample *sample,
			struct profile_object *object)
{
	const struct mapping *mapping = address_space_find(step->space, sample->access.address);
	const struct mapping *block = address_space_find(&process->blocks, sample->access.address);

	if (!block || block->entry.device != ALLOCATION_MALLOC) {
		if (mapping && is_on_own_stack(sample, mapping, step->space)) {
			*object = object_of(step, OBJECT_STACK, (uint64_t)sample->tid,
					    stack_bytes(mapping, step->space));
			return true;
		}
		if (mapping && !mapping->entry.inode &&
		    find_small(table, step, process, sample->access.address, object))
			return true;
		if (!block || (mapping && is_named(mapping)))
			return false;
	}
	*object = allocated_at(step, process, (uint16_t)block->entry.inode);
	return true;
}

/* A program runs for a moment before its tracker does. */
static void note_untracked(struct object_table *table, struct process_objects *process)
{
	if (!process->untracked_samples++)
		process->untracked_ns = table->now_ns;
	table->has_untracked |= process_is_untracked(process) &&
				excess(table->now_ns, process->untracked_ns) >= START_NS;
}

uint32_t object_table_find(struct object_table *table, const struct aggregator *aggregator,
			   const struct sample *sample, struct address_space *space)
{
	struct step step = step_for(aggregator, sample, space);
	const struct mapping *mapping = address_space_find(space, sample->access.address);
	struct process_objects *process = object_table_add_process(table, sample->process.id);
	struct profile_object object;
	uint16_t toucher;

	if (!process || step.process == NO_ENTRY || address_is_kernel(sample->access.address))
		return 0;
	if (!process->tracker_table && mapping && !mapping->entry.inode)
		note_untracked(table, process);
	toucher = has_own_pages(mapping) ? touch_map_find(&process->touches, sample->access.address)
					 : 0;
	if (find_object(table, &step, process, sample, &object))
		return add_object(&step, process, object, toucher);
	if (!toucher)
		return 0;
	object = object_of(&step, OBJECT_TOUCHED,
			   hash_word(stack_numbered(process, toucher)->key.hash,
				     (uint64_t)stack_numbered(process, toucher)->key.node),
			   touch_map_bytes_of(&process->touches, toucher));
	return add_object(&step, process, object, toucher);
}
