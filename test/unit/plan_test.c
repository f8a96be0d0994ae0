/* Which events a machine gets, for the machines that the lab cannot be. */
#include "support/fixture.h"

#include "live/probe/machine.h"

#define ALL_COUNTERS ((1U << COUNTERS) - 1)

static void hybrid_cores_each_use_their_own_pmu(void **state)
{
	const struct counter_plan *core, *atom;
	struct machine machine;

	fixture_write(*state, PMUS "cpu_core/type", "4\n");
	fixture_write(*state, PMUS "cpu_core/cpus", "0-1\n");
	fixture_write(*state, PMUS "cpu_atom/type", "10\n");
	fixture_write(*state, PMUS "cpu_atom/cpus", "2-3\n");
	fixture_probe(*state, &machine,
		      "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 170\n", "0-3");
	core = machine_plan_for(&machine, 1);
	atom = machine_plan_for(&machine, 2);
	assert_int_equal(core->counters, ALL_COUNTERS & ~COUNTER_BIT(COUNTER_RMA));
	assert_true(core->codes[COUNTER_LMA].type == 4 && core->codes[COUNTER_LMA].config == 0x12a);
	assert_true(atom->codes[COUNTER_LMA].type == 10 &&
		    atom->codes[COUNTER_LMA].config == 0x1b7);
	assert_int_equal(atom->codes[COUNTER_INSTRUCTIONS].config, 0xa00000001);
	machine_close(&machine);
}

static void arm_counts_only_what_its_pmu_lists(void **state)
{
	static const char neoverse_v2[] = "CPU implementer\t: 0x41\nCPU part\t: 0xd4f\n";
	struct machine machine;

	fixture_write(*state, PMUS "armv9_neoverse_v2/type", "8\n");
	fixture_probe(*state, &machine, neoverse_v2, "0-3");
	assert_int_equal(machine.features[FEATURE_RMA].state, UNAVAILABLE);
	machine_close(&machine);

	fixture_write(*state, PMUS "armv9_neoverse_v2/events/remote_access", "event=0x0031\n");
	fixture_probe(*state, &machine, neoverse_v2, "0-3");
	assert_int_equal(machine_plan_for(&machine, 0)->counters,
			 ALL_COUNTERS & ~COUNTER_BIT(COUNTER_LMA));
	assert_int_equal(machine_plan_for(&machine, 0)->codes[COUNTER_CYCLES].config,
			 PERF_COUNT_HW_CPU_CYCLES);
	machine_close(&machine);
}

static void an_unlisted_cpu_gets_no_raw_event(void **state)
{
	struct machine machine;

	fixture_write(*state, PMUS "cpu/type", "4\n");
	fixture_probe(*state, &machine,
		      "vendor_id\t: HygonGenuine\ncpu family\t: 24\nmodel\t\t: 0\n", "0-3");
	assert_int_equal(machine_plan_for(&machine, 0)->counters,
			 COUNTER_BIT(COUNTER_INSTRUCTIONS) | COUNTER_BIT(COUNTER_CYCLES));
	machine_close(&machine);
}

/* A group that is too large opens, and then never runs. */
static void every_cpu_has_room_beside_the_watchdog(void **state)
{
	(void)state;
	for (const struct arch *const *arch = archs; *arch; arch++) {
		for (const struct platform *const *table = (*arch)->platforms; *table; table++) {
			for (const struct platform *row = *table; row->uarch; row++) {
				/* POWER counts its cycles and instructions apart, and RMA twice. */
				int needed = row->has_fixed_counters ? 2 : COUNTERS;

				if (row->events[ROLE_RMA_DISTANT].name)
					needed = 3;
				assert_true(row->counters >= 1 + needed);
				assert_ptr_equal(row->arch, *arch);
			}
		}
	}
}

static const struct arch *arch_of_unlisted(struct cpu_identity cpu)
{
	const struct platform *platform = platform_find(&cpu);

	assert_string_equal(platform->uarch, "generic");

	return platform->arch;
}

static void an_unlisted_cpu_keeps_its_architecture(void **state)
{
	/* These are the numbers of a Neoverse N1, in the wrong fields. */
	struct cpu_identity cpu = { .family = 0x41, .model = 0xd0c, .implementer = -1 };
	const struct arch *arch = arch_of_unlisted(cpu);

	(void)state;
	assert_true(arch != &x86_arch && arch != &arm64_arch);
	assert_true(x86_arch.cache_line_bytes == 64 && arm64_arch.cache_line_bytes == 64);
	cpu.implementer = 0x61;
	assert_ptr_equal(arch_of_unlisted(cpu), &arm64_arch);
	cpu = (struct cpu_identity){ .vendor = "HygonGenuine", 0x19, 1, .implementer = -1 };
	assert_ptr_equal(arch_of_unlisted(cpu), &x86_arch);
}

static void an_unidentified_cpu_is_not_told_to_load_intels_driver(void **state)
{
	struct machine machine;

	fixture_probe(*state, &machine, "cpu\t\t: POWER9, altivec supported\n", "0");
	expect_within(machine.features[FEATURE_HARDWARE_SAMPLER].reason, "knows no memory sampler");
	assert_int_equal(machine.features[FEATURE_BANDWIDTH].cause, CAUSE_CPU_LACKS_IT);
	machine_close(&machine);
}

static void counters_that_lack_one_thing_share_a_cause(void **state)
{
	static const char hygon[] = "vendor_id\t: HygonGenuine\n";
	struct machine machine;
	const struct feature *features = machine.features, *rma = &features[FEATURE_RMA];

	fixture_probe(*state, &machine, hygon, "0-3");
	assert_int_equal(rma->cause, CAUSE_NO_CORE_PMU);
	assert_true(features_share_cause(rma, &features[FEATURE_CPI]));
	machine_close(&machine);

	fixture_write(*state, PMUS "cpu/type", "4\n");
	fixture_probe(*state, &machine, hygon, "0-3");
	assert_true(features_share_cause(rma, &features[FEATURE_LMA]));
	assert_false(features_share_cause(rma, &features[FEATURE_CPI]));
	machine_close(&machine);

	/* The PMU does not list the one event, and no Arm CPU has the other. */
	fixture_probe(*state, &machine, "CPU implementer\t: 0x41\nCPU part\t: 0xd4f\n", "0-3");
	assert_int_equal(rma->cause, CAUSE_CPU_LACKS_IT);
	assert_string_equal(rma->fix, "none on this CPU");
	assert_false(features_share_cause(rma, &features[FEATURE_LMA]));
	machine_close(&machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(hybrid_cores_each_use_their_own_pmu),
		fixture_test(arm_counts_only_what_its_pmu_lists),
		fixture_test(an_unlisted_cpu_gets_no_raw_event),
		cmocka_unit_test(an_unlisted_cpu_keeps_its_architecture),
		fixture_test(an_unidentified_cpu_is_not_told_to_load_intels_driver),
		fixture_test(counters_that_lack_one_thing_share_a_cause),
		cmocka_unit_test(every_cpu_has_room_beside_the_watchdog),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
