/* Adds to a frame what is read only on request, for a report or a recording. */
#ifndef NUMATOP_CLI_GATHER_H
#define NUMATOP_CLI_GATHER_H
#include "run.h"

/* Starts @run, with what the options' views and recording need. */
int gather_start(struct run *run, struct error *err);
/* Takes @frame over, and gives its model with the details in it. Finishes a run that is over. */
int gather_frame(struct run *run, struct frame *frame, struct model **model, struct error *err);
/* What to exit with after @rc, once the outputs are closed. */
int gather_finish(struct run *run, int rc);
#endif
