/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
#ifndef FAKEPMU_MODEL_NAME_H
#define FAKEPMU_MODEL_NAME_H
/* The parameter `model`: a name from ../README.md. */
extern char *model_name;
#endif
