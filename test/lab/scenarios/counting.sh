#!/bin/bash
# Each process gets its own loads, while two share a CPU and short-lived ones fork on it.
source "$(dirname "$0")/../lib/scenario.sh"
source "$REPO/test/lib/screen.sh"

count_pair() {
	start churn 0 50
	report_json --view processes,nodes "$@" -- sh -c "$PAIR"
	show_measured near far
}

test_high_is_within_a_thousandth() {
	count_pair -s high
	expect_loads near 200000 1800000 0.1
	expect_loads far 1800000 200000 0.1
	expect_json report '[.nodes[].rma] == [2000000, 0]'
}

test_default_is_within_a_hundredth() {
	count_pair
	expect_loads near 200000 1800000 1
	expect_loads far 1800000 200000 1
}

test_low_gives_the_share_within_five_points() {
	count_pair -s low
	echo "measured: node 0 has an RMA of $(jq .nodes[0].rma report)"
	expect_process near '.attribution == "statistical"'
	# POWER's counters stop for a moment whenever they get a new period, which the emulator stretches.
	expect_json report ".nodes[0].rma | within_pct(2000000; $([[ $LAB_MODEL == power* ]] && echo 1 || echo 0))"
	if counts_lma; then
		expect_process near '.remote_pct | near(10; 5)'
		expect_process far '.remote_pct | near(90; 5)'
	else
		expect_process near '.rma | near(200000; 100000)'
		expect_process far '.rma | near(1800000; 100000)'
	fi
}

# The last slice of each has no TID, and most of its loads are in that slice.
test_short_lived_threads_keep_their_loads() {
	report_json -s high --view processes,threads -- labload -c 1 -b 400 -r 25 -t 100 -n brief
	expect_loads brief 100000 300000 0
	expect_json report '[.threads[] | select(.tid and .tid != .pid)] | length == 100'
	expect_json report '[.threads[] | select(.tid and .tid != .pid) | .rma] | add >= 95000'
}

test_turbo_moves_cpi_only_without_invariant_cycles() {
	local cpi=2

	case $LAB_MODEL in zen3 | kunpeng | neoverse | power*) cpi=3 ;; esac
	set_module turbo_pct 150
	start_named steady labload -c 1 -b 0
	report_json -n 4 --total --view processes,threads -p "$STARTED"
	expect_process steady ".cpi | near($cpi; 0.01)"
	# Two such threads would be 50%. Core cycles would make this one 37%.
	expect_process steady '.cpu_pct | near(24; 3)'
}

# field_of FILE NAME INDEX: from the last row that names it.
field_of() {
	awk -v name="$2" -v at="$3" '$1 ~ /^[0-9]+$/ && $2 == name { field = $at } END { print field }' "$1"
}

test_screen_and_dump_show_the_shares() {
	local name truth

	start churn 0 50
	start labload -c 0 -b 0 -r 10 -n near
	start labload -c 0 -b 0 -r 90 -n far
	screen_open 120 24 'numatop --interval 2 -d dump'
	wait_for has_matches 3 '^\*\*\*' dump
	screen_keys Space
	screen_expect PAUSED
	cp dump seen
	if ! counts_lma; then
		echo "[$(field_of screen near 4), $(field_of screen far 4)]" >shares
		expect_json shares '(.[0] | near(10; 7)) and (.[1] | near(90; 7))'
		expect_text screen 'PROC +RMA\(K\) +REMOTE%'
		screen_press '?' 'No LMA: .* has no event for local memory'
		expect_text seen ' far +[0-9]+\.[0-9] +- +- '
		return
	fi
	for name in near far; do
		[ $name = near ] && truth=10 || truth=90
		echo "[$(field_of screen $name 6), $(field_of seen $name 3), $(field_of seen $name 4)]" >shares
		expect_json shares "(.[0] | near($truth; 1)) and (100 * .[1] / (.[1] + .[2]) | near($truth; 1))"
	done
}

run_tests "$@"
