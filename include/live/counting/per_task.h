/* Counting for a user who may watch only their own tasks: those of -p, or a command's. */
#ifndef NUMATOP_LIVE_COUNTING_PER_TASK_H
#define NUMATOP_LIVE_COUNTING_PER_TASK_H
#include "engine/tasks.h"
#include "live/probe/machine.h"

struct per_task;

/* Watches the threads of @pids and of the processes that belong to the command. */
struct per_task *per_task_open(const struct machine *machine, struct tasks *tasks,
			       const struct ids *pids);
void per_task_close(struct per_task *watch);

/* Attaches to the wanted threads that the task table has. */
void per_task_attach_all(struct per_task *watch);
/* Drains the rings, and follows the threads that they tell of. */
void per_task_poll(struct per_task *watch);
/* Credits the threads. Returns 0 or -ENOMEM. */
int per_task_end_interval(struct per_task *watch, struct frame *frame);
#endif
