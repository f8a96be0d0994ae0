#!/bin/bash
# A node without CPUs, and CPU 3 isolated.
source "$(dirname "$0")/../lib/scenario.sh"

test_a_node_without_cpus_holds_remote_pages() {
	report_json --view processes,nodes,placement -- labload -c 0 -b 1500 -r 20 -N 2 -n tiered
	expect_loads tiered 300000 1200000 0
	expect_json report '.nodes[2] | .cpus == "" and .socket == null and .cpu_pct == null'
	expect_json report '.placement[] | select(.node == 2) | .resident_bytes >= 4194304'
}

test_an_isolated_cpu_has_time_from_proc_and_no_events() {
	start_named alone labload -c 3 -b 0 -r 25
	report_json -n 4 --total --view processes,nodes -l 1 -f log
	expect_text log 'watching 3 CPUs'
	expect_process alone '.rma == null and .attribution == "proc" and (.cpu_pct | near(24; 4))'
	expect_json report '.nodes[1] | .rma == null and .cpu_pct > 30'
	expect_json report 'any(.notes[]; test("isolated CPUs \\(3\\)"))'
}

test_an_isolated_cpu_is_counted_on_request() {
	report_json --isolated-cpus -- labload -c 3 -b 400 -r 25 -n asked
	expect_loads asked 300000 100000 0
}

run_tests "$@"
