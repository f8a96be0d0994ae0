/*
 * A worker that reads command lines, placement and devices, and the cache of its results. The reads
 * are slow, or wait for the target's mmap lock, so nobody else makes them. Any thread may call
 * these.
 */
#ifndef NUMATOP_LIVE_LOOKUP_PROCESS_LOOKUP_H
#define NUMATOP_LIVE_LOOKUP_PROCESS_LOOKUP_H
#include "frame/frame.h"
#include "frame/request.h"

struct process_lookup;

/* @notify_fd, an eventfd, is signalled when a batch of requests is done. */
int process_lookup_open(struct process_lookup **out, const struct live_options *options,
			int notify_fd, struct error *err);
/* Accepts NULL. A worker that is stuck on a lock is left to clean up after itself. */
void process_lookup_close(struct process_lookup *lookup);

/* Has @needs read, unless a recent result is at hand. */
void process_lookup_request(struct process_lookup *lookup, struct task_key process,
			    bool may_have_changed, unsigned int needs);
/* The same for NEED_DEVICES and NEED_DEVICE_HOLDERS. */
void process_lookup_request_devices(struct process_lookup *lookup, unsigned int needs);
void process_lookup_forget(struct process_lookup *lookup, struct task_key process);
void process_lookup_wait(struct process_lookup *lookup, uint64_t timeout_ns);

/* The caller keeps a *@version for each frame, from 0. It spares needless searches of the frame. */
bool process_lookup_has_results(struct process_lookup *lookup, const struct frame *frame,
				uint64_t *version);
void process_lookup_apply(struct process_lookup *lookup, struct frame *frame, uint64_t *version);
#endif
