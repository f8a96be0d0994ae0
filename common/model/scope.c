#include "model/scope.h"

#include <string.h>

static bool is_in_cgroup(const char *paths, const char *cgroup)
{
	size_t length = strlen(cgroup);

	for (const char *path = paths, *end; path && (end = strchr(path, '\n')); path = end + 1)
		if (!strncmp(path, cgroup, length) && (path[length] == '/' || path[length] == '\n'))
			return true;
	return false;
}

bool process_matches_text(const struct frame_process *process, const char *text)
{
	return strstr(process->name.text, text) ||
	       (process->command && strstr(process->command, text));
}

bool scope_includes(const struct scope *scope, const struct frame_process *process)
{
	return (!scope->pids.count || ids_contain(&scope->pids, process->key.id) ||
		(scope->with_descendants && process->is_descendant)) &&
	       (!scope->has_uid || process->uid == scope->uid) &&
	       (!scope->cgroup || is_in_cgroup(process->cgroups, scope->cgroup)) &&
	       (!scope->filter || process_matches_text(process, scope->filter)) &&
	       (!scope->only_command || process->in_command);
}

bool scope_is_everything(const struct scope *scope)
{
	return !scope->pids.count && !scope->has_uid && !scope->cgroup && !scope->filter &&
	       !scope->only_command;
}
