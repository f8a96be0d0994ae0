#include "world.h"

#include "base/clock.h"
#include "dice.h"
#include "scene.h"

#define TOTAL_BYTES (16 * GIB)

static bool one_in(uint64_t *dice, uint64_t count)
{
	return !dice_below(dice, count);
}

static int any_node(const struct world *world, uint64_t *dice, bool needs_cpus)
{
	for (;;) {
		int node = (int)dice_below(dice, (uint64_t)world->node_count);

		if (needs_cpus ? world_cpus_of(world, node) : world_has_memory(world, node))
			return node;
	}
}

static void make_nodes(struct world *world, uint64_t *dice)
{
	world->node_count = 2 + (int)dice_below(dice, WORLD_NODES - 1);
	for (int id = 1; id < world->node_count; id++)
		world->nodes[id].kind =
			one_in(dice, 2) ? WORLD_DRAM : dice_below(dice, WORLD_KINDS);
	for (int id = 0; id < world->node_count; id++) {
		struct world_node *node = &world->nodes[id];
		uint32_t first = 1U << WORLD_CPUS_PER_NODE * id, cpus = world_cpus_of(world, id);

		node->nearest = cpus ? id : any_node(world, dice, true);
		world->online |=
			one_in(dice, 4) ? cpus & (first | (uint32_t)dice_word(dice)) : cpus;
		world->isolated |= one_in(dice, 4) ? cpus & (uint32_t)dice_word(dice) : 0;
		if (!world_has_memory(world, id))
			continue;
		node->free_bytes[WORLD_SMALL] = dice_below(dice, one_in(dice, 3) ? GIB : 6 * GIB);
		node->free_bytes[WORLD_HUGE] = dice_below(dice, 4) * GIB;
		node->cache_bytes = one_in(dice, 2) ? dice_below(dice, 4 * GIB) : 0;
		node->pool_page_bytes = one_in(dice, 4) ? GIB : 2 * MIB;
	}
}

static void make_process(const struct world *world, struct world_process *process, uint64_t *dice)
{
	int home = any_node(world, dice, true);
	uint32_t at_home = world_cpus_of(world, home) & world->online;

	process->cpuset_cpus = one_in(dice, 4)
				       ? world->online & (at_home | (uint32_t)dice_word(dice))
				       : world->online;
	process->cpus = one_in(dice, 2) ? process->cpuset_cpus : at_home;
	process->cpuset_nodes = one_in(dice, 5) ? 1U << any_node(world, dice, false)
						: (1U << world->node_count) - 1;
	process->has_pinned_threads = one_in(dice, 6);
	process->device_node = one_in(dice, 6) ? any_node(world, dice, true) : NO_NODE;
	process->bound_node = one_in(dice, 8) ? any_node(world, dice, false) : NO_NODE;
	process->cpu_ms[home] = 500 + dice_below(dice, 7000);
	for (int node = 0; node < world->node_count; node++)
		if (process->cpus & world_cpus_of(world, node) && one_in(dice, 4))
			process->cpu_ms[node] = process->cpu_ms[home];
	for (int parts = 1 + one_in(dice, 2); parts--;) {
		int node = process->bound_node == NO_NODE ? any_node(world, dice, false)
							  : process->bound_node;

		process->bytes[node][one_in(dice, 5)] += (1 + dice_below(dice, 1024)) * 2 * MIB;
	}
}

struct world world_make(uint64_t seed)
{
	struct world world = { seed };
	uint64_t dice = seed;

	make_nodes(&world, &dice);
	world.has_counters = one_in(&dice, 2);
	world.promotes = one_in(&dice, 3);
	world.process_count = 1 + (int)dice_below(&dice, WORLD_PROCESSES);
	for (int i = 0; i < world.process_count; i++) {
		struct world_process *process = &world.processes[i];

		if (i && one_in(&dice, 2)) {
			*process = process[-1];
			process->is_unread = one_in(&dice, 4);
			process->device_node = NO_NODE;
			continue;
		}
		process->service = i;
		make_process(&world, process, &dice);
		if (one_in(&dice, 3))
			process->shared_bytes[any_node(&world, &dice, false)] =
				dice_below(&dice, 2 * GIB);
	}
	return world;
}

static char *list_of(uint32_t mask)
{
	uint64_t word = mask;

	return idset_format(&(struct idset){ &word, 1 });
}

static void add_node(struct frame *frame, const struct world *world, int id)
{
	static const struct node_traits traits[WORLD_KINDS] = {
		[WORLD_DRAM] = { .tier = 5, .read_bytes_per_s = 100 * GIB },
		[WORLD_HBM] = { .tier = 5, .read_bytes_per_s = 400 * GIB },
		[WORLD_CXL] = { NODE_DEVICE_CXL, 23 },
		[WORLD_GPU] = { NODE_DEVICE_GPU, 5 },
	};
	const struct world_node *from = &world->nodes[id];
	uint32_t cpus = world_cpus_of(world, id);
	struct node *node = &array_push(&frame->nodes)->node;

	*node = (struct node){ id,
			       id,
			       list_of(cpus),
			       list_of(cpus & world->online),
			       __builtin_popcount(cpus & world->online),
			       cpus & world->isolated ? list_of(cpus & world->isolated) : NULL,
			       .has_details = true,
			       .traits = traits[from->kind] };
	node->memory[MEMORY_TOTAL] = world_has_memory(world, id) ? TOTAL_BYTES : 0;
	node->memory[MEMORY_FREE] = (int64_t)from->free_bytes[WORLD_SMALL];
	node->memory[MEMORY_INACTIVE_FILE] = (int64_t)from->cache_bytes;
	node->memory[MEMORY_SHARED] = UNKNOWN_BYTES;
	array_append(&node->pools,
		     (struct huge_pool){ from->pool_page_bytes, from->free_bytes[WORLD_HUGE],
					 from->free_bytes[WORLD_HUGE] });
	for (int to = 0; to < world->node_count; to++)
		array_append(&node->distances, to == id				? 10
					       : world->nodes[to].nearest == id ? 13
										: 21);
}

static void add_memory(struct placement *placement, const struct world *world,
		       const struct world_process *process)
{
	const uint64_t *shared = world->processes[process->service].shared_bytes;
	struct residency *residency = &placement->residency;
	uint64_t size = 0;
	uint32_t mates = 0;

	for (int node = 0; node < world->node_count; node++)
		size += shared[node];
	placement->footprint.shared = size;
	for (const struct world_process *other = world->processes;
	     other < world->processes + world->process_count; other++)
		mates += other != process && other->service == process->service;
	for (int node = 0; node < world->node_count; node++) {
		const uint64_t *bytes = process->bytes[node];

		placement->footprint.anonymous += bytes[WORLD_SMALL];
		placement->footprint.hugetlb += bytes[WORLD_HUGE];
		array_append(residency,
			     (struct node_bytes){ node, bytes[WORLD_SMALL] + bytes[WORLD_HUGE] +
								shared[node] });
		if (bytes[WORLD_HUGE])
			array_append(&residency->segments,
				     (struct segment){ 0, node, bytes[WORLD_HUGE],
						       .huge_page_bytes = 2 * MIB });
		if (shared[node])
			array_append(&residency->segments,
				     (struct segment){ 1, node, shared[node], size,
						       .other_users = mates });
	}
	if (process->bound_node != NO_NODE)
		snprintf(residency->policy, POLICY_SIZE, "bind:%d", process->bound_node);
	if (process->is_interleaved)
		snprintf(residency->policy, POLICY_SIZE, "interleave:0-%d", world->node_count - 1);
}

/* A thread uses all the memory alike. */
static void add_usage(struct frame *frame, const struct residency *residency, int node,
		      uint64_t cpu_ms)
{
	uint64_t cpu_ns = cpu_ms * NS_PER_MS, bytes = 0, local;
	struct usage usage;

	array_for_each(entry, residency)
		bytes += entry->bytes;
	local = share_of(cpu_ns, residency_on(residency, node), bytes);
	usage = (struct usage){ .cpu_ns = cpu_ns,
				.counts = { cpu_ns - local, local },
				.covered_ns = { cpu_ns, cpu_ns } };
	array_append(&frame->usages,
		     (struct frame_usage){ (uint32_t)frame->threads.count - 1, node, usage });
	usage_add(&frame->nodes.items[node].total, &usage);
}

static void add_process(struct frame *frame, const struct world *world, int index)
{
	const struct world_process *from = &world->processes[index];
	struct placement *placement = ecalloc(1, sizeof(*placement));
	struct task_key key = { WORLD_FIRST_PID + index };

	array_append(&frame->processes,
		     (struct frame_process){
			     key, task_name_of("p"), .placement = placement,
			     .cgroups = easprintf("/system.slice/s%d.service\n", from->service) });
	array_append(&frame->threads, (struct frame_thread){ key, (uint32_t)index });
	placement->read_ns = placement->binding_ns = frame->end_ns;
	placement->affinity =
		(struct affinity){ list_of(from->cpus),		true,
				   from->has_pinned_threads,	list_of(from->cpuset_cpus),
				   list_of(from->cpuset_nodes), easprintf("/s%d", from->service) };
	if (from->device_node != NO_NODE)
		array_append(&placement->devices,
			     (struct held_device){ "nvme0", from->device_node });
	add_memory(placement, world, from);
	for (int node = 0; node < world->node_count; node++)
		if (from->cpu_ms[node])
			add_usage(frame, &placement->residency, node, from->cpu_ms[node]);
	placement->failure = from->is_unread ? RESIDENCY_NOT_READ : 0;
}

struct frame *world_frame(const struct world *world)
{
	struct frame *frame = emalloc(sizeof(*frame));

	*frame = (struct frame){ .end_ns = SCENE_INTERVAL_NS,
				 .interval_ns = SCENE_INTERVAL_NS,
				 .access = ACCESS_SYSTEM,
				 .task_counters = world->has_counters
							  ? COUNTER_BIT(COUNTER_RMA) |
								    COUNTER_BIT(COUNTER_LMA)
							  : 0,
				 .knows_balancing_mode = true,
				 .balancing_mode = world->promotes ? BALANCES_TIERS : 0 };
	for (int id = 0; id < world->node_count; id++)
		add_node(frame, world, id);
	for (int i = 0; i < world->process_count; i++)
		add_process(frame, world, i);
	return frame;
}
