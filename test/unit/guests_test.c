/* KVM's mediated PMU: when guests are left out of the counts, and what is then unknown. */
#include "support/fixture.h"

#include "base/util.h"
#include "live/counting/guests.h"
#include "live/probe/machine.h"

#define PARAMETERS "sys/module/kvm_amd/parameters/"

static const char genoa[] = "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 17\n";

/* The second result is what the kernel would be asked for. */
static bool follow(struct machine *machine, bool *has_changed)
{
	*has_changed = machine_follow_kvm(machine);
	return event_attr(machine->plans.items[0].codes[COUNTER_RMA]).exclude_guest;
}

static void guests_are_counted_only_where_that_cannot_stop_one(void **state)
{
	struct machine machine;
	bool has_changed;

	fixture_write(*state, PMUS "cpu/type", "4\n");
	fixture_probe(*state, &machine, genoa, "0-3");
	machine.access = ACCESS_SYSTEM;
	/* KVM may yet be loaded with it on. */
	assert_true(follow(&machine, &has_changed) && !has_changed);

	fixture_write(*state, PARAMETERS "nested", "1\n");
	assert_true(!follow(&machine, &has_changed) && has_changed);
	fixture_write(*state, PARAMETERS "enable_mediated_pmu", "N\n");
	assert_true(!follow(&machine, &has_changed) && !has_changed);
	fixture_write(*state, PARAMETERS "enable_mediated_pmu", "Y\n");
	assert_true(follow(&machine, &has_changed) && has_changed);

	machine.access = ACCESS_OWN_TASKS;
	fixture_write(*state, PARAMETERS "enable_mediated_pmu", "N\n");
	assert_true(follow(&machine, &has_changed));
	machine_close(&machine);
}

/* Every field but the name and guest_time is 1. */
static void write_stat(const struct fixture *fixture, const char *path, int guest_ticks)
{
	fixture_write(
		fixture, path, "7 (a ) 9) S%s %d 1 1\n",
		" 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1",
		guest_ticks);
}

static void a_virtual_machine_has_unknown_counts_and_not_zero(void **state)
{
	const struct fixture *fixture = *state;
	const struct usage used = { .cpu_ns = 100,
				    .counting_ns = 100,
				    .counts[COUNTER_RMA] = 5,
				    .covered_ns[COUNTER_RMA] = 100 };
	struct frame *frame = calloc(1, sizeof(*frame));
	struct guests guests = { 0 };
	struct frame_node *node = array_push(&frame->nodes);

	write_stat(fixture, "proc/7/stat", 30);
	write_stat(fixture, "proc/8/stat", 0);
	for (uint32_t i = 0; i < 2; i++) {
		array_push(&frame->processes)->key.id = 7 + (pid_t)i;
		array_push(&frame->threads)->process = i;
		*array_push(&frame->usages) = (struct frame_usage){ i, 0, used };
		usage_add(&node->total, &used);
	}
	guests_withhold_counts(&guests, frame, &fixture->root);
	assert_int_equal(frame->usages.items[0].usage.cpu_ns, 100);
	assert_int_equal(frame->usages.items[0].usage.covered_ns[COUNTER_RMA], 0);
	assert_int_equal(frame->usages.items[1].usage.covered_ns[COUNTER_RMA], 100);
	assert_true(node->total.cpu_ns == 200 && node->total.covered_ns[COUNTER_RMA] == 100);
	assert_int_equal(frame->notes.items[0].code, NOTE_GUESTS_NOT_COUNTED);

	/* Its last interval ends after it has exited. */
	fixture_remove(fixture, "proc/7/stat");
	frame->usages.items[0].usage = used;
	guests_withhold_counts(&guests, frame, &fixture->root);
	assert_int_equal(frame->usages.items[0].usage.covered_ns[COUNTER_RMA], 0);
	array_free(&guests);
	frame_free(frame);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(guests_are_counted_only_where_that_cannot_stop_one),
		fixture_test(a_virtual_machine_has_unknown_counts_and_not_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
