/* Uncore PMUs that sysfs stops describing. No kernel has their type, so none of them opens. */
#include "support/fixture.h"

#include "base/util.h"
#include "source/live/uncore_watch.h"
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
static void expect_cut(struct uncore_watch *watch, int channels, const char *note, bool is_noted)
{
	struct frame *frame = calloc(1, sizeof(*frame));
	bool has_note = false;

	assert_int_equal(uncore_watch_cut(watch, frame), 0);
	array_for_each(count, &frame->uncore)
		channels -= count->key.quantity == QUANTITY_READ_BYTES;
	array_for_each(text, &frame->notes)
		has_note |= strstr(*text, note) != NULL;
	frame_free(frame);
	assert_int_equal(channels, 0);
	assert_int_equal(has_note, is_noted);
}

static void an_offline_socket_stays_a_stated_gap(void **state)
{
	struct machine machine;
	struct uncore_watch watch = { &machine };

	probe(&machine, *state, "1");
	assert_int_equal(uncore_watch_open(&watch), 0);
	put_channel(*state, 1, "");
	for (int cut = 0; cut < 3; cut++) {
		watch.is_stale = true;
		expect_cut(&watch, 2, "all its CPUs are offline", cut > 0);
	}
	put_channel(*state, 1, "1");
	watch.is_stale = true;
	expect_cut(&watch, 2, "all its CPUs are offline", true);
	expect_cut(&watch, 2, "all its CPUs are offline", false);
	uncore_watch_close(&watch);
	machine_close(&machine);
}

static void an_unreadable_pmu_leaves_no_partial_sum(void **state)
{
	struct machine machine;
	struct uncore_watch watch = { &machine };

	probe(&machine, *state, "-1");
	assert_non_null(strstr(machine.features[FEATURE_BANDWIDTH].reason, "cannot be read"));
	assert_int_equal(uncore_watch_open(&watch), 0);
	expect_cut(&watch, 0, "cannot be read", true);
	put_channel(*state, 1, "1");
	expect_cut(&watch, 0, "cannot be read", true);
	expect_cut(&watch, 2, "cannot be read", false);
	uncore_watch_close(&watch);
	machine_close(&machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(an_offline_socket_stays_a_stated_gap),
		fixture_test(an_unreadable_pmu_leaves_no_partial_sum),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
