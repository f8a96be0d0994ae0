/* numatop doctor. Its commands print to @output_path or stdout, and return a status or -errno. */
#ifndef NUMATOP_SELFTEST_DOCTOR_H
#define NUMATOP_SELFTEST_DOCTOR_H
#include "live/probe/machine.h"

/* Says what can be measured on this machine, or on the copy of one in @sysroot. */
int doctor_run(const char *sysroot, const char *output_path, bool as_json, struct error *err);
/* Checks the figures against known traffic. It moves the calling thread between CPUs. */
int self_test_run(const char *output_path, bool as_json, struct error *err);

/* What doctor_run() prints. The caller checks the stream for errors. */
void doctor_write(FILE *out, const struct machine *machine, bool as_json);
#endif
