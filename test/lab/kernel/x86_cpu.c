// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* Passes the drivers' accesses to the vendor's registers, and their interrupts to the drivers. */
#include <linux/irqflags.h>
#include <linux/sched/clock.h>

#include "real_drivers.h"
#include "x86_cpu.h"
#include "x86_models.h"

/* Keeps a short period from stalling the guest. The rest are only counted. */
#define MAX_INTERRUPTS_PER_TICK 8
/* A driver makes many accesses in a row, and booking the time at each would only slow it. */
#define BOOKING_GAP_NS (10 * NSEC_PER_USEC)
/* One for the core counters, and one for IBS. */
#define MAX_HANDLERS 2

struct cpu_state {
	u64 booked_ns;
	bool is_in_handler;
};

static DEFINE_PER_CPU(struct cpu_state, states);
static nmi_handler_t handlers[MAX_HANDLERS];
static int handler_count;
/* The drivers start before anything can report activity. */
static bool is_started;

static const struct x86_vendor *vendor(void)
{
	return cpu_model()->vendor;
}

static void book_time(void)
{
	struct cpu_state *state = this_cpu_ptr(&states);

	if (!is_started || state->is_in_handler ||
	    local_clock() - state->booked_ns < BOOKING_GAP_NS)
		return;
	activity_flush();
	state->booked_ns = local_clock();
}

u64 lab_read_msr(u32 msr)
{
	guard(irqsave)();
	return vendor()->read_msr(msr);
}

int lab_write_msr(u32 msr, u64 value)
{
	guard(irqsave)();
	book_time();
	vendor()->write_msr(msr, value);
	return 0;
}

u64 lab_read_counter(u32 index)
{
	guard(irqsave)();
	book_time();
	return vendor()->read_msr(vendor()->msr_of_counter(index));
}

u32 lab_cpuid(u32 leaf, int which)
{
	u32 registers[4] = {};

	vendor()->read_cpuid(leaf, registers);
	return registers[which];
}

bool lab_has_feature(int feature)
{
	return vendor()->has_feature(feature);
}

int lab_register_nmi_handler(unsigned int type, struct nmiaction *action)
{
	if (handler_count == MAX_HANDLERS)
		return -ENOSPC;
	handlers[handler_count++] = action->handler;
	return 0;
}

/* The handlers run on the tick, where they see the registers of the interrupted code. */
void real_drivers_run(const struct activity *activity)
{
	struct cpu_state *state = this_cpu_ptr(&states);

	vendor()->count(activity);
	for (int delivered = 0; activity->regs && delivered < MAX_INTERRUPTS_PER_TICK &&
				vendor()->run_to_interrupt(activity);
	     delivered++) {
		state->is_in_handler = true;
		for (int i = 0; i < handler_count; i++)
			handlers[i](NMI_LOCAL, activity->regs);
		state->is_in_handler = false;
	}
	vendor()->skip_interrupts(activity);
}

int real_drivers_start(void)
{
	is_started = true;
	return mediated_pmu_start();
}
