/* Makes frames from the machine, by the best means that it allows. For one thread at a time. */
#ifndef NUMATOP_SOURCE_COLLECTOR_H
#define NUMATOP_SOURCE_COLLECTOR_H
#include "details.h"

struct collector;

/* Borrows @details. The rings that want a prompt collector_poll() are added to @epoll_fd. */
int collector_open(struct collector **out, const struct live_options *options,
		   struct details *details, int epoll_fd, struct error *err);
void collector_close(struct collector *collector);

/* Takes in what the kernel has written. Returns the time by which it must be called again. */
uint64_t collector_poll(struct collector *collector);
/* Ends the interval. The caller frees the frame. */
int collector_cut(struct collector *collector, struct frame **out, struct error *err);
#endif
