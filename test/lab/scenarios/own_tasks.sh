#!/bin/bash
# What an ordinary user gets at each perf_event_paranoid level.
source "$(dirname "$0")/../lib/scenario.sh"

user_report() {
	$AS_NOBODY numatop report --format json --interval 0.5 -o report "$@" >/dev/null
}

test_a_command_is_counted_exactly() {
	set_paranoid 2
	user_report --view processes,placement -- labload -c 2 -b 1000 -r 25 -n mine
	expect_loads mine 750000 250000 0
	expect_json report '[.placement[] | select(.name == "mine") | .cpu_s] | .[1] > 0.9 and .[1] > .[0]'
	expect_json report 'any(.notes[]; test("user mode only"))'
}

test_a_commands_total_includes_tasks_that_were_never_seen() {
	set_paranoid 2
	user_report -- sh -c 'labload -c 0 -b 200 -r 100 -t 100 & labload -c 1 -b 300 -r 100; wait'
	expect_json report '[.processes[].rma] | add == 500000'
}

test_a_named_process_is_counted_by_thread() {
	set_paranoid 1
	mkfifo -m 666 go
	# shellcheck disable=SC2086
	start_named named $AS_NOBODY labload -c 0 -b 1000 -r 25 -w go
	# shellcheck disable=SC2086
	start_logging $AS_NOBODY numatop report --format json --interval 0.5 --total -p "$STARTED" \
		-o report --view processes,threads
	echo >go
	wait "$STARTED"
	expect_loads named 250000 750000 0
	expect_json report '[.threads[] | select(.tid) | .rma] == [250000]'
}

test_another_users_process_has_time_but_no_counts() {
	set_paranoid 2
	start_named roots labload -c 1 -b 0 -r 50
	user_report -n 2 --total -p "$STARTED" --view processes,placement
	expect_process roots '.rma == null and .cpu_s > 0.5 and .attribution == "proc"'
	expect_json report 'all(.placement[]; .resident_bytes == null)'
	expect_json report 'any(.notes[]; test("not yours")) and any(.notes[]; test("other users. pages are not known"))'
}

test_paranoid_3_leaves_proc_and_names_the_cause() {
	set_paranoid 3
	user_report --view processes,placement -- labload -c 2 -b 1500 -r 25 -n mine
	expect_process mine '.rma == null and .cpu_s > 1.4 and .attribution == "proc"'
	expect_json report '.placement[] | select(.name == "mine" and .node == 1) | .cpu_s > 1'
	# Debian's level 3 does not honour CAP_PERFMON.
	$AS_NOBODY --inh-caps +perfmon --ambient-caps +perfmon numatop doctor --format json -o doctor
	expect_json doctor '.features[] | select(.name == "rma") |
		.available == false and (.reason | test("paranoid is 3")) and (.fix | test("CAP_SYS_ADMIN"))'
}

test_cap_perfmon_counts_everything_but_locates_no_page() {
	set_paranoid 2
	start_named roots labload -c 0 -b 0 -r 100
	$AS_NOBODY --inh-caps +perfmon --ambient-caps +perfmon numatop report --format json -n 1 \
		--interval 2 -p "$STARTED" --view processes,placement -o report
	expect_process roots '.rma > 0 and .attribution == "exact"'
	expect_json report 'all(.placement[]; .resident_bytes == null)'
}

run_tests "$@"
