#!/bin/bash
# POWER under its own driver: two events make RMA, and the sampler needs counter 4.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

test_the_machine_is_known() {
	numatop doctor --format json >doctor.json
	expect_equal "$(getconf PAGESIZE)" 65536
	expect_json doctor.json '.uarch == $model and .is_virtual and
		([.features[] | select(.available).name] | contains(["rma", "lma", "cpi"]))' --arg model "$LAB_MODEL"
	expect_json doctor.json '.features[] | select(.name == "hardware_sampler") | .available == ($model != "power8")' \
		--arg model "$LAB_MODEL"
}

# Half of the busy CPU's loads miss.
test_samples_have_levels_and_latencies() {
	[ "$LAB_MODEL" != power8 ] || skip "POWER8 has no mem-loads"
	report_json --view processes,levels,matrix -- labload -c 0 -b 2000 -s 100000 -r 25 -n steady
	jq -r '"measured: \([.matrix[].samples] | add) samples, \(.matrix[1].share_pct)% remote"' report
	expect_json report '.matrix | map(select(.cpu_node == 0 and .share_pct)) |
		map([.mem_node, .latency_cycles]) == [[0, 200], [1, 400]] and (.[1].share_pct | near(25; 4))'
	expect_json report 'all(.notes[]; test("Other users|lacked its counters") | not)'
	if [ "$LAB_MODEL" = power9 ]; then
		expect_process steady '.rma == null and (.remote_pct | near(25; 4))'
		expect_json report 'any(.notes[]; test("POWER9 has one counter for both"))'
	else
		expect_loads steady 50000000 150000000 0
	fi
}

# Its lines have 128 bytes. Without stores, nothing shows that the sharing is false.
test_a_contended_line_is_found() {
	[ "$LAB_MODEL" != power8 ] || skip "POWER8 has no mem-loads"
	report_json --view lines -- labshare false -s 100000 -b 600
	expect_json report '.lines | length == 1 and (.[0] | .kind == "unknown" and .variable == "shared_counters" and
		(.address | test("[08]0$")) and .offsets[1] - .offsets[0] == 8)'
}

test_chains_leave_the_counts_exact() {
	local event

	for event in cycles instructions; do
		report_json --view processes,chains --event $event -- labload -c 0 -b 400 -r 25 -n steady
		expect_loads steady 100000 300000 0
		expect_json report 'any(.chains[]; .event == $event and any(.frames[]; . == "run_batches"))' --arg event $event
	done
}

run_tests "$@"
