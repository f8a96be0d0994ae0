/* Counting for a user who may watch only their own tasks: those of -p, or a command's. */
#ifndef NUMATOP_SOURCE_OWN_WATCH_H
#define NUMATOP_SOURCE_OWN_WATCH_H
#include "source/machine.h"
#include "tasks.h"

struct own_watch;

/* Watches the threads of @pids and of the processes that belong to the command. */
struct own_watch *own_watch_open(const struct machine *machine, struct tasks *tasks,
				 const struct ids *pids);
void own_watch_close(struct own_watch *watch);

/* Attaches to the wanted threads that the task table has. */
void own_watch_attach_all(struct own_watch *watch);
/* Drains the rings, and follows the threads that they tell of. */
void own_watch_poll(struct own_watch *watch);
/* Credits the threads. Returns 0 or -ENOMEM. */
int own_watch_cut(struct own_watch *watch, struct frame *frame);
#endif
