/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Recognises an ordinary pointer chase in user code, which announces nothing. */
#ifndef FAKEPMU_CHASE_H
#define FAKEPMU_CHASE_H
#include <linux/types.h>

struct pt_regs;

/* The loads since this CPU's last tick, with the next one's address; 0 if @regs show no chase. */
u64 chase_take(struct pt_regs *regs, u64 *address);
#endif
