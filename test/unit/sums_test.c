/*
 * Threads sum to processes, which with the unattributed part sum to nodes. A seeded scheduler runs
 * threads on CPUs, tells the attributions as the kernel would, and keeps its own account as the
 * truth.
 */
#include "support/fixture.h"

#include "base/clock.h"
#include "frame/total.h"
#include "live/counting/attribution.h"
#include "model/model.h"
#include "support/dice.h"

enum {
	SEEDS = 200,
	NODES = 3,
	CPUS = 2 * NODES,
	THREADS = 12,
	FIRST_TID = 100,
	INTERVALS = 4,
	MAX_SLICES = 60,
	/* In the account, after the threads: */
	IDLE = THREADS,
	UNSEEN, /* a slice whose records were lost */
	OWNERS
};

struct cost {
	uint64_t cpu_ns, rma;
};

struct account {
	struct cost of[NODES][OWNERS];
};

struct world {
	uint64_t dice;
	bool is_sampled; /* its counts are shared out by overflows */
	pid_t pids[THREADS];
	struct tasks tasks;
	struct attribution attributions[CPUS];
	struct counter_reading readings[CPUS];
	struct account interval, whole;
};

static void begin_world(struct world *world, const struct sysroot *root, uint64_t seed)
{
	*world = (struct world){ seed, seed % 2, .tasks.root = root };
	for (int thread = 0; thread < THREADS; thread++) {
		bool leads = !thread || !dice_below(&world->dice, 3);

		world->pids[thread] = leads ? FIRST_TID + thread : world->pids[thread - 1];
		tasks_apply(&world->tasks,
			    &(struct record){ RECORD_FORK, .pid = world->pids[thread],
					      FIRST_TID + thread });
	}
	for (int cpu = 0; cpu < CPUS; cpu++)
		attribution_init(&world->attributions[cpu], &world->tasks, COUNTER_BIT(COUNTER_RMA),
				 0);
}

static void add_cost(struct cost *sum, struct cost more)
{
	sum->cpu_ns += more.cpu_ns;
	sum->rma += more.rma;
}

static void run_slice(struct world *world, int cpu)
{
	struct counter_value *counter = &world->readings[cpu].of[COUNTER_RMA];
	struct attribution *attribution = &world->attributions[cpu];
	int owner = (int)dice_below(&world->dice, OWNERS), thread = owner % THREADS;
	struct cost cost = { 1 + dice_below(&world->dice, 10 * NS_PER_MS) };
	struct record record = { .pid = world->pids[thread], .tid = FIRST_TID + thread };

	cost.rma = dice_below(&world->dice, 100000);
	counter->count += cost.rma;
	record.time_ns = counter->running_ns = counter->enabled_ns += cost.cpu_ns;
	if (owner == IDLE)
		record.pid = record.tid = ID_IDLE;
	if (owner == UNSEEN)
		attribution_lose(attribution);
	if (world->is_sampled && dice_below(&world->dice, 2))
		attribution_overflow(attribution, &record, COUNTER_RMA, 1 + cost.rma);
	attribution_switch(attribution, &record, world->is_sampled ? NULL : &world->readings[cpu]);
	/* An idle CPU is not busy, though its interrupts have counts. */
	cost.cpu_ns = owner == IDLE ? 0 : cost.cpu_ns;
	add_cost(&world->interval.of[cpu % NODES][owner], cost);
	add_cost(&world->whole.of[cpu % NODES][owner], cost);
}

static struct frame *run_interval(struct world *world)
{
	struct frame *frame = calloc(1, sizeof(*frame));

	world->interval = (struct account){ 0 };
	for (uint64_t left = dice_below(&world->dice, MAX_SLICES); left; left--)
		run_slice(world, (int)dice_below(&world->dice, CPUS));
	for (int node = 0; node < NODES; node++)
		array_append(&frame->nodes, (struct frame_node){ { node } });
	for (int cpu = 0; frame && cpu < CPUS; cpu++) {
		if (world->is_sampled)
			attribution_settle(&world->attributions[cpu], &world->readings[cpu]);
		attribution_close_interval(
			&world->attributions[cpu],
			&(struct attribution_close){ cpu % NODES,
						     frame_find_node(frame, cpu % NODES) });
	}
	tasks_export(&world->tasks, frame, dice_below(&world->dice, 2));
	tasks_end_interval(&world->tasks, 0);
	return frame;
}

static struct cost cost_of(const struct usage *usage)
{
	return (struct cost){ usage->cpu_ns, usage->counts[COUNTER_RMA] };
}

static void expect_cost(const struct usage *usage, struct cost cost)
{
	assert_int_equal(usage->cpu_ns, cost.cpu_ns);
	assert_int_equal(usage->counts[COUNTER_RMA], cost.rma);
}

/* Returns what its threads used on @node. */
static struct cost check_threads(const struct world *world, const struct model *model,
				 size_t process, int node, const struct account *truth)
{
	const struct frame *frame = model->frame;
	struct cost sum = { 0 };

	for (size_t i = 0; i < frame->threads.count; i++) {
		int thread = frame->threads.items[i].key.id - FIRST_TID;
		struct cost cost = cost_of(activity_on(model->threads[i], node));

		if (world->pids[thread] != frame->processes.items[process].key.id)
			continue;
		assert_int_equal(cost.cpu_ns, truth->of[node][thread].cpu_ns);
		if (!world->is_sampled)
			assert_int_equal(cost.rma, truth->of[node][thread].rma);
		add_cost(&sum, cost);
	}
	return sum;
}

/* Frees @frame. */
static void check_sums(const struct world *world, struct frame *frame, const struct account *truth)
{
	struct model *model = model_build(frame);
	struct cost nodes[NODES] = { 0 };

	for (size_t process = 0; process < frame->processes.count; process++) {
		struct cost everywhere = { 0 };

		for (int node = 0; node < NODES; node++) {
			struct cost threads = check_threads(world, model, process, node, truth);

			expect_cost(activity_on(model->processes[process], node), threads);
			add_cost(&everywhere, threads);
			add_cost(&nodes[node], threads);
		}
		expect_cost(activity_total(model->processes[process]), everywhere);
	}
	for (int node = 0; node < NODES; node++) {
		const struct frame_node *row = frame_find_node(frame, node);
		struct cost all = { 0 };

		add_cost(&nodes[node], cost_of(&row->unattributed));
		expect_cost(&row->total, nodes[node]);
		for (int owner = 0; owner < OWNERS; owner++)
			add_cost(&all, truth->of[node][owner]);
		expect_cost(&row->total, all);
		assert_int_equal(row->unattributed.cpu_ns, truth->of[node][UNSEEN].cpu_ns);
	}
	model_free(model);
	frame_free(frame);
}

static void sums_hold_in_each_interval_and_in_their_total(void **state)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct total total = { 0 };
		struct world world;

		begin_world(&world, &((struct fixture *)*state)->root, seed);
		for (int interval = 0; interval < INTERVALS; interval++) {
			struct frame *frame = run_interval(&world);

			total_add(&total, frame);
			check_sums(&world, frame, &world.interval);
		}
		check_sums(&world, total_take(&total), &world.whole);
		for (int cpu = 0; cpu < CPUS; cpu++)
			attribution_free(&world.attributions[cpu]);
		tasks_free(&world.tasks);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(sums_hold_in_each_interval_and_in_their_total),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
