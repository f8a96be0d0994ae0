#!/bin/bash
# Nehalem has one offcore register, so LMA and RMA take turns.
source "$(dirname "$0")/../lib/scenario.sh"

test_alternating_counts_are_scaled_and_marked() {
	report_json --interval 10 -- labload -c 0 -b 4000 -r 25 -n turns
	show_measured turns
	expect_process turns '.attribution == "statistical" and (.coverage_pct | near(50; 15))'
	expect_process turns '.remote_pct | near(25; 5)'
	expect_loads turns 1000000 3000000 20
	expect_json report 'all(.notes[]; test("Other users") | not)'
}

run_tests "$@"
