/* Which processes the user has chosen. A process must meet every condition that is set. */
#ifndef NUMATOP_MODEL_SCOPE_H
#define NUMATOP_MODEL_SCOPE_H
#include "frame/frame.h"

struct scope {
	struct ids pids;       /* sorted */
	bool with_descendants; /* of those */
	bool has_uid;
	uid_t uid;
	char *cgroup; /* "/a/b", with its descendants; "" for all */
	bool is_unit; /* the cgroup is "/NAME.service" or the like, and may be under any other */
	const char *filter; /* part of the name or the command line */
	bool only_command;
};

/* @paths has one on each line, and may be NULL. */
bool scope_has_cgroup(const struct scope *scope, const char *paths);
bool scope_is_everything(const struct scope *scope);
bool scope_includes(const struct scope *scope, const struct frame_process *process);
bool process_matches_text(const struct frame_process *process, const char *text);
#endif
