// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/percpu.h>
#include <linux/ptrace.h>
#include <linux/string.h>

#include <asm/intel_ds.h>
#include <asm/msr.h>

#include "intel_pebs.h"

/* What an instruction takes beyond its access. */
#define PIPELINE_CYCLES 10

enum source {
	UNKNOWN_MISS = 0x00,
	L1_HIT = 0x01,
	LOCAL_DRAM = 0x0a,
	REMOTE_DRAM = 0x0b
};

/* Formats 1 to 3. The first ends before `eventing_ip`, and the second before `tsc`. */
struct fixed_record {
	u64 flags, ip, ax, bx, cx, dx, si, di, bp, sp, numbered_registers[8];
	u64 counters, address, source, latency;
	u64 eventing_ip, transaction, tsc;
};

static u64 source_of(const struct pebs_request *request)
{
	const struct batch *ops = request->ops;

	if (batch_hits_l1(ops))
		return L1_HIT;
	/* Before Sapphire Rapids, a store says only whether it hit the L1 cache. */
	if (ops->kind == STORES && !cpu_model()->has_instruction_latency)
		return UNKNOWN_MISS;
	if (ops->kind == HITM_LOADS)
		return ops->remote ? request->sources->remote_hitm : request->sources->local_hitm;
	return ops->remote ? REMOTE_DRAM : LOCAL_DRAM;
}

static size_t write_fixed(void *at, const struct pebs_request *request)
{
	const struct pt_regs *regs = request->regs;
	size_t size = cpu_model()->pebs_format == 1 ? offsetof(struct fixed_record, eventing_ip)
						    : sizeof(struct fixed_record);
	struct fixed_record record = {
		.flags = regs->flags,
		.ip = regs->ip,
		.bp = regs->bp,
		.sp = regs->sp,
		.counters = BIT(request->index),
		.address = request->ops->address,
		.source = source_of(request),
		.latency = batch_is_stores(request->ops) ? 0 : batch_latency(request->ops),
		.eventing_ip = regs->ip,
		.tsc = rdtsc(),
	};

	memcpy(at, &record, size);
	return size;
}

static struct pebs_meminfo describe_access(const struct pebs_request *request)
{
	struct pebs_meminfo access = { .address = request->ops->address,
				       .aux = source_of(request) };
	unsigned int latency = batch_latency(request->ops);

	if (cpu_model()->has_instruction_latency) {
		access.cache_latency = latency;
		access.instr_latency = latency + PIPELINE_CYCLES;
	} else if (!batch_is_stores(request->ops)) {
		access.mem_latency = latency;
	}
	return access;
}

/* Vector registers and branch records are not modelled, and the record says that it has none. */
static size_t write_adaptive(void *at, const struct pebs_request *request)
{
	u64 groups = request->groups & (PEBS_DATACFG_MEMINFO | PEBS_DATACFG_GP);
	const struct pt_regs *regs = request->regs;
	size_t size = sizeof(struct pebs_basic);

	if (groups & PEBS_DATACFG_MEMINFO) {
		*(struct pebs_meminfo *)(at + size) = describe_access(request);
		size += sizeof(struct pebs_meminfo);
	}
	if (groups & PEBS_DATACFG_GP) {
		*(struct pebs_gprs *)(at + size) = (struct pebs_gprs){
			.flags = regs->flags, .ip = regs->ip, .sp = regs->sp, .bp = regs->bp
		};
		size += sizeof(struct pebs_gprs);
	}
	*(struct pebs_basic *)at = (struct pebs_basic){ .format_group = groups,
							.format_size = size,
							.ip = regs->ip,
							.applicable_counters = BIT(request->index),
							.tsc = rdtsc() };
	return size;
}

bool pebs_take_sample(struct counter *counter, const struct pebs_request *request)
{
	struct debug_store *store = this_cpu_ptr(&cpu_debug_store);
	void *at = (void *)store->pebs_index;

	if (store->pebs_index + sizeof(struct fixed_record) + sizeof(struct pebs_basic) <=
	    store->pebs_absolute_maximum)
		store->pebs_index += cpu_model()->pebs_format < 4 ? write_fixed(at, request)
								  : write_adaptive(at, request);
	counter->value = store->pebs_event_reset[request->index] % COUNTER_RANGE;
	if (store->pebs_index < store->pebs_interrupt_threshold)
		return false;
	interrupts_count(1);
	return true;
}

void pebs_skip_samples(struct counter *counter, int index)
{
	u64 reload = this_cpu_ptr(&cpu_debug_store)->pebs_event_reset[index] % COUNTER_RANGE;
	u64 period = reload ? COUNTER_RANGE - reload : counter->period;

	if (!counter_run(counter))
		return;
	interrupts_count(1 + counter->queued / period);
	counter->value = COUNTER_RANGE - period + counter->queued % period;
}
