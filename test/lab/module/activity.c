// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * Time is reported at every context switch and on a tick that runs while the CPU is busy.
 * The tick also takes the batch of accesses that a workload has announced.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/topology.h>
#include <linux/tracepoint.h>

#include <asm/irq_regs.h>

#include "activity.h"

#define TICK_NS NSEC_PER_MSEC
#define INVARIANT_CYCLES_PER_NS 2
#define NO_SOCKET (-1)
/*
 * Of 1000 operations, which take a busy microsecond, so many are loads and stores that hit the L1
 * cache. Beside a batch of 1000 in each millisecond, 1% of the loads then miss.
 */
#define LOAD_HITS_PER_US 99
#define STORE_HITS_PER_US 500

static unsigned int turbo_pct = 100;
module_param(turbo_pct, uint, 0644);
MODULE_PARM_DESC(turbo_pct, "Core cycles per 100 invariant cycles");

struct watcher {
	struct hrtimer tick;
	u64 reported_until_ns;
	bool online;
};

static DEFINE_PER_CPU(struct watcher, watchers);
static activity_fn report;
static int socket_of_node[MAX_NUMNODES];
static struct tracepoint *switch_tracepoint;

static void take_time(struct activity *activity)
{
	struct watcher *watcher = this_cpu_ptr(&watchers);
	struct pt_regs *regs = get_irq_regs();
	u64 now = ktime_get_ns();
	u64 busy_ns = is_idle_task(current) ? 0 : now - watcher->reported_until_ns;
	u64 cycles = busy_ns * INVARIANT_CYCLES_PER_NS;
	u64 loads = busy_ns * LOAD_HITS_PER_US / NSEC_PER_USEC;
	u64 stores = busy_ns * STORE_HITS_PER_US / NSEC_PER_USEC;
	struct batch *ops = activity->ops;

	watcher->reported_until_ns = now;
	/* Only an interrupt shows the mode. Without one, go by the kind of task. */
	activity->in_user_mode = regs ? user_mode(regs) : !(current->flags & PF_KTHREAD);
	activity->amount[INSTRUCTIONS] = busy_ns;
	activity->amount[INVARIANT_CYCLES] = cycles;
	activity->amount[CORE_CYCLES] = cycles * READ_ONCE(turbo_pct) / 100;
	ops[BACKGROUND_LOADS] = (struct batch){ loads, LOAD_HITS };
	ops[BACKGROUND_STORES] = (struct batch){ stores, STORE_HITS };
	ops[BACKGROUND_OTHERS] = (struct batch){ busy_ns - loads - stores, OTHER_OPS };
}

static void book_loads(struct activity *activity, int node, u64 loads)
{
	int own_node = numa_node_id();

	if (node == own_node) {
		activity->amount[LOADS_OWN_NODE] = loads;
		return;
	}
	activity->amount[LOADS_OTHER_NODE] = loads;
	if (socket_of_node[node] != NO_SOCKET && socket_of_node[node] == socket_of_node[own_node])
		activity->amount[LOADS_SIBLING_NODE] = loads;
	else
		activity->amount[LOADS_OTHER_SOCKET] = loads;
}

static void take_accesses(struct activity *activity)
{
	struct batch *batch = &activity->ops[ANNOUNCED];

	if (batch_take(batch, activity->regs) && batch->kind == DRAM_LOADS)
		book_loads(activity, batch->node, batch->accesses);
	for (int i = BACKGROUND_LOADS; i <= BACKGROUND_STORES; i++)
		if (!batch_place_hits(&activity->ops[i], activity->regs))
			activity->ops[i].accesses = 0;
}

enum op_class op_class_draw(const u64 counts[OP_CLASSES])
{
	u64 sum = 0, drawn;
	int i;

	for (i = 0; i < OP_CLASSES; i++)
		sum += counts[i];
	if (!sum)
		return OP_CLASSES;
	drawn = get_random_u64() % sum;
	for (i = 0; drawn >= counts[i]; i++)
		drawn -= counts[i];
	return i;
}

void activity_flush(void)
{
	struct activity activity = {};

	take_time(&activity);
	report(&activity);
}

static enum hrtimer_restart on_tick(struct hrtimer *tick)
{
	struct activity activity = { .regs = get_irq_regs() };

	/* Waking an idle virtual CPU is expensive, so the next context switch restarts the tick. */
	if (is_idle_task(current))
		return HRTIMER_NORESTART;
	take_time(&activity);
	if (activity.regs)
		take_accesses(&activity);
	report(&activity);
	/* Counted from now, so that the task makes progress however long sampling took. */
	hrtimer_set_expires(tick, ktime_add_ns(ktime_get(), TICK_NS));
	return HRTIMER_RESTART;
}

/* Runs before perf sees the switch, so a sample taken there has all of the old task's time. */
static void on_context_switch(void *unused, bool preempt, struct task_struct *previous,
			      struct task_struct *next, unsigned int previous_state)
{
	struct watcher *watcher = this_cpu_ptr(&watchers);

	activity_flush();
	if (watcher->online && !is_idle_task(next) && !hrtimer_active(&watcher->tick))
		hrtimer_start(&watcher->tick, TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

static int on_cpu_online(unsigned int cpu)
{
	struct watcher *watcher = per_cpu_ptr(&watchers, cpu);

	hrtimer_init(&watcher->tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	watcher->tick.function = on_tick;
	smp_store_release(&watcher->online, true);
	return 0;
}

static int on_cpu_offline(unsigned int cpu)
{
	struct watcher *watcher = per_cpu_ptr(&watchers, cpu);

	WRITE_ONCE(watcher->online, false);
	hrtimer_cancel(&watcher->tick);
	return 0;
}

/* A node without CPUs, or with CPUs in several sockets, counts as another socket to all. */
static int find_socket(int node)
{
	int cpu, socket = NO_SOCKET;

	for_each_online_cpu(cpu) {
		if (cpu_to_node(cpu) != node)
			continue;
		if (socket != NO_SOCKET && socket != topology_physical_package_id(cpu))
			return NO_SOCKET;
		socket = topology_physical_package_id(cpu);
	}
	return socket;
}

/* Done once, because a node forgets its CPUs when they go offline. */
static void map_nodes_to_sockets(void)
{
	int node;

	for (node = 0; node < nr_node_ids; node++)
		socket_of_node[node] = find_socket(node);
}

static void remember_switch_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sched_switch"))
		switch_tracepoint = tracepoint;
}

int activity_start(activity_fn listener)
{
	int rc;

	report = listener;
	map_nodes_to_sockets();
	for_each_kernel_tracepoint(remember_switch_tracepoint, NULL);
	if (!switch_tracepoint)
		return -ENOENT;
	rc = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "fakepmu:online", on_cpu_online,
			       on_cpu_offline);
	return rc < 0 ? rc : tracepoint_probe_register(switch_tracepoint, on_context_switch, NULL);
}
