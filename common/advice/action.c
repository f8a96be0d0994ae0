/* The only place where an action becomes a shell command. */
#include "advice/action.h"

#include "base/shell.h"
#include "base/text_stream.h"
#include "context.h"
#include <inttypes.h>
#include <string.h>

/* A longer list of CPUs is given as a mask, which takes a character for every four. */
#define MAX_LIST_LENGTH 400

static void write_pinning(FILE *out, const struct action *action)
{
	struct idset cpus = cpus_on(action->node, action->cpus);
	char *list = idset_format(&cpus);

	if (strlen(list) <= MAX_LIST_LENGTH) {
		fprintf(out, "taskset -acp %s", list);
	} else {
		fprintf(out, "taskset -ap 0x%" PRIx64, cpus.items[cpus.count - 1]);
		for (size_t word = cpus.count - 1; word-- > 0;)
			fprintf(out, "%016" PRIx64, cpus.items[word]);
	}
	fprintf(out, " %d", action->task.id);
	free(list);
	array_free(&cpus);
}

static void write_action(FILE *out, const struct action *action)
{
	const char *arguments = action->arguments ?: "COMMAND";
	int node = action->node ? action->node->node.id : NO_NODE;
	char directory[COMMAND_SIZE] = "";

	switch (action->kind) {
	case ACTION_PIN_THREADS:
		write_pinning(out, action);
		break;
	case ACTION_MIGRATE_PAGES:
		if (action->from)
			fprintf(out, "migratepages %d %d %d", action->task.id,
				action->from->node.id, node);
		else
			fprintf(out, "migratepages %d all %d", action->task.id, node);
		break;
	case ACTION_RESTART_ON_NODE:
		fprintf(out, "numactl --cpunodebind=%d --preferred=%d -- %s", node, node,
			arguments);
		break;
	case ACTION_RESTART_LOCAL:
		fprintf(out, "numactl --localalloc -- %s", arguments);
		break;
	case ACTION_RESTART_INTERLEAVED:
		fprintf(out, "numactl --interleave=all -- %s", arguments);
		break;
	case ACTION_ADD_CPUSET_NODE:
		/* A directory that is truncated here makes the command too long as well. */
		shell_append(directory, sizeof(directory), action->cpuset);
		fprintf(out, "echo %.*s,%d >%s/cpuset.mems",
			(int)strspn(action->nodes, "0123456789,-"), action->nodes, node, directory);
		break;
	case ACTION_DROP_PAGE_CACHE:
		fputs("sync && echo 1 >/proc/sys/vm/drop_caches", out);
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

bool actions_format(const struct actions *actions, char command[COMMAND_SIZE])
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	char *text;
	bool fits;

	for (size_t i = 0; i < actions->count; i++) {
		fputs(i ? " && " : "", out);
		write_action(out, &actions->items[i]);
	}
	text = text_stream_close(&stream);
	fits = strlen(text) < COMMAND_SIZE;
	snprintf(command, COMMAND_SIZE, "%s", fits ? text : "");
	free(text);
	return fits;
}
