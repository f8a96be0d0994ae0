#!/bin/bash
# Nehalem has one offcore register, so LMA and RMA take turns.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

test_alternating_counts_are_scaled_and_marked() {
	report_json --interval 10 -- labload -c 0 -b 4000 -r 25 -n turns
	show_measured turns
	expect_process turns '.attribution == "statistical" and (.coverage_pct | near(50; 15))'
	expect_process turns '.remote_pct | near(25; 5)'
	expect_loads turns 1000000 3000000 20
	expect_json report 'all(.notes[]; test("Other users") | not)'
}

test_each_event_leaves_the_counts_and_blames_nobody() {
	local event

	for event in rma lma cycles instructions; do
		report_json --interval 10 --view processes,chains --event $event -- labload -c 0 -b 1000 -r 25
		expect_json report 'any(.chains[]; .event == $event) and (process("labload").remote_pct | near(25; 10)) and
			all(.notes[]; test("[Oo]ther .*users") | not)' --arg event $event
	done
}

test_pebs_gives_a_quarter_remote() {
	report_json --view matrix -- labload -c 0 -b 2000 -r 25
	expect_json report '.sampling.sampler == "PEBS" and (.matrix[1].share_pct | near(25; 4))'
}

run_tests "$@"
