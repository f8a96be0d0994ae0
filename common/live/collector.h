/* Makes frames from the machine, by the best means that it allows. For one thread at a time. */
#ifndef NUMATOP_LIVE_COLLECTOR_H
#define NUMATOP_LIVE_COLLECTOR_H
#include "live/ending.h"
#include "live/lookup/process_lookup.h"
#include "live/lookup/symbolizer.h"

struct collector;

/* Borrows @lookup and @symbolizer. @epoll_fd gets the rings that want a prompt poll. */
int collector_open(struct collector **out, const struct live_options *options,
		   struct process_lookup *lookup, struct symbolizer *symbolizer, int epoll_fd,
		   struct error *err);
/* Accepts NULL. False if a thread is stuck, and so may still use the symbolizer. */
bool collector_close(struct collector *collector);

/*
 * Sleeps until @deadline_ns, a ring that is filling, or anything else in @epoll_fd. Returns whether
 * a ring of samples is filling.
 */
bool collector_wait(struct collector *collector, int epoll_fd, uint64_t deadline_ns);
/* Takes in what the kernel has written. Returns the time by which it must be called again. */
uint64_t collector_poll(struct collector *collector, bool samples_are_waiting);
/* Returns whether more is wanted than before. */
bool collector_request(struct collector *collector, struct frame_request request);
/*
 * Ends the interval. @ending is NULL unless it is the last. *@out is an empty frame to fill, or
 * NULL. The caller frees the frame.
 */
int collector_end_interval(struct collector *collector, const struct ending *ending,
			   struct frame **out, struct error *err);
#endif
