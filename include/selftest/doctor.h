/* What `numatop doctor` prints. The caller checks the stream for errors. */
#ifndef NUMATOP_SELFTEST_DOCTOR_H
#define NUMATOP_SELFTEST_DOCTOR_H
#include "live/probe/machine.h"

/* Returns 0 or -ENOMEM. */
int doctor_write(FILE *out, const struct machine *machine, bool as_json);
#endif
