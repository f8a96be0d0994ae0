#include "advice_text.h"

#include "base/shell.h"
#include "frame/cgroup_name.h"
#include <stdarg.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static void
append(char *text, size_t size, const char *separator, const char *format, va_list args)
{
	size_t used = strlen(text);

	used += (size_t)snprintf(text + used, size - used, "%s", used ? separator : "");
	if (used < size)
		vsnprintf(text + used, size - used, format, args);
}

void say(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(finding->evidence, sizeof(finding->evidence), " ", format, args);
	va_end(args);
}

void then(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(finding->command, sizeof(finding->command), " && ", format, args);
	va_end(args);
}

void say_where(struct finding *finding, const struct situation *situation, struct node_share memory)
{
	const char *what =
		situation->is_hot_sampled ? "of its sampled accesses go to" : "of its memory is on";

	if (situation_home(situation))
		say(finding, "%s runs on node %d, but", situation->process->name.text,
		    situation->runs.node->node.id);
	else
		say(finding, "%s runs on several nodes, and", situation->process->name.text);
	if (memory.node && memory.share >= 0.01)
		say(finding, "%.0f%% %s node %d.", 100 * memory.share, what, memory.node->node.id);
	else
		say(finding, "is %.0f%% remote.", situation->remote_pct.number);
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

void then_restart(struct finding *finding, const struct situation *situation,
		  const char *numactl_options)
{
	const char *arguments = situation->confinement->arguments;

	/* A recording may come from anybody, so its quoting is checked. */
	if (!*arguments || !shell_is_quoted(arguments) ||
	    !can_be_restarted_by_hand(situation->process)) {
		say(finding, "Put numactl where it is started, or set NUMAPolicy= in its unit.");
		arguments = "COMMAND";
	}
	then(finding, "numactl %s -- %s", numactl_options, arguments);
}

static void then_restart_on(struct finding *finding, const struct situation *situation,
			    const struct frame_node *node)
{
	char options[64];

	snprintf(options, sizeof(options), "--cpunodebind=%d --preferred=%d", node->node.id,
		 node->node.id);
	then_restart(finding, situation, options);
}

void then_move_threads(struct finding *finding, const struct situation *situation,
		       const struct frame_node *to)
{
	struct idset allowed = cpus_on(to, situation->confinement->cpuset_cpus);
	char *cpus = idset_format(&allowed);

	if (situation->process->has_exited)
		then_restart_on(finding, situation, to);
	else if (cpus && *cpus)
		then(finding, "taskset -acp %s %d", cpus, situation->process->key.id);
	free(cpus);
	array_free(&allowed);
}

void then_move_memory(struct finding *finding, const struct situation *situation,
		      const struct frame_node *to)
{
	if (situation->process->has_exited)
		then_restart_on(finding, situation, to);
	else
		then(finding, "migratepages %d all %d", situation->process->key.id, to->node.id);
}
