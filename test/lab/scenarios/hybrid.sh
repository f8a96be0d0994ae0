#!/bin/bash
# Alder Lake: CPUs 0 and 2 are performance cores, and only they have an event for LMA.
# shellcheck disable=SC2016,SC2086
source "$(dirname "$0")/../lib/scenario.sh"

BOTH='labload -c 0 -b 300 -n big & labload -c 1 -b 300 -n small; wait'

test_counts_are_exact_beside_the_watchdog_the_sampler_and_each_event() {
	local event

	expect_text /proc/sys/kernel/nmi_watchdog '^1$'
	for event in load lma cycles instructions; do
		# Time on an efficiency core would leave a part of big's LMA uncounted.
		report_json --view processes,levels,chains --event $event -- taskset -c 0 sh -c "$BOTH"
		expect_json report '
			(process("big") | .lma == 300000 and .rma == null and (.cpi | near(2; 0.02))) and
			(process("small") | .lma == null and (.cpi | near(2; 0.02))) and
			any(.notes[]; test("No RMA: .* has no event for remote memory")) and
			any(.notes[]; test("performance cores only")) and
			all(.notes[]; test("Other users|lacked its counters") | not)'
	done
}

# expect_loads_and_stores NAME...: each has load samples, all from memory, and store samples.
expect_loads_and_stores() {
	local name

	for name; do
		expect_json report '[.levels[] | select(.process == $name)] | sort_by(.op) |
			map(.op) == ["load", "store"] and (.[0] | .samples > 100 and .local_dram == .samples) and
			.[1].samples > 100' --arg name "$name"
	done
}

test_both_kinds_of_core_are_sampled_at_a_safe_rate() {
	echo 0 >/sys/module/fakepmu/parameters/peak_interrupts
	report_json --view levels -- sh -c "${BOTH//300/1500}"
	expect_loads_and_stores big small
	expect_json /sys/module/fakepmu/parameters/peak_interrupts '. > 0 and . <= 10000'
}

test_an_ordinary_user_is_sampled_on_both_kinds_of_core() {
	set_paranoid 2
	$AS_NOBODY numatop report --format json -o report --view levels -- sh -c "${BOTH//300/1500}" >/dev/null
	expect_loads_and_stores big small
	expect_json report 'all(.notes[]; test("lacked its counters") | not)'
}

# The command starts on an efficiency core, and makes its loads on a performance core.
test_an_ordinary_user_is_counted_on_both_kinds_of_core() {
	set_paranoid 2
	$AS_NOBODY taskset -c 1 numatop report --format json -o report -- labload -c 1 -b 500 -n small >/dev/null
	expect_process small '.lma == null and (.cpi | near(2; 0.02))'
	mkfifo -m 666 go
	start_named big taskset -c 1 $AS_NOBODY labload -b 500 -w go
	LOAD=$STARTED
	start_logging $AS_NOBODY numatop report --format json --interval 0.5 --total -p $LOAD -o report
	taskset -pc 2 $LOAD >/dev/null
	echo >go
	wait "$STARTED"
	expect_process big '.lma == 500000'
}

run_tests "$@"
