/* Each returns the exit status, or -errno. */
#ifndef NUMATOP_CLI_COMMANDS_H
#define NUMATOP_CLI_COMMANDS_H
#include "cli/options.h"

int watch_main(const struct options *options, struct error *err);
int report_main(const struct options *options, struct error *err);
int record_main(const struct options *options, struct error *err);
int serve_main(const struct options *options, struct error *err);
int diff_main(const struct options *options, struct error *err);
#endif
