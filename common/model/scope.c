#include "model/scope.h"

#include <string.h>

bool scope_has_cgroup(const struct scope *scope, const char *paths)
{
	size_t length = strlen(scope->cgroup);

	for (const char *at = paths; at && *at && (at = strstr(at, scope->cgroup)); at++)
		if ((scope->is_unit || at == paths || at[-1] == '\n') &&
		    (at[length] == '/' || at[length] == '\n'))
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
	       (!scope->cgroup || scope_has_cgroup(scope, process->cgroups)) &&
	       (!scope->filter || process_matches_text(process, scope->filter)) &&
	       (!scope->only_command || process->in_command);
}

bool scope_is_everything(const struct scope *scope)
{
	return !scope->pids.count && !scope->has_uid && !scope->cgroup && !scope->filter &&
	       !scope->only_command;
}
