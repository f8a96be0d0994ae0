/* The sentences and actions that the rules of advice share. */
#include "rules.h"

#include "base/shell.h"
#include "frame/cgroup_name.h"
#include <stdarg.h>
#include <string.h>

void set_headline(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(finding->headline, sizeof(finding->headline), format, args);
	va_end(args);
	snprintf(finding->evidence, sizeof(finding->evidence), "%s", finding->headline);
}

void add_evidence(struct finding *finding, const char *format, ...)
{
	size_t used = strlen(finding->evidence);
	va_list args;

	if (used + 1 == sizeof(finding->evidence))
		return;
	finding->evidence[used++] = ' ';
	va_start(args, format);
	vsnprintf(finding->evidence + used, sizeof(finding->evidence) - used, format, args);
	va_end(args);
}

void set_placement_headline(struct finding *finding, const struct rule_context *context,
			    struct node_share memory)
{
	const char *name = context->process->name.text;
	const char *what =
		context->is_hot_sampled ? "of its sampled accesses go to" : "of its memory is on";
	char runs[32] = "several nodes, and";

	if (context_home(context))
		snprintf(runs, sizeof(runs), "node %d, but", context->runs.node->node.id);
	if (memory.node && memory.share >= 0.01)
		set_headline(finding, "%s runs on %s %.0f%% %s node %d.", name, runs,
			     100 * memory.share, what, memory.node->node.id);
	else
		set_headline(finding, "%s runs on %s is %.0f%% remote.", name, runs,
			     context->remote_pct.number);
}

void add_action(struct finding *finding, struct action action)
{
	struct actions *actions = &finding->actions;
	char command[COMMAND_SIZE];

	if (finding->is_command_too_long)
		return;
	if (finding->process)
		action.task = finding->process->key;
	if (actions->count < MAX_ACTIONS) {
		actions->items[actions->count++] = action;
		if (actions_format(actions, command))
			return;
	}
	add_evidence(finding, "The command for this is too long to give.");
	finding->is_command_too_long = true;
	actions->count = 0;
}

/*
 * The reader, often root, would run the arguments. That is right for the reader's own command, or
 * for what root started by hand; not for another user's program, a service or a container.
 */
static bool can_be_restarted_by_hand(const struct frame_process *process)
{
	struct cgroup_name name = cgroup_name_of(process->cgroups);

	return process->in_command ||
	       (process->uid == 0 && name.kind &&
		(!strcmp(name.path, "/") || !strncmp(name.name, "session-", strlen("session-"))));
}

void add_restart(struct finding *finding, const struct rule_context *context, struct action action)
{
	const char *arguments = context->affinity->arguments;

	/* A recording may come from anybody, so its quoting is checked. */
	if (*arguments && shell_is_quoted(arguments) && can_be_restarted_by_hand(context->process))
		action.arguments = arguments;
	else
		add_evidence(finding,
			     "Put numactl where it is started, or set NUMAPolicy= in its unit.");
	add_action(finding, action);
}

void add_thread_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *to)
{
	const char *cpus = context->affinity->cpuset_cpus;

	if (context->process->has_exited)
		add_restart(finding, context,
			    (struct action){ ACTION_RESTART_ON_NODE, .node = to });
	else if (count_cpus_on(to, cpus))
		add_action(finding,
			   (struct action){ ACTION_PIN_THREADS, .node = to, .cpus = cpus });
}

void add_memory_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *from, const struct frame_node *to)
{
	if (context->process->has_exited)
		add_restart(finding, context,
			    (struct action){ ACTION_RESTART_ON_NODE, .node = to });
	else
		add_action(finding,
			   (struct action){ ACTION_MIGRATE_PAGES, .node = to, .from = from });
}
