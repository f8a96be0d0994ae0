/* Whose a process is, in the names that people use. It queries no daemon. */
#ifndef NUMATOP_LIVE_OWNERS_H
#define NUMATOP_LIVE_OWNERS_H
#include "engine/tasks.h"
#include "frame/request.h"

/* Reads the user, tree and cgroups if they are needed. A process that is gone keeps its own. */
void owners_identify(struct process *process, const struct tasks *tasks, unsigned int needs);
/* Names the users and pods of the frame's processes. */
void owners_add_names(struct frame *frame, const struct sysroot *root);
#endif
