// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/time64.h>

#include "interrupts.h"

#define SLOT_NS (10 * NSEC_PER_MSEC)
/* One more than a second has, so that any second lies within them. */
#define SLOTS (NSEC_PER_SEC / SLOT_NS + 1)

static unsigned long peak_interrupts;
module_param(peak_interrupts, ulong, 0644);
MODULE_PARM_DESC(peak_interrupts, "The most that one CPU was asked for in a second; write 0");

struct last_second {
	u64 counts[SLOTS];
	u64 sum, newest_slot;
};

static DEFINE_PER_CPU(struct last_second, last_seconds);

void interrupts_count(u64 count)
{
	struct last_second *second = this_cpu_ptr(&last_seconds);
	u64 slot = local_clock() / SLOT_NS;

	for (u64 stale = min(slot - second->newest_slot, SLOTS); stale; stale--) {
		u64 *old = &second->counts[(second->newest_slot + stale) % SLOTS];

		second->sum -= *old;
		*old = 0;
	}
	second->newest_slot = slot;
	second->counts[slot % SLOTS] += count;
	second->sum += count;
	if (second->sum > READ_ONCE(peak_interrupts))
		WRITE_ONCE(peak_interrupts, second->sum);
}
