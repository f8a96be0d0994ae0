#!/bin/bash
# Other users hold the counters. A figure stays right, or it is withheld and the gap is shown.
source "$(dirname "$0")/../lib/scenario.sh"

# hog COUNT [pinned|flexible]: of CPU 0's six counters. numatop needs four.
# The stand-in for spr has eleven, so five more are held there.
hog() {
	local count=$1

	[ "$LAB_KERNEL" != real ] || set_kernel /proc/sys/kernel/nmi_watchdog 0
	[ "$LAB_MODEL" != spr ] || count=$((count + 5))
	start counterhog 0 "$count" "${@:2}" >hog.out
	wait_for grep -q ready hog.out
}

test_a_watchdog_leaves_counting_exact() {
	hog 2
	report_json -s high -- sh -c "$PAIR"
	expect_loads near 200000 1800000 0.1
	expect_loads far 1800000 200000 0.1
}

test_pinned_competitors_withhold_counts_but_not_time() {
	hog 3
	# Each is born on its CPU. On a slow host, starting up on another is over a tenth of its time.
	report_json --view processes,nodes -- sh -c '
		taskset -c 0 sh -c "labload -b 1500 -r 25 -n starved & wait" &
		taskset -c 1 sh -c "labload -b 1500 -r 25 -n free & wait"; wait'
	expect_process starved '.rma == null and .lma == null and .remote_pct == null and .coverage_pct < 10'
	# Each batch waits for a tick of 1 ms.
	expect_process starved '.cpu_s > 1.4'
	expect_loads free 375000 1125000 0
	expect_json report '.nodes[0].rma == null and any(.notes[]; test("Other users hold"))'
}

test_a_passing_competitor_leaves_a_gap_and_no_heir() {
	watch_from_now -s high --view processes,nodes
	hog 3
	labload -c 0 -b 300 -r 100 -n during >/dev/null
	kill "$STARTED"
	wait_for grep -q 'CPU 0: exact time' log
	wait_for sh -c 'grep "CPU 0:" log | tail -n 1 | grep -q "exact,"'
	labload -c 0 -b 300 -r 0 -n heir >/dev/null
	stop_watching
	expect_loads heir 0 300000 0
	expect_json report 'all(.processes[]; .rma == null or .rma == 0)'
	expect_json report '.nodes[0] | .rma == null and .coverage_pct < 95'
}

test_multiplexing_withholds_counts_but_not_shares() {
	hog 4 flexible
	report_json -- sh -c "$PAIR"
	show_measured near far
	expect_process near '.attribution != "exact" and .coverage_pct < 80 and (.remote_pct | near(10; 7))'
	expect_process far '.attribution != "exact" and .coverage_pct < 80 and (.remote_pct | near(90; 7))'
	expect_process far '.rma == null and .lma == null'
}

run_tests "$@"
