/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Stands in for the uncore driver: registers the variant that the module parameter names. */
#ifndef FAKEPMU_UNCORE_H
#define FAKEPMU_UNCORE_H
#include "uncore_families.h"

/* @variants is NULL for a model without uncore PMUs. Returns 0 or -errno. */
int uncore_start(const struct uncore_variant *variants);
void uncore_stop(void);
#endif
