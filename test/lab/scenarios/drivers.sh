#!/bin/bash
# What differs between CPUs under their real drivers: which events fit together, and at what rate
# the sampler runs. The NMI watchdog holds a counter throughout.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

PEAK=/sys/module/fakepmu/parameters/peak_interrupts
SHORT_PAIR='labload -c 0 -b 200 -r 10 -n near & labload -c 0 -b 200 -r 90 -n far; wait'

needs_interrupts() {
	! is_arm || skip "an SPE record costs no interrupt"
}

# Returns once the model has forgotten the interrupts of earlier tests.
reset_peak() {
	sleep 1
	is_arm || echo 0 >$PEAK
}

expect_a_safe_peak() {
	echo "measured: at most $(<$PEAK) interrupts a second"
	(($(<$PEAK) > 0 && $(<$PEAK) <= 10000)) || fail "a CPU was asked for $(<$PEAK) interrupts in a second"
}

test_counts_are_exact_beside_the_watchdog_the_sampler_and_each_event() {
	local event

	is_arm || expect_text /proc/sys/kernel/nmi_watchdog '^1$'
	for event in load rma lma cycles instructions; do
		[[ $event != lma ]] || counts_lma || continue
		report_json --view processes,levels,chains --event $event -- sh -c "$SHORT_PAIR"
		expect_json report '
			(process("near") | .rma == 20000 and .lma == $near) and
			(process("far") | .rma == 180000 and .lma == $far) and
			any(.chains[]; .event == $event or $event == "load") and
			all(.notes[]; test("Other users|lacked its counters") | not)' --arg event $event \
			--argjson near "$(counts_lma && echo 180000 || echo null)" \
			--argjson far "$(counts_lma && echo 20000 || echo null)"
	done
}

# A busy CPU makes 500 million stores a second, and the workload at most a million misses.
test_the_sampler_is_safe_and_useful_from_the_first_second() {
	start_named steady labload -c 0 -b 0 -r 25
	reset_peak
	report_json -n 10 --total --view levels,matrix -p "$STARTED"
	jq -r "$JSON_DEFINITIONS"'"measured: \(loads.samples) load samples in \(.interval_s) s, \(.matrix[1].share_pct)% remote"' report
	is_arm || expect_a_safe_peak
	expect_json report 'loads | .samples >= 500'
	# Zen 3 cannot filter, so only one of its load samples in a hundred is a miss.
	[ "$LAB_MODEL" = zen3 ] ||
		expect_json report '(loads | .local_dram + .remote_dram >= 2000) and
			(.matrix[1] | .mem_node == 1 and (.share_pct | near(25; 4)))'
}

# On an idle machine the periods fall as far as they may. Then misses come at 100 million a second.
# Until numatop reacts, the peak depends on the guest's speed, so it is only shown.
test_a_burst_after_a_calm_is_tamed_and_reads_a_quarter_remote() {
	local size=100000

	# Zen 3 samples any operation, so it needs a larger share of misses.
	[ "$LAB_MODEL" != zen3 ] || size=400000
	watch_from_now --view matrix
	reset_peak
	start_named burst labload -c 0 -b 0 -s $size -r 25
	wait_intervals 2
	is_arm || echo "measured: at most $(<$PEAK) interrupts a second as the burst began"
	reset_peak
	wait_intervals 2
	stop_watching
	is_arm || expect_a_safe_peak
	jq -r '"measured: \([.matrix[].samples] | add) samples, \(.matrix[1].share_pct)% remote"' report
	expect_json report '.matrix[1] | .mem_node == 1 and (.share_pct | near(25; 4))'
}

# At this rate the kernel stops an event at each sample. Sapphire Rapids' is a group's member.
test_a_throttled_sampler_goes_on() {
	needs_interrupts
	set_kernel /proc/sys/kernel/perf_event_max_sample_rate 1
	report_json --view levels -- labload -c 0 -b 1000 -s 100000
	expect_json report '(loads | .samples >= 10) and any(.notes[]; test("throttled the sampler"))'
}

test_a_stopped_numatop_leaves_no_storm_of_stores() {
	needs_interrupts
	watch_from_now --view levels
	wait_intervals 1
	kill -STOP "$WATCHER"
	reset_peak
	labload -c 0 -b 1000 >/dev/null
	expect_a_safe_peak
}

run_tests "$@"
