#!/bin/bash
# A virtual machine without a PMU, whose node 1 has CPUs and no memory.
source "$(dirname "$0")/../lib/scenario.sh"

test_time_is_exact_by_node_and_counts_are_unknown() {
	start taskset -c 2 sh -c 'while :; do :; done'
	wait_for grep -qx sh "/proc/$STARTED/comm"
	report_json -n 2 --total -p "$STARTED" --view processes,nodes,placement
	expect_process sh '.rma == null and .lma == null and .cpi == null and .attribution == "exact"'
	expect_json report '[.placement[].cpu_s] | .[0] == 0 and .[1] > 0.8'
	expect_json report '.nodes[1] | .mem_total_bytes == 0 and .cpu_pct > 40 and .rma == null'
	expect_json report 'any(.notes[]; test("no PMU"))'
}

run_tests "$@"
