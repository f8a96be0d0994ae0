/* The only place where an action becomes a shell command. */
#include "advice/action.h"

#include "base/shell.h"
#include "base/text_stream.h"
#include <inttypes.h>
#include <string.h>

/* A longer list of CPUs is given as a mask, which takes a character for every four. */
#define MAX_LIST_LENGTH 400

static void write_pinning(FILE *out, const char *list)
{
	struct idset cpus = { 0 };

	if (strlen(list) <= MAX_LIST_LENGTH) {
		fprintf(out, "taskset -acp %s", list);
		return;
	}
	idset_parse_list(&cpus, list);
	fprintf(out, "taskset -ap 0x%" PRIx64, cpus.items[cpus.count - 1]);
	for (size_t word = cpus.count - 1; word-- > 0;)
		fprintf(out, "%016" PRIx64, cpus.items[word]);
	array_free(&cpus);
}

/* A word that is truncated here makes the command too long as well. */
static const char *quoted(char buffer[COMMAND_SIZE], const char *word)
{
	*buffer = '\0';
	shell_append(buffer, COMMAND_SIZE, word);
	return buffer;
}

/* @pid is a number or a variable. */
static void write_action(FILE *out, const struct action *action, const char *pid)
{
	const char *arguments = action->arguments ?: "COMMAND", *nodes = action->nodes ?: "all";
	char path[COMMAND_SIZE];

	switch (action->kind) {
	case ACTION_PIN_THREADS:
		write_pinning(out, action->cpus);
		fprintf(out, " %s", pid);
		break;
	case ACTION_MIGRATE_PAGES:
		fprintf(out, "migratepages %s %s %d", pid, nodes, action->node);
		break;
	case ACTION_RESTART_ON_NODE:
		if (action->cpus)
			fprintf(out, "numactl --all --physcpubind=%s", action->cpus);
		else
			fprintf(out, "numactl --cpunodebind=%d", action->node);
		fprintf(out, " --preferred=%d -- %s", action->node, arguments);
		break;
	case ACTION_RESTART_LOCAL:
		fprintf(out, "numactl --localalloc -- %s", arguments);
		break;
	case ACTION_RESTART_INTERLEAVED:
		fprintf(out, "numactl --interleave=%s -- %s", nodes, arguments);
		break;
	case ACTION_ADD_CPUSET_NODE:
		fprintf(out, "echo %s,%d >%s/cpuset.mems", nodes, action->node,
			quoted(path, action->path));
		break;
	case ACTION_EVICT_FILE:
		/* Its owner could have put a link to a device there, which must not be opened. */
		fprintf(out, "test -f %s && ", quoted(path, action->path));
		fprintf(out, "dd if=%s iflag=nocache count=0 status=none", path);
		break;
	case ACTION_PROMOTE_HOT_PAGES:
		fputs("sysctl kernel.numa_balancing=$(($(sysctl -n kernel.numa_balancing) | 2))",
		      out);
		break;
	case ACTION_REPORT_LINES:
		fputs("numatop report -n 1 --view lines,offsets", out);
		break;
	case ACTION_REPORT_DRAM_USERS:
		fputs("numatop report -n 1 --top 5 --sort dram_bytes_estimate", out);
		break;
	}
}

static void write_tasks(FILE *out, const struct actions *actions, bool lists_them)
{
	char path[COMMAND_SIZE];

	if (lists_them)
		array_for_each(task, &actions->tasks)
			fprintf(out, " %d", task->id);
	else if (actions->cgroup_directory)
		fprintf(out, " $(find %s -name cgroup.procs -exec cat {} +)",
			quoted(path, actions->cgroup_directory));
	else
		fprintf(out, " %d $(pgrep -P %d)", actions->tasks.items[0].id,
			actions->tasks.items[0].id);
}

static bool needs_loop(const struct actions *actions, size_t index)
{
	return index < actions->count && actions->tasks.count > 1 &&
	       (actions->items[index].kind == ACTION_PIN_THREADS ||
		actions->items[index].kind == ACTION_MIGRATE_PAGES);
}

/* In a loop, a process that has exited meanwhile does not keep the others from their turn. */
static bool format(const struct actions *actions, char command[COMMAND_SIZE], bool lists_tasks)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	char pid[16] = "$p", *text;
	bool fits;

	if (actions->tasks.count == 1)
		snprintf(pid, sizeof(pid), "%d", actions->tasks.items[0].id);
	for (size_t i = 0; i < actions->count; i++) {
		fputs(i ? " && " : "", out);
		if (needs_loop(actions, i) && !(i && needs_loop(actions, i - 1))) {
			fputs("for p in", out);
			write_tasks(out, actions, lists_tasks);
			fputs("; do ", out);
		}
		write_action(out, &actions->items[i], pid);
		if (needs_loop(actions, i) && !needs_loop(actions, i + 1))
			fputs("; done", out);
	}
	text = text_stream_close(&stream);
	fits = strlen(text) < COMMAND_SIZE;
	snprintf(command, COMMAND_SIZE, "%s", fits ? text : "");
	free(text);
	return fits;
}

bool actions_format(const struct actions *actions, char command[COMMAND_SIZE])
{
	return format(actions, command, true) ||
	       ((actions->cgroup_directory || actions->is_family) &&
		format(actions, command, false));
}

void actions_add(struct actions *actions, struct action action)
{
	actions->items[actions->count++] =
		(struct action){ action.kind,	       action.node,
				 estrdup(action.cpus), estrdup(action.nodes),
				 estrdup(action.path), estrdup(action.arguments) };
}

const struct action *actions_find(const struct actions *actions, enum action_kind kind)
{
	for (size_t i = 0; i < actions->count; i++)
		if (actions->items[i].kind == kind)
			return &actions->items[i];
	return NULL;
}

void actions_copy(struct actions *copy, const struct actions *actions)
{
	*copy = *actions;
	copy->count = 0;
	for (size_t i = 0; i < actions->count; i++)
		actions_add(copy, actions->items[i]);
	array_clone(&copy->tasks);
	copy->cgroup_directory = estrdup(actions->cgroup_directory);
}

void actions_free(struct actions *actions)
{
	for (struct action *action = actions->items; action < actions->items + actions->count;
	     action++) {
		free((char *)action->cpus);
		free((char *)action->nodes);
		free((char *)action->path);
		free((char *)action->arguments);
	}
	array_free(&actions->tasks);
	free(actions->cgroup_directory);
	*actions = (struct actions){ 0 };
}
