/* Every command that is printed for a made-up machine is run on it, as a shell and a kernel would.
 */
#include "support/fixture.h"

#include "support/advice_scene.h"
#include "support/world.h"
#include <string.h>

#define WORLDS 20000
#define WORD "%63[^ ;]"

enum step {
	STEP_PIN,
	STEP_MIGRATE,
	STEP_CPUSET,
	STEP_RESTART,
	STEP_PROMOTE,
	STEPS
};

struct shell {
	struct world *world;
	const struct finding *finding;
	const char *command;
	unsigned int *steps; /* how many of each have been run */
};

#define REQUIRE(condition)                                                                         \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("seed %d: %s: not %s\n%s", (int)shell->world->seed,               \
				 shell->command, #condition, shell->finding->evidence);            \
	} while (0)

static uint32_t mask_of(const struct shell *shell, const char *list)
{
	struct idset set = { 0 };
	uint32_t mask;

	if (!strcmp(list, "all"))
		return (1U << shell->world->node_count) - 1;
	REQUIRE(!idset_parse_list(&set, list) && set.count == 1 && set.items[0] >> 32 == 0);
	mask = (uint32_t)set.items[0];
	array_free(&set);
	return mask;
}

static struct world_process *process_of(const struct shell *shell, int pid)
{
	REQUIRE(ids_contain(&shell->finding->subject.pids, pid));
	return &shell->world->processes[pid - WORLD_FIRST_PID];
}

static bool is_better_than_dram(const struct world *world, int node)
{
	enum world_kind kind = world->nodes[node].kind;

	return kind == WORLD_HBM || kind == WORLD_GPU || kind == WORLD_UNRATED;
}

static void pin(const struct shell *shell, struct world_process *process, uint32_t cpus)
{
	const struct world *world = shell->world;
	int to = __builtin_ctz(cpus) / WORLD_CPUS_PER_NODE;

	REQUIRE(!(cpus & ~(world->online & ~world->isolated & process->cpuset_cpus)));
	REQUIRE(!(cpus & ~world_cpus_of(world, to)) && !process->has_pinned_threads);
	REQUIRE(process->device_node == NO_NODE || process->device_node == to);
	process->cpus = cpus;
	for (int node = 0; node < world->node_count; node++) {
		uint64_t cpu_ms = process->cpu_ms[node];

		process->cpu_ms[node] = 0;
		process->cpu_ms[to] += cpu_ms;
	}
}

static void move_bytes(const struct shell *shell, uint64_t *source, uint64_t *target, int from,
		       int to, enum world_page size)
{
	struct world_node *node = &shell->world->nodes[to];
	uint64_t bytes = *source,
		 reclaimed = size == WORLD_SMALL ? excess(bytes, node->free_bytes[size]) : 0;

	if (!bytes)
		return;
	REQUIRE(!is_better_than_dram(shell->world, from));
	REQUIRE(size == WORLD_SMALL || node->pool_page_bytes == 2 * MIB);
	REQUIRE(reclaimed <= node->cache_bytes && bytes - reclaimed <= node->free_bytes[size]);
	node->cache_bytes -= reclaimed;
	node->free_bytes[size] -= bytes - reclaimed;
	*target += bytes;
	*source = 0;
}

static void migrate(const struct shell *shell, struct world_process *process, uint32_t sources,
		    int to)
{
	struct world *world = shell->world;
	uint64_t *shared = world->processes[process->service].shared_bytes;

	REQUIRE(to >= 0 && to < world->node_count && world->nodes[to].kind == WORLD_DRAM);
	REQUIRE(process->cpuset_nodes >> to & 1 && !(sources >> world->node_count));
	for (int from = 0; from < world->node_count; from++) {
		if (from == to || !(sources >> from & 1) || !world_has_memory(world, from))
			continue;
		REQUIRE(from != process->device_node);
		for (int size = 0; size < WORLD_PAGE_SIZES; size++)
			move_bytes(shell, &process->bytes[from][size], &process->bytes[to][size],
				   from, to, size);
		move_bytes(shell, &shared[from], &shared[to], from, to, WORLD_SMALL);
	}
}

/* Its memory is then spread evenly over @nodes, or for 0 over those that it runs on. */
static void restart(const struct shell *shell, uint32_t nodes)
{
	struct world *world = shell->world;

	array_for_each(pid, &shell->finding->subject.pids) {
		struct world_process *process = process_of(shell, *pid);

		process->bound_node = NO_NODE;
		process->is_interleaved = nodes;
		for (int node = 0; node < world->node_count; node++) {
			bool is_used = world_has_memory(world, node) &&
				       process->cpuset_nodes >> node & 1 &&
				       (nodes ? nodes >> node & 1 : process->cpu_ms[node]);

			REQUIRE(!is_used || world->nodes[node].kind == WORLD_DRAM);
			process->bytes[node][WORLD_SMALL] = is_used ? GIB : 0;
			process->bytes[node][WORLD_HUGE] = process->shared_bytes[node] = 0;
		}
	}
}

static void widen_cpuset(const struct shell *shell, int service, uint32_t nodes)
{
	for (int i = 0; i < shell->world->process_count; i++) {
		struct world_process *process = &shell->world->processes[i];

		if (process->service != service)
			continue;
		REQUIRE(!(nodes >> shell->world->node_count));
		process->cpuset_nodes |= nodes;
	}
}

/* Returns what follows the simple command at @text. @pid is the value of $p. */
static const char *run_step(const struct shell *shell, const char *text, int pid)
{
	char list[64], word[64], number[64];
	enum step step = STEP_RESTART;
	int length = 0;

	if (sscanf(text, "taskset -acp " WORD " " WORD "%n", list, word, &length) == 2) {
		pin(shell,
		    process_of(shell, strcmp(word, "$p") ? (int)strtol(word, NULL, 10) : pid),
		    mask_of(shell, list));
		step = STEP_PIN;
	} else if (sscanf(text, "migratepages " WORD " " WORD " " WORD "%n", word, list, number,
			  &length) == 3) {
		migrate(shell,
			process_of(shell, strcmp(word, "$p") ? (int)strtol(word, NULL, 10) : pid),
			mask_of(shell, list), (int)strtol(number, NULL, 10));
		step = STEP_MIGRATE;
	} else if (sscanf(text, "echo " WORD " >/s%63[0-9]/cpuset.mems%n", list, number, &length) ==
		   2) {
		widen_cpuset(shell, (int)strtol(number, NULL, 10), mask_of(shell, list));
		step = STEP_CPUSET;
	} else if (sscanf(text, "numactl --interleave=" WORD " -- COMMAND%n", list, &length) == 1) {
		restart(shell, mask_of(shell, list));
	} else if (sscanf(text, "numactl --localalloc -- %7[COMAND]%n", word, &length) == 1) {
		restart(shell, 0);
	} else if (!strcmp(text, "sysctl kernel.numa_balancing=$(($(sysctl -n "
				 "kernel.numa_balancing) | 2))")) {
		shell->world->promotes = true;
		length = (int)strlen(text);
		step = STEP_PROMOTE;
	}
	REQUIRE(length);
	shell->steps[step]++;
	return text + length;
}

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static const char *run_loop(const struct shell *shell, const char *pids)
{
	const char *body = strchrnul(pids, ';'), *end = pids;

	REQUIRE(after(body, "; do "));
	for (char *next; pids < body; pids = next) {
		int pid = (int)strtol(pids, &next, 10);

		for (end = run_step(shell, body + strlen("; do "), pid); after(end, " && ");)
			end = run_step(shell, after(end, " && "), pid);
	}
	REQUIRE(after(end, "; done"));
	return end + strlen("; done");
}

static void run_command(const struct shell *shell)
{
	for (const char *text = shell->command; *text;) {
		text = after(text, "for p in") ? run_loop(shell, after(text, "for p in"))
					       : run_step(shell, text, 0);
		REQUIRE(!*text || after(text, " && "));
		text = after(text, " && ") ?: text;
	}
}

static void expect_no_repeat(const struct shell *shell, const struct findings *later)
{
	array_for_each(finding, later) {
		char command[COMMAND_SIZE];

		actions_format(&finding->actions, command);
		REQUIRE(!*command || finding->subject.task.id != shell->finding->subject.task.id ||
			strcmp(command, shell->command) != 0);
	}
}

static void every_command_is_whole_safe_and_needed_only_once(void **state)
{
	unsigned int steps[STEPS] = { 0 };
	char command[COMMAND_SIZE];

	(void)state;
	for (uint64_t seed = 0; seed < WORLDS; seed++) {
		struct world world = world_make(seed);
		struct findings first = scene_findings(world_frame(&world)), later;

		array_for_each(finding, &first) {
			assert_true(actions_format(&finding->actions, command));
			run_command(&(struct shell){ &world, finding, command, steps });
		}
		later = scene_findings(world_frame(&world));
		array_for_each(finding, &first) {
			actions_format(&finding->actions, command);
			expect_no_repeat(&(struct shell){ &world, finding, command }, &later);
		}
		findings_free(&first);
		findings_free(&later);
	}
	for (int step = 0; step < STEPS; step++)
		assert_true(steps[step] >= 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_command_is_whole_safe_and_needed_only_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
