/*
 * AMD Zen, and Hygon's relatives of it. The first match wins. A config is event[7:0] | umask << 8 |
 * event[11:8] << 32.
 */
#include "tables.h"

/* clang-format off */
#define CORE(id, name, its_vendor) \
	.arch = &x86_arch, .uarch = (id), .title = (name), .vendor = (its_vendor), .counters = 6, \
	.events[ROLE_CYCLES]       = { "LsNotHaltedCyc", 0x76 }, \
	.events[ROLE_INSTRUCTIONS] = { "ExRetInstr", 0xc0 }
#define ZEN(id, name) CORE(id, name, VENDOR_AMD)
/* The kernel runs AMD's driver on them (arch/x86/events/core.c), but has no table of events. */
#define HYGON(id, name) \
	CORE(id, name, VENDOR_HYGON), \
	.why_no_accesses = "Hygon publishes no events for local and remote memory"
#define DEMAND_FILLS \
	.events[ROLE_LMA] = { "LsRefillsFromSys.LocalDram", 0x0843 }, \
	.events[ROLE_RMA] = { "LsRefillsFromSys.RemoteDram", 0x4043 }
#define ANY_FILLS \
	.events[ROLE_LMA] = { "LsAnyFillsFromSys.MemIoLocal", 0x0844 }, \
	.events[ROLE_RMA] = { "LsAnyFillsFromSys.MemIoRemote", 0x4044 }
#define P0_CYCLES \
	.events[ROLE_REF_CYCLES] = { "LsNotHaltedP0Cyc.P0FreqCyc", 0x100000120 }

const struct platform amd_platforms[] = {
	{ ZEN("amdzen1", "AMD Zen 1"), DEMAND_FILLS,
	  .matches = { { 0x17, 0x00, 0x2f }, { 0x17, 0x50, 0x5f } } },
	{ ZEN("amdzen2", "AMD Zen 2"), DEMAND_FILLS,
	  .matches = { { 0x17, 0x00, 0xff } } },
	{ ZEN("amdzen3", "AMD Zen 3"), ANY_FILLS, .ibs_lacks_hit_state = true,
	  .matches = { { 0x19, 0x00, 0x0f }, { 0x19, 0x20, 0x5f } } },
	{ ZEN("amdzen4", "AMD Zen 4"), ANY_FILLS, P0_CYCLES,
	  .matches = { { 0x19, 0x00, 0xff } } },
	{ ZEN("amdzen5", "AMD Zen 5"), ANY_FILLS, P0_CYCLES,
	  .matches = { { 0x1a, 0x00, 0x2f }, { 0x1a, 0x40, 0x4f }, { 0x1a, 0x60, 0x7f },
		       { 0x1a, 0xd0, 0xd7 } } },
	{ ZEN("amdzen6", "AMD Zen 6"), ANY_FILLS, P0_CYCLES,
	  .matches = { { 0x1a, 0x00, 0xff } } },
	{ ZEN("amdzen6", "AMD CPU after Zen 6"), ANY_FILLS, P0_CYCLES,
	  .matches = { { 0x1b } }, .matches_later_families = true,
	  .caveat = "the events are those of Zen 6, and unverified; check them with "
		    "numatop doctor --self-test" },
	{ HYGON("hygonm1", "Hygon Dhyana"), .matches = { { 0x18, 0x00, 0x03 } } },
	{ HYGON("hygon", "Hygon C86"), .matches = { { 0x18, 0x00, 0xff } } },
	{ 0 },
};
