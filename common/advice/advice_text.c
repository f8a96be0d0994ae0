#include "advice_text.h"

#include "base/shell.h"
#include "frame/cgroup_name.h"
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

/* A longer list of CPUs is given as a mask, which takes a character for every four. */
#define MAX_LIST_LENGTH 400

/* False if it did not all fit. */
__attribute__((format(printf, 4, 0))) static bool
append(char *text, size_t size, const char *separator, const char *format, va_list args)
{
	size_t used = strlen(text);

	used += (size_t)snprintf(text + used, size - used, "%s", used ? separator : "");
	return used < size &&
	       (size_t)vsnprintf(text + used, size - used, format, args) < size - used;
}

void say(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(finding->evidence, sizeof(finding->evidence), " ", format, args);
	va_end(args);
}

void withhold_long_command(struct finding *finding)
{
	if (!finding->is_command_too_long)
		say(finding, "The command for this is too long to give.");
	finding->is_command_too_long = true;
	*finding->command = '\0';
}

void then(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (finding->is_command_too_long ||
	    !append(finding->command, sizeof(finding->command), " && ", format, args))
		withhold_long_command(finding);
	va_end(args);
}

void say_where(struct finding *finding, const struct context *context, struct node_share memory)
{
	const char *what =
		context->is_hot_sampled ? "of its sampled accesses go to" : "of its memory is on";

	if (context_home(context))
		say(finding, "%s runs on node %d, but", context->process->name.text,
		    context->runs.node->node.id);
	else
		say(finding, "%s runs on several nodes, and", context->process->name.text);
	if (memory.node && memory.share >= 0.01)
		say(finding, "%.0f%% %s node %d.", 100 * memory.share, what, memory.node->node.id);
	else
		say(finding, "is %.0f%% remote.", context->remote_pct.number);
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

void then_restart(struct finding *finding, const struct context *context,
		  const char *numactl_options)
{
	const char *arguments = context->affinity->arguments;

	/* A recording may come from anybody, so its quoting is checked. */
	if (!*arguments || !shell_is_quoted(arguments) ||
	    !can_be_restarted_by_hand(context->process)) {
		say(finding, "Put numactl where it is started, or set NUMAPolicy= in its unit.");
		arguments = "COMMAND";
	}
	then(finding, "numactl %s -- %s", numactl_options, arguments);
}

static void then_restart_on(struct finding *finding, const struct context *context,
			    const struct frame_node *node)
{
	char options[64];

	snprintf(options, sizeof(options), "--cpunodebind=%d --preferred=%d", node->node.id,
		 node->node.id);
	then_restart(finding, context, options);
}

static void then_pin_by_mask(struct finding *finding, const struct idset *cpus, pid_t pid)
{
	char mask[sizeof(finding->command)];
	size_t used = 0;

	for (size_t word = cpus->count; word-- > 0 && used < sizeof(mask);)
		used += (size_t)snprintf(mask + used, sizeof(mask) - used, "%0*" PRIx64,
					 used ? 16 : 0, cpus->items[word]);
	/* A mask that was cut here does not fit in the command either. */
	then(finding, "taskset -ap 0x%s %d", mask, pid);
}

void then_move_threads(struct finding *finding, const struct context *context,
		       const struct frame_node *to)
{
	struct idset allowed = cpus_on(to, context->affinity->cpuset_cpus);
	char *cpus = idset_format(&allowed);

	if (context->process->has_exited)
		then_restart_on(finding, context, to);
	else if (cpus && strlen(cpus) > MAX_LIST_LENGTH)
		then_pin_by_mask(finding, &allowed, context->process->key.id);
	else if (cpus && *cpus)
		then(finding, "taskset -acp %s %d", cpus, context->process->key.id);
	free(cpus);
	array_free(&allowed);
}

void then_move_memory(struct finding *finding, const struct context *context,
		      const struct frame_node *to)
{
	if (context->process->has_exited)
		then_restart_on(finding, context, to);
	else
		then(finding, "migratepages %d all %d", context->process->key.id, to->node.id);
}
