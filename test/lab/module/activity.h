/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Watches what each CPU does and reports it to the modelled PMUs. Knows nothing of perf events. */
#ifndef FAKEPMU_ACTIVITY_H
#define FAKEPMU_ACTIVITY_H
#include "batch.h"

/* What an event can count. */
enum quantity {
	NOTHING, /* a valid event that the lab never causes */
	CORE_CYCLES,
	INVARIANT_CYCLES,
	INSTRUCTIONS,
	LOADS_OWN_NODE,
	LOADS_OTHER_NODE, /* the sum of the next two */
	LOADS_SIBLING_NODE,
	LOADS_OTHER_SOCKET,
	QUANTITY_COUNT
};

/* Every operation is in one of these. */
enum op_class {
	ANNOUNCED, /* a workload's batch, which only a tick can take */
	BACKGROUND_LOADS,
	BACKGROUND_STORES,
	BACKGROUND_OTHERS,
	OP_CLASSES
};

/* What this CPU did since its last report. */
struct activity {
	u64 amount[QUANTITY_COUNT];
	bool in_user_mode;
	/* The interrupted registers on a tick, the only time to take samples. Otherwise NULL. */
	struct pt_regs *regs;
	struct batch ops[OP_CLASSES]; /* they have addresses only on a tick */
};

/* Runs on the CPU concerned, with interrupts off. */
typedef void (*activity_fn)(const struct activity *activity);

/* Returns 0 or -errno. */
int activity_start(activity_fn listener);
/* Reports this CPU's time up to now. Interrupts must be off. */
void activity_flush(void);

/* Picks a class at random, in proportion to @counts. Returns OP_CLASSES if all are 0. */
enum op_class op_class_draw(const u64 counts[OP_CLASSES]);
#endif
