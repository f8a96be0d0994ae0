/* What the options mean together. */
#ifndef NUMATOP_CLI_OPTION_CHECKS_H
#define NUMATOP_CLI_OPTION_CHECKS_H
#include "cli/options.h"

/* Fills in what they imply, and refuses those that contradict each other. */
int options_settle(struct options *options, struct error *err);
#endif
