/* Which uncore events are tried, as CPUs come and go. No kernel has their type, so none opens. */
#include "support/fixture.h"

#include "base/util.h"
#include "live/uncore/uncore_counters.h"
#include <string.h>

#define CPUS "sys/devices/system/cpu/"

static void put_channel(const struct fixture *fixture, int number, const char *cpumask)
{
	static const char *const files[][2] = { { "format/event", "config:0-7" },
						{ "format/rdwrmask", "config:8-9" } };
	char path[128];

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		snprintf(path, sizeof(path), PMUS "amd_umc_%d/%s", number, files[i][0]);
		fixture_write(fixture, path, "%s\n", files[i][1]);
	}
	snprintf(path, sizeof(path), PMUS "amd_umc_%d/type", number);
	fixture_write(fixture, path, "%d\n", 1000000 + number);
	snprintf(path, sizeof(path), PMUS "amd_umc_%d/cpumask", number);
	fixture_write(fixture, path, "%s\n", cpumask);
}

/* Two sockets of one CPU and one channel each. */
static void probe(struct machine *machine, const struct fixture *fixture, const char *second_mask)
{
	fixture_write(fixture, CPUS "cpu0/topology/physical_package_id", "0\n");
	fixture_write(fixture, CPUS "cpu1/topology/physical_package_id", "1\n");
	put_channel(fixture, 0, "0");
	put_channel(fixture, 1, second_mask);
	fixture_probe(fixture, machine,
		      "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 17\n", "0-1");
}

/* Ends an interval, which must have so many channels, and @note if and only if @is_noted. */
static void expect_cut(struct uncore_counters *uncore, int channels, const char *note,
		       bool is_noted)
{
	struct frame *frame = calloc(1, sizeof(*frame));
	bool has_note = false;

	uncore_counters_end_interval(uncore, frame);
	array_for_each(count, &frame->uncore)
		channels -= count->key.quantity == QUANTITY_READ_BYTES;
	array_for_each(each, &frame->notes) {
		char *sentence = note_format(each);

		has_note |= strstr(sentence, note) != NULL;
		free(sentence);
	}
	frame_free(frame);
	assert_int_equal(channels, 0);
	assert_int_equal(has_note, is_noted);
}

static void an_offline_socket_stays_a_stated_gap(void **state)
{
	struct machine machine;
	struct uncore_counters uncore = { &machine };

	probe(&machine, *state, "1");
	uncore_counters_open(&uncore);
	put_channel(*state, 1, "");
	for (int cut = 0; cut < 3; cut++) {
		uncore.is_stale = true;
		expect_cut(&uncore, 2, "all its CPUs are offline", cut > 0);
	}
	put_channel(*state, 1, "1");
	uncore.is_stale = true;
	expect_cut(&uncore, 2, "all its CPUs are offline", true);
	expect_cut(&uncore, 2, "all its CPUs are offline", false);
	uncore_counters_close(&uncore);
	machine_close(&machine);
}

static void an_unreadable_pmu_leaves_no_partial_sum(void **state)
{
	struct machine machine;
	struct uncore_counters uncore = { &machine };

	probe(&machine, *state, "-1");
	assert_non_null(strstr(machine.features[FEATURE_BANDWIDTH].reason, "cannot be read"));
	uncore_counters_open(&uncore);
	expect_cut(&uncore, 0, "cannot be read", true);
	put_channel(*state, 1, "1");
	expect_cut(&uncore, 0, "cannot be read", true);
	expect_cut(&uncore, 2, "cannot be read", false);
	uncore_counters_close(&uncore);
	machine_close(&machine);
}

static void an_isolated_cpu_gets_no_event_unless_asked(void **state)
{
	struct machine machine;

	fixture_write(*state, CPUS "isolated", "1\n");
	probe(&machine, *state, "1");
	for (int is_asked = 0; is_asked < 2; is_asked++) {
		struct uncore_counters uncore = { &machine, .with_details = true,
						  .with_isolated_cpus = is_asked };

		uncore_counters_open(&uncore);
		/* An event that was tried has the kernel's own refusal. */
		array_for_each(group, &uncore.groups)
			assert_int_equal(group->failure == UNCORE_ISOLATED,
					 !is_asked && uncore.plan.items[group->items[0]].cpu == 1);
		expect_cut(&uncore, 2, "--isolated-cpus", !is_asked);
		uncore_counters_close(&uncore);
	}
	machine_close(&machine);
}

/* Each would take time on the counters from the details that are always shown. */
static void commands_are_split_by_direction_only_on_request(void **state)
{
	struct machine machine;

	probe(&machine, *state, "1");
	for (int is_asked = 0; is_asked < 2; is_asked++) {
		struct uncore_counters uncore = { &machine, .with_details = true,
						  .with_directions = is_asked };
		size_t events = 0;

		uncore_counters_open(&uncore);
		array_for_each(group, &uncore.groups)
			events += group->count;
		assert_int_equal(events, 2 * (is_asked ? 12 : 6));
		uncore_counters_close(&uncore);
	}
	machine_close(&machine);
}

/* A bit for each die whose channels are offline. A die has eight. */
static unsigned int offline_dies(const struct uncore_counters *uncore)
{
	unsigned int dies = 0;

	array_for_each(item, &uncore->plan)
		dies |= (item->failure == UNCORE_OFFLINE) << item->key.id / 8;
	return dies;
}

/* A Naples with one CPU in each of its dies, the second of which goes offline. */
static void a_die_keeps_its_channels_when_another_goes_offline(void **state)
{
	struct machine machine;
	struct uncore_counters uncore = { &machine };
	struct error err;
	char path[100];

	for (int die = 0; die < 4; die++) {
		snprintf(path, sizeof(path), CPUS "cpu%d/topology/physical_package_id", die);
		fixture_write(*state, path, "0\n");
		snprintf(path, sizeof(path), "sys/devices/system/node/node%d/cpulist", die);
		fixture_write(*state, path, "%d\n", die);
	}
	fixture_write(*state, PMUS "amd_df/type", "1000000\n");
	fixture_write(*state, PMUS "amd_df/format/event", "config:0-7,32-35,59-60\n");
	fixture_write(*state, PMUS "amd_df/format/umask", "config:8-15\n");
	fixture_write(*state, PMUS "amd_df/cpumask", "0-3\n");
	fixture_probe(*state, &machine,
		      "vendor_id\t: AuthenticAMD\ncpu family\t: 23\nmodel\t\t: 1\n", "0-3");
	uncore_counters_open(&uncore);
	array_for_each(item, &uncore.plan)
		assert_true(item->key.node == item->cpu && item->key.id / 8 == item->cpu);

	fixture_write(*state, PMUS "amd_df/cpumask", "0,2-3\n");
	fixture_write(*state, CPUS "online", "0,2-3\n");
	topology_free(&machine.topology);
	assert_int_equal(topology_read(&machine.topology, &machine.root, &err), 0);
	uncore.is_stale = true;
	expect_cut(&uncore, 0, "all its CPUs are offline", false);
	assert_int_equal(uncore.plan.count, 4 * 8);
	assert_int_equal(offline_dies(&uncore), 1 << 1);
	uncore_counters_close(&uncore);
	machine_close(&machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(an_offline_socket_stays_a_stated_gap),
		fixture_test(an_unreadable_pmu_leaves_no_partial_sum),
		fixture_test(an_isolated_cpu_gets_no_event_unless_asked),
		fixture_test(commands_are_split_by_direction_only_on_request),
		fixture_test(a_die_keeps_its_channels_when_another_goes_offline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
