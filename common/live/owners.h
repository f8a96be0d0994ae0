/* Whose a process is, in the names that people use. It asks no daemon. */
#ifndef NUMATOP_LIVE_OWNERS_H
#define NUMATOP_LIVE_OWNERS_H
#include "engine/tasks.h"

/* Walks up to the ancestor below init. */
void owners_find_tree(struct process *process, const struct sysroot *root);
/* Names the users and pods of the frame's processes. Returns 0 or -ENOMEM. */
int owners_add_names(struct frame *frame, const struct sysroot *root);
#endif
