/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* AMD's instruction-based sampling: the PMU `ibs_op`. */
#ifndef FAKEPMU_IBS_H
#define FAKEPMU_IBS_H
#include "sampler.h"

extern const struct sampler ibs_zen3, ibs_zen4, ibs_zen5;
#endif
