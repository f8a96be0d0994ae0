/* A worker that names the locations of a profile, and locates the pages of an area. */
#ifndef NUMATOP_LIVE_LOOKUP_SYMBOLIZER_H
#define NUMATOP_LIVE_LOOKUP_SYMBOLIZER_H
#include "frame/frame.h"
#include "frame/request.h"

struct symbolizer;

/* @notify_fd, an eventfd, is signalled for each result. */
int symbolizer_open(struct symbolizer **out, int notify_fd, bool waits_for_downloads,
		    struct error *err);
void symbolizer_close(struct symbolizer *symbolizer); /* accepts NULL */

/* A code_mapping_fn, for any thread: keeps the mapping's file at hand in case its process exits. */
void symbolizer_retain(void *symbolizer, pid_t pid, const struct maps_entry *mapping);

/* The rest is for one thread. What has been requested for @frame before is not looked up again. */
void symbolizer_request(struct symbolizer *symbolizer, const struct frame *frame,
			const struct request *request);
/* Returns whether all lookups are done. */
bool symbolizer_wait(struct symbolizer *symbolizer, uint64_t timeout_ns);
/* Results are kept for their frame until they are applied to it, or it is forgotten. */
bool symbolizer_has_results(struct symbolizer *symbolizer, const struct frame *frame);
void symbolizer_apply(struct symbolizer *symbolizer, struct frame *frame);
void symbolizer_forget(struct symbolizer *symbolizer, const struct frame *frame);
#endif
