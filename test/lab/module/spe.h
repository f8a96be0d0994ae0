/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Arm's Statistical Profiling Extension, as in the Kunpeng 920: the PMU `arm_spe_0`. */
#ifndef FAKEPMU_SPE_H
#define FAKEPMU_SPE_H
#include "sampler.h"

extern const struct sampler spe_hip08;
#endif
