/* The sentences and actions that the rules of advice share. */
#include "rules.h"

#include "base/shell.h"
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
	const char *name = context->name;
	const char *what =
		context->is_use_sampled ? "of its sampled accesses go to" : "of its memory is on";
	char runs[32] = "several nodes, and";

	if (context_home(context))
		snprintf(runs, sizeof(runs), "node %d, but", context->runs.node->node.id);
	if (memory.node && memory.share >= 0.01)
		set_headline(finding, "%s runs on %s %.0f%% %s node %d.", name, runs,
			     100 * memory.share, what, memory.node->node.id);
	else
		set_headline(finding, "%s runs on %s is %.0f%% remote.", name, runs,
			     context->misplaced_pct);
}

static int compare_starts(const void *left, const void *right)
{
	const struct task_key *a = left, *b = right;

	return COMPARE(a->start_ns, b->start_ns) ?: COMPARE(a->id, b->id);
}

/* Only version 2 has a single line, and its cgroups at the top of the mount. */
static bool has_cgroup_directory(const struct rule_context *context)
{
	const char *path = context->owner.path;

	return context->owner.kind && !strchr(context->leader->cgroups, '\n')[1] && *path == '/' &&
	       !strstr(path, "/..") && strlen(path) < sizeof(context->owner.path) - 1;
}

void set_targets(struct finding *finding, const struct rule_context *context)
{
	struct actions *actions = &finding->actions;

	array_for_each(member, context->members) {
		const struct frame_process *process = member_at(context, member);

		if (process_is_live(process))
			array_append(&actions->tasks, process->key);
	}
	array_sort(&actions->tasks, compare_starts);
	if (!context->is_whole || context->model->frame->is_narrowed || !actions->tasks.count)
		return;
	if (has_cgroup_directory(context))
		actions->cgroup_directory = easprintf("/sys/fs/cgroup%s", context->owner.path);
	actions->is_family =
		!context->owner.kind && actions->tasks.items[0].id == context->leader->family;
}

void add_action(struct finding *finding, struct action action)
{
	char command[COMMAND_SIZE];

	if (finding->is_command_too_long)
		return;
	if (finding->actions.count < MAX_ACTIONS) {
		actions_add(&finding->actions, action);
		if (actions_format(&finding->actions, command))
			return;
	}
	add_evidence(finding, "The command for this is too long to give.");
	finding->is_command_too_long = true;
	actions_free(&finding->actions);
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

/* The one that started first, and so forked the others. */
static const struct frame_process *eldest_of(const struct rule_context *context)
{
	const struct frame_process *eldest = context->leader;

	array_for_each(member, context->members) {
		const struct frame_process *process = member_at(context, member);

		if (process->key.id > 0 && process->key.start_ns < eldest->key.start_ns)
			eldest = process;
	}
	return eldest;
}

void add_restart(struct finding *finding, const struct rule_context *context, struct action action)
{
	const struct frame_process *eldest = eldest_of(context);
	const char *arguments = eldest->placement ? eldest->placement->affinity.arguments : "";

	/* A recording may come from anybody, so its quoting is checked. */
	if (*arguments && shell_is_quoted(arguments) && can_be_restarted_by_hand(eldest))
		action.arguments = arguments;
	else
		add_evidence(finding, "Put numactl where it is started.");
	add_action(finding, action);
}

void add_eviction(struct finding *finding, const struct segment *file)
{
	if (!file)
		return;
	add_evidence(finding,
		     "That is %.200s in the page cache, which stays on node %d across a restart "
		     "and under any memory policy.",
		     file->name, file->node);
	if (!file->is_reachable || *file->name != '/') {
		add_evidence(finding, "The file has no name here by which it could be evicted.");
		return;
	}
	add_evidence(finding, "Stop all that maps the file and evict it, so that it is read anew.");
	add_action(finding, (struct action){ ACTION_EVICT_FILE, .path = file->name });
}

void finding_copy(struct finding *copy, const struct finding *finding)
{
	*copy = *finding;
	array_clone(&copy->subject.pids);
	actions_copy(&copy->actions, &finding->actions);
}

void finding_free(struct finding *finding)
{
	array_free(&finding->subject.pids);
	actions_free(&finding->actions);
}

void findings_free(struct findings *findings)
{
	array_for_each(finding, findings)
		finding_free(finding);
	array_free(findings);
}

void finding_format_span(char text[FINDING_SPAN_SIZE], const struct finding *finding)
{
	char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE];

	format_local_time(from, "%F %T to ", finding->from.unix_ns);
	format_local_time(to, "%F %T %Z", finding->to.unix_ns);
	snprintf(text, FINDING_SPAN_SIZE, "%s%s", from, to);
}
