/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The memory controllers of an Ampere Altra, under the kernel's own driver. */
#ifndef FAKEPMU_DMC620_H
#define FAKEPMU_DMC620_H
/* Returns 0 or -errno. */
int dmc620_start(void);
#endif
