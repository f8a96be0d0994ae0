/* What the commands without a screen share: report, record, serve and diff. */
#ifndef NUMATOP_CLI_UNATTENDED_H
#define NUMATOP_CLI_UNATTENDED_H
#include "run.h"

/* Starts @run, with the intervals and needs that follow from its options. */
int unattended_start(struct run *run, struct error *err);
/* Waits for a frame, as run_wait() does, and sets *@frame to NULL at the end. 0 or -errno. */
int unattended_next(struct run *run, int output_fd, const struct frame **frame, struct error *err);
/* The model of @frame's successor, which has all its lookups. Finishes a run that is over. */
struct model *unattended_model(struct run *run, const struct frame *frame);
/*
 * For a frame that is to be kept. Frees @model, and returns a frame with only the processes in the
 * scope or in the total, and those that the former share contended lines with.
 */
const struct frame *unattended_narrow(struct run *run, struct model *model);
/* Closes @run once the outputs are closed, and returns what to exit with after @rc. */
int unattended_close(struct run *run, int rc);
#endif
