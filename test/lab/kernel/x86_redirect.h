/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/*
 * Forced into every file of arch/x86/events. The drivers stay as they are, and what they ask of
 * the CPU (MSRs, RDPMC, CPUID, feature bits, the NMI) goes to the model.
 */
#include <linux/perf_event.h>
#include <linux/topology.h>

#include <asm/apic.h>
#include <asm/cpu.h>
#include <asm/cpufeature.h>
#include <asm/msr.h>
#include <asm/nmi.h>

#include "x86_cpu.h"

#undef rdmsrl
#undef wrmsr
#undef rdpmcl
#undef cpu_has
#undef static_cpu_has
#undef topology_amd_node_id

#define rdmsrl(msr, value) ((value) = lab_read_msr(msr))
#define rdmsrl_safe(msr, out) (*(out) = lab_read_msr(msr), 0)
#define __rdmsr(msr) lab_read_msr(msr)
#define wrmsrl(msr, value) lab_write_msr(msr, value)
#define wrmsrl_safe(msr, value) lab_write_msr(msr, value)
#define wrmsr(msr, low, high) lab_write_msr(msr, (u32)(low) | (u64)(high) << 32)
#define __wrmsr(msr, low, high) wrmsr(msr, low, high)
#define rdpmcl(index, value) ((value) = lab_read_counter(index))

#define cpuid(leaf, a, b, c, d)                                                                    \
	(*(a) = cpuid_eax(leaf), *(b) = cpuid_ebx(leaf), *(c) = lab_cpuid(leaf, CPUID_ECX),        \
	 *(d) = lab_cpuid(leaf, CPUID_EDX))
#define cpuid_eax(leaf) lab_cpuid(leaf, CPUID_EAX)
#define cpuid_ebx(leaf) lab_cpuid(leaf, CPUID_EBX)
#define cpu_has(cpu, feature) (lab_has_feature(feature) || test_cpu_cap(cpu, feature))
#define static_cpu_has(feature) boot_cpu_has(feature)
#define get_this_hybrid_cpu_type() lab_core_type()

/* A socket is one die, and each CPU has an L3 cache, so that a socket's figures are sums. */
#define topology_amd_node_id(cpu) topology_physical_package_id(cpu)
#define per_cpu_llc_id(cpu) (cpu)

#define setup_APIC_eilvt(offset, vector, type, mask) ({ 0; })
#define __register_nmi_handler lab_register_nmi_handler
/* An emulated interrupt is so slow that the kernel would lower its limit on the sample rate. */
#define perf_sample_event_took(ns) perf_sample_event_took(min_t(u64, ns, 2 * NSEC_PER_USEC))
