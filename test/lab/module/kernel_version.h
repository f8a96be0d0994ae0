/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* For what differs between the lab's kernels. */
#ifndef FAKEPMU_KERNEL_VERSION_H
#define FAKEPMU_KERNEL_VERSION_H
#include <linux/version.h>

#define KERNEL_AT_LEAST(major, minor) (LINUX_VERSION_CODE >= KERNEL_VERSION(major, minor, 0))
#endif
