/*
 * The worker thread, and what it has read. Command lines and page placement both wait for the
 * target's mmap lock, so nobody else reads them. Any thread may call these.
 */
#ifndef NUMATOP_LIVE_LOOKUP_PROCESS_LOOKUP_H
#define NUMATOP_LIVE_LOOKUP_PROCESS_LOOKUP_H
#include "frame/frame.h"
#include "frame/request.h"

struct process_lookup;

/* @notify_fd, an eventfd, is signalled when all that was asked for is done. */
int process_lookup_open(struct process_lookup **out, uint64_t interval_ns, int notify_fd,
			struct error *err);
/* Does not wait long for a worker that is stuck on a lock: that one cleans up after itself. */
void process_lookup_close(struct process_lookup *details);

void process_lookup_request(struct process_lookup *details, struct task_key process,
			    bool may_have_changed, unsigned int wanted);
void process_lookup_forget(struct process_lookup *details, struct task_key process);
int process_lookup_apply(struct process_lookup *details, struct frame *frame, uint64_t timeout_ns);
#endif
