/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The modelled registers in ../kernel, which the kernel's own drivers program. */
#ifndef FAKEPMU_REAL_DRIVERS_H
#define FAKEPMU_REAL_DRIVERS_H
#include "activity.h"

#ifdef WITH_REAL_DRIVERS
/* Returns 0 or -errno. */
int real_drivers_start(void);
/* An activity_fn. */
void real_drivers_run(const struct activity *activity);
#else
static inline int real_drivers_start(void)
{
	return 0;
}

static inline void real_drivers_run(const struct activity *activity)
{
}
#endif
#endif
