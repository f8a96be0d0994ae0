/* Data sources and IBS registers are built here from the kernel's definitions and AMD's manual. */
#include "support/fixture.h"

#include "base/util.h"
#include "live/probe/machine.h"
#include <string.h>

#define BIT(position) (1ULL << (position))

static void data_sources_classify_as_the_kernel_means_them(void **state)
{
	static const struct {
		uint64_t source;
		enum memory_level level;
		bool is_amd, is_remote, is_hitm;
	} vectors[] = {
		{ 0x1a00201042, LEVEL_LOCAL_DRAM },
		{ 0x2600202042, LEVEL_REMOTE_DRAM, .is_remote = true }, /* Sandy Bridge */
		{ 0x3a00100042, LEVEL_REMOTE_DRAM, .is_remote = true }, /* Skylake */
		{ 0x103a00082042, LEVEL_REMOTE_DRAM, .is_amd = true, .is_remote = true },
		{ 0x1e00082042, LEVEL_REMOTE_DRAM, .is_amd = true, .is_remote = true }, /* 6.1 */
		{ 0x3600800042, LEVEL_REMOTE_CACHE, .is_remote = true, .is_hitm = true },
		{ 0x83600088042, LEVEL_L3, .is_amd = true }, /* another complex of this node */
		{ 0x1200080002, LEVEL_CXL, .is_amd = true },
		{ 0x600080082, LEVEL_UNKNOWN },
	};
	struct memory_access access;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(vectors); i++) {
		assert_true(memory_access_classify(&access, vectors[i].source, vectors[i].is_amd));
		assert_int_equal(access.level, vectors[i].level);
		assert_int_equal(access.is_remote, vectors[i].is_remote);
		assert_int_equal(access.is_hitm, vectors[i].is_hitm);
		assert_false(access.is_store);
	}
	assert_false(memory_access_classify(&access, 0x1e05080021, true));
}

#define ZEN3 0
#define ZEN4 BIT(11)
#define LOAD BIT(0)
#define STORE BIT(1)
#define L1_MISS BIT(7)
#define UNCACHEABLE BIT(14)
#define JOINED BIT(16)
#define ADDRESSES (BIT(17) | BIT(18))
#define L2_MISS BIT(20)
#define PREFETCH BIT(21)
#define MISS (LOAD | L1_MISS | L2_MISS | ADDRESSES | 345ULL << 32)
#define REMOTE BIT(4)
#define OWNED BIT(5)
#define SOURCE(number) (((number)&7) | ((number) >> 3) << 6)
#define RAW_SIZE (4 + 7 * 8)

struct ibs_op {
	uint32_t caps;
	uint64_t data2, data3;
	bool has_erratum;
	uint64_t kernels_source;
};

/* On the heap, so that the sanitizer sees a read past the end. */
static bool decode_raw(struct ibs_op op, size_t size, struct memory_access *access)
{
	uint64_t registers[] = { 0, 0x401000, 0, op.data2, op.data3, 0x7f0000001040, 0x123040 };
	uint8_t whole[RAW_SIZE], *raw = malloc(size);
	bool is_access;

	memcpy(whole, &op.caps, 4);
	memcpy(whole + 4, registers, sizeof(registers));
	memcpy(raw, whole, size);
	is_access = ibs_sampler.decode(
		&(struct sampler_plan){ .has_erratum_1293 = op.has_erratum,
					.hitm = op.caps == ZEN3 ? HITM_UNKNOWN : HITM_EXACT },
		&(struct sample_fields){
			.raw = raw, .raw_size = size, .data_source = op.kernels_source },
		access);
	free(raw);
	return is_access;
}

static void ibs_registers_give_the_source(void **state)
{
	static const struct {
		struct ibs_op op;
		enum memory_level level;
		bool is_remote, is_hitm;
	} cases[] = {
		{ { ZEN4, 0, LOAD }, LEVEL_L1 },
		{ { ZEN4, 0, LOAD | L1_MISS }, LEVEL_L2 },
		{ { ZEN4, 0, LOAD | UNCACHEABLE }, LEVEL_IO },
		{ { ZEN4, 0, MISS | JOINED }, LEVEL_LFB },
		{ { ZEN4, 0, MISS }, LEVEL_UNKNOWN },
		{ { ZEN4, SOURCE(1) | OWNED, MISS }, LEVEL_L3 },
		{ { ZEN4, SOURCE(2), MISS }, LEVEL_L3, .is_hitm = true },
		/* The remote bit qualifies only memory. */
		{ { ZEN4, SOURCE(2) | OWNED | REMOTE, MISS }, LEVEL_L3 },
		{ { ZEN4, SOURCE(3), MISS }, LEVEL_LOCAL_DRAM },
		{ { ZEN4, SOURCE(3) | REMOTE, MISS }, LEVEL_REMOTE_DRAM, true },
		{ { ZEN4, SOURCE(5), MISS }, LEVEL_REMOTE_CACHE, true, true },
		{ { ZEN4, SOURCE(6), MISS }, LEVEL_PMEM },
		{ { ZEN4, SOURCE(7), MISS }, LEVEL_IO },
		{ { ZEN4, SOURCE(8) | REMOTE, MISS }, LEVEL_CXL, true },
		{ { ZEN3, SOURCE(2), MISS }, LEVEL_L3 },
		{ { ZEN3, SOURCE(4), MISS }, LEVEL_REMOTE_CACHE, true },
		{ { ZEN3, SOURCE(8 + 3), MISS }, LEVEL_LOCAL_DRAM },
		/* Erratum 1293: neither the source nor the L2 miss can be believed. */
		{ { ZEN3, SOURCE(3) | REMOTE, MISS | JOINED, true }, LEVEL_LFB },
		{ { ZEN3, SOURCE(3) | REMOTE, MISS | PREFETCH, true }, LEVEL_UNKNOWN },
		{ { ZEN3, 0, LOAD | L1_MISS | PREFETCH, true }, LEVEL_UNKNOWN },
		{ { ZEN3, SOURCE(3) | REMOTE, MISS, true }, LEVEL_REMOTE_DRAM, true },
		{ { ZEN3, SOURCE(3) | REMOTE, MISS | JOINED }, LEVEL_REMOTE_DRAM, true },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct memory_access access;

		assert_true(decode_raw(cases[i].op, RAW_SIZE, &access));
		if (access.level != cases[i].level || access.is_remote != cases[i].is_remote ||
		    access.is_hitm != cases[i].is_hitm)
			fail_msg("case %zu gave level %d, remote %d, HITM %d", i, access.level,
				 access.is_remote, access.is_hitm);
	}
}

static void ibs_fields_count_only_where_they_are_valid(void **state)
{
	struct memory_access access;

	(void)state;
	assert_true(decode_raw((struct ibs_op){ ZEN4, SOURCE(3), MISS }, RAW_SIZE, &access));
	assert_true(access.address == 0x7f0000001040 && access.physical == 0x123040);
	assert_int_equal(access.latency, 345);

	assert_true(
		decode_raw((struct ibs_op){ ZEN4, SOURCE(3), (MISS & ~(LOAD | ADDRESSES)) | STORE },
			   RAW_SIZE, &access));
	assert_true(access.is_store && access.level == LEVEL_LOCAL_DRAM);
	assert_true(!access.address && !access.physical && !access.latency);

	assert_false(decode_raw((struct ibs_op){ ZEN4, 0, 0 }, RAW_SIZE, &access));
	for (size_t size = 1; size < RAW_SIZE; size++)
		assert_false(decode_raw((struct ibs_op){ ZEN4, SOURCE(3), MISS }, size, &access));
}

/* The registers are those of the example in perf-amd-ibs(1). The kernel gives no level for them. */
static void an_ibs_store_has_its_source(void **state)
{
	const uint64_t store_without_level = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, NA);
	struct ibs_op op = { ZEN4, 0x13, 0x31960092, .kernels_source = store_without_level };
	struct memory_access access;

	(void)state;
	assert_true(decode_raw(op, RAW_SIZE, &access));
	assert_true(access.is_store && access.level == LEVEL_REMOTE_DRAM && !access.is_hitm);
}

static void plan_for(struct sampler_plan *plan, const struct fixture *fixture, const char *cpuinfo,
		     uint32_t min_latency)
{
	struct machine machine;

	fixture_probe(fixture, &machine, cpuinfo, "0-3");
	machine_plan_sampler(&machine, NULL,
			     (struct sampler_context){ .core_pmu = pmus_for_cpu(&machine.pmus, 0),
						       .min_latency = min_latency,
						       .wants_lines = true },
			     plan);
	machine_close(&machine);
}

static void ibs_uses_only_what_sysfs_offers(void **state)
{
	static const char milan[] = "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1\n";
	static const char turin[] = "vendor_id\t: AuthenticAMD\ncpu family\t: 26\nmodel\t\t: 2\n";
	struct sampler_plan plan;

	fixture_write(*state, PMUS "ibs_op/type", "11\n");
	fixture_write(*state, PMUS "ibs_op/format/cnt_ctl", "config:19\n");
	plan_for(&plan, *state, milan, 300);
	assert_true(plan.sampler == &ibs_sampler && plan.has_erratum_1293);
	assert_true(plan.hitm == HITM_UNKNOWN && plan.event_count == 1);
	assert_true(plan.events[0].code.config == BIT(19) && !plan.events[0].code.config1);

	fixture_write(*state, PMUS "ibs_op/format/l3missonly", "config:16\n");
	fixture_write(*state, PMUS "ibs_op/format/ldlat", "config1:0-11\n");
	fixture_write(*state, PMUS "ibs_op/caps/ldlat", "1\n");
	plan_for(&plan, *state, turin, 300);
	assert_false(plan.has_erratum_1293);
	assert_int_equal(plan.events[0].code.config, BIT(19) | BIT(16));
	assert_int_equal(plan.events[0].code.config1, 256);
	/* Neither filter may hide the lines that bounce within a core complex. */
	assert_true(plan.hitm == HITM_EXACT && plan.event_count == 2);
	assert_true(!plan.events[1].code.config && !plan.events[1].code.config1);
}

static void pebs_drops_stores_where_counters_are_few(void **state)
{
	static const char intel[] = "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: ";
	struct sampler_plan plan;
	struct memory_access access;
	char cpuinfo[128];

	fixture_write(*state, PMUS "cpu/type", "4\n");
	fixture_write(*state, PMUS "cpu/format/event", "config:0-7\n");
	fixture_write(*state, PMUS "cpu/format/umask", "config:8-15\n");
	fixture_write(*state, PMUS "cpu/format/ldlat", "config1:0-15\n");
	fixture_write(*state, PMUS "cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n");
	fixture_write(*state, PMUS "cpu/events/mem-stores", "event=0xcd,umask=0x2\n");
	snprintf(cpuinfo, sizeof(cpuinfo), "%s85\nstepping\t: 4\n", intel);
	plan_for(&plan, *state, cpuinfo, 100);
	assert_true(plan.event_count == 1 && !plan.events[0].leader.config);
	assert_true(plan.events[0].code.config == 0x1cd && plan.events[0].code.config1 == 100);

	fixture_write(*state, PMUS "cpu/events/mem-loads-aux", "event=0x03,umask=0x82\n");
	snprintf(cpuinfo, sizeof(cpuinfo), "%s143\n", intel);
	plan_for(&plan, *state, cpuinfo, 0);
	assert_true(plan.event_count == 2 && plan.events[0].leader.config == 0x8203);
	assert_true(plan.events[0].precise_ip == 2 && plan.events[1].code.config == 0x2cd);

	/* The store event's samples are stores, though an efficiency core's kernel says load. */
	assert_true(sampler_decode(&plan, 1, &(struct sample_fields){ .data_source = 0x268100142 },
				   &access));
	assert_true(access.is_store);
}

static void spe_keeps_to_the_cpus_shortest_period(void **state)
{
	const struct fixture *fixture = *state;
	struct sampler_plan plan = { 0 };

	fixture_write(fixture, PMUS "arm_spe_0/type", "9\n");
	fixture_write(fixture, PMUS "arm_spe_0/caps/min_interval", "4096\n");
	assert_int_equal(
		spe_sampler.plan(&plan,
				 &(struct sampler_context){ &fixture->root,
							    .platform = &(struct platform){ 0 } }),
		0);
	assert_int_equal(plan.events[0].shortest_period, 4096);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(data_sources_classify_as_the_kernel_means_them),
		cmocka_unit_test(ibs_registers_give_the_source),
		cmocka_unit_test(ibs_fields_count_only_where_they_are_valid),
		cmocka_unit_test(an_ibs_store_has_its_source),
		fixture_test(ibs_uses_only_what_sysfs_offers),
		fixture_test(pebs_drops_stores_where_counters_are_few),
		fixture_test(spe_keeps_to_the_cpus_shortest_period),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
