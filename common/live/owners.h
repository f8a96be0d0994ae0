/* Whose a process is, in the names that people use. It queries no daemon. */
#ifndef NUMATOP_LIVE_OWNERS_H
#define NUMATOP_LIVE_OWNERS_H
#include "engine/tasks.h"
#include "frame/request.h"

/*
 * Whether @process is to be identified now, which is then taken as done. A new program always is.
 * Few processes ever change their cgroup, so the more of them run, the longer the others wait.
 */
bool owners_take_turn(struct process *process, uint32_t now_s, size_t running_count);
/* Reads the user, tree and cgroups if they are needed. A process that is gone keeps its own. */
void owners_identify(struct process *process, const struct tasks *tasks, unsigned int needs);
/* Names the users and pods of the frame's processes. */
void owners_add_names(struct frame *frame, const struct sysroot *root);
#endif
