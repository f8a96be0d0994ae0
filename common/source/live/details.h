/*
 * The worker thread, and what it has read. Command lines and page placement both wait for the
 * target's mmap lock, so nobody else reads them. Any thread may call these.
 */
#ifndef NUMATOP_SOURCE_DETAILS_H
#define NUMATOP_SOURCE_DETAILS_H
#include "source/source.h"

/* As DETAIL_COMMAND, however recently it was read: the process may have called exec. */
#define DETAIL_COMMAND_NOW (1U << 8)

struct details;

/* @notify_fd, an eventfd, is signalled when all that was asked for is done. */
int details_open(struct details **out, uint64_t interval_ns, int notify_fd, struct error *err);
/* Does not wait long for a worker that is stuck on a lock: that one cleans up after itself. */
void details_close(struct details *details);

void details_ask(struct details *details, struct task_key process, bool may_have_changed,
		 unsigned int wanted);
void details_forget(struct details *details, struct task_key process);
int details_answer(struct details *details, struct frame *frame, uint64_t patience_ns);
#endif
