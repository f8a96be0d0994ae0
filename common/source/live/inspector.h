/* A worker for what a profile's reader asks about: the names of its sites, and an area's pages. */
#ifndef NUMATOP_SOURCE_INSPECTOR_H
#define NUMATOP_SOURCE_INSPECTOR_H
#include "source/source.h"

struct inspector;

/* @notify_fd, an eventfd, is signalled when there is an answer. */
int inspector_open(struct inspector **out, int notify_fd, struct error *err);
void inspector_close(struct inspector *inspector); /* accepts NULL */

/* A code_mapping_fn, for any thread: keeps the mapping's file at hand in case its process exits. */
void inspector_retain(void *inspector, pid_t pid, const struct maps_entry *mapping);

/* The rest is for the front end's thread, and returns 0 or -ENOMEM. */
int inspector_ask_names(struct inspector *inspector, struct frame *frame, const bool *processes);
int inspector_ask_ranges(struct inspector *inspector, struct frame *frame, pid_t pid,
			 uint64_t start, uint64_t end);
/* As source_answer(). */
int inspector_answer(struct inspector *inspector, struct frame *frame, uint64_t patience_ns);
#endif
