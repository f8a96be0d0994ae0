#!/bin/bash
# Contended cache lines, as each sampler shows them.
# shellcheck disable=SC2016,SC2086
source "$(dirname "$0")/../lib/scenario.sh"

# The contended accesses are then a tenth of all operations. Unfiltered samples need that many.
DENSE='-s 100000'

expect_false_sharing() {
	expect_json report '.lines | length == 1 and (.[0] | .kind == "false" and .offsets == [0, 8] and
		(.tids | length) == 2 and .variable == "shared_counters" and
		(.functions | sort) == ["bump_first", "bump_second"] and .hitm > 0 and .stores > 0)'
}

# Neoverse says only that another chip served a load, so the line is known from the page's node.
test_false_sharing_across_sockets() {
	local density=$DENSE

	# A finding takes a tenth of all sampled loads, and there SPE has no filter.
	! is_arm || density='-s 200000'
	stop_numa_balancing
	report_json --view lines,offsets,variables,levels,advice -- labshare false $density -b 600
	expect_false_sharing
	expect_json report '([.offsets[] | [.offset, .symbol]] | unique) == [[0, "bump_first"], [8, "bump_second"]] and
		[.variables[].variable | strings] == ["shared_counters"] and
		(.lines[0] | .hitm >= 0.95 * .loads) and
		(.levels[] | select(.op == "load") | .remote_cache >= 0.95 * (.samples - .l1)) and
		[.advice[].rule] == ["bouncing_lines"]'
	# The arm64 guests have no libdw.
	is_arm || expect_json report '(.lines[0].members | sort) == ["shared_counters[0]", "shared_counters[1]"] and
		(.advice[0].evidence | test("They use shared_counters"))'
}

# From Zen 4 on, these loads never miss the L3 cache.
test_false_sharing_within_a_core_complex() {
	report_json --view lines -- labshare false $DENSE -c 1
	expect_false_sharing
}

test_true_sharing() {
	report_json --view lines -- labshare true $DENSE -b 400
	expect_json report '[.lines[] | [.kind, .offsets]] == [["true", [0]]]'
}

test_sharing_between_processes() {
	local kind

	for kind in false true; do
		report_json --view lines -- labshare $kind $DENSE -p -b 400
		expect_json report '.lines | length == 1 and (.[0] | .kind == $kind and (.pids | length) == 2 and
			(.address | IN("0x300000000", "0x400000000")))' --arg kind $kind
	done
}

test_a_cpu_that_cannot_tell_hitm_gives_no_zero() {
	report_json --view lines,functions -- labshare false $DENSE -b 400
	expect_json report '.lines == [] and any(.functions[]; .loads > 0) and all(.functions[]; .hitm == null) and
		any(.notes[]; test("No HITM or contended lines: this CPU"))'
}

test_an_ibs_store_has_its_source() {
	stop_numa_balancing
	report_json --view levels -- labshare false -b 600
	expect_json report '.levels[] | select(.op == "store") | .unknown == 0 and .local_dram > 0 and .remote_dram > 0'
}

if (($# == 0)); then
	case $LAB_MODEL in
	zen3 | kunpeng) set -- a_cpu_that_cannot_tell_hitm_gives_no_zero ;;
	*) set -- false_sharing_across_sockets false_sharing_within_a_core_complex true_sharing \
		sharing_between_processes ;;
	esac
	[[ $LAB_MODEL != zen[45] ]] || set -- "$@" an_ibs_store_has_its_source
fi
run_tests "$@"
