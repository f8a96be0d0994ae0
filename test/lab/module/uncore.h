/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Stands in for Intel's and HiSilicon's uncore drivers, in the variant that a parameter names. */
#ifndef FAKEPMU_UNCORE_H
#define FAKEPMU_UNCORE_H
/* Does nothing for a model without such PMUs. Returns 0 or -errno. */
int uncore_start(void);
#endif
