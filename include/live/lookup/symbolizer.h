/* A worker for what a profile's reader asks about: the names of its locations, and an area's pages.
 */
#ifndef NUMATOP_LIVE_LOOKUP_SYMBOLIZER_H
#define NUMATOP_LIVE_LOOKUP_SYMBOLIZER_H
#include "frame/frame.h"
#include "frame/request.h"

#define SOURCE_PENDING 1

struct symbolizer;

/* @notify_fd, an eventfd, is signalled when there is an answer. */
int symbolizer_open(struct symbolizer **out, int notify_fd, struct error *err);
void symbolizer_close(struct symbolizer *symbolizer); /* accepts NULL */

/* A code_mapping_fn, for any thread: keeps the mapping's file at hand in case its process exits. */
void symbolizer_retain(void *symbolizer, pid_t pid, const struct maps_entry *mapping);

/* The rest is for the front end's thread, and returns 0 or -ENOMEM. */
int symbolizer_ask_names(struct symbolizer *symbolizer, struct frame *frame, const bool *processes);
int symbolizer_ask_ranges(struct symbolizer *symbolizer, struct frame *frame, pid_t pid,
			  uint64_t start, uint64_t end);
/* As source_answer(). */
int symbolizer_answer(struct symbolizer *symbolizer, struct frame *frame, uint64_t timeout_ns);
#endif
