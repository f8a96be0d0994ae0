#!/bin/bash
# Objects with known shares, of which some were first touched on the wrong node.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

# follow MISPLACED [PREFIX...]
follow() {
	local options=() mode=()

	stop_numa_balancing
	# An emulated profiler cannot keep up with the timer of -s high.
	[[ $LAB_MODEL != nopmu && $# = 1 ]] || options=(--sampler software) mode=(timer)
	"${@:2}" numatop report "${options[@]}" --format json -o report --view objects,advice -- \
		labobjects "$1" "${mode[@]}"
	jq -r '"measured: \([.objects[:3][] | [.name, .samples, .access_pct, .remote_pct]]) \([.advice[] | .rule, .evidence])"' report
	expect_json report 'all(.notes[]; test("only by their first touch") | not)'
	expect_json report '[.objects[:3][] | [.name, .size_bytes]] == (["make_first", "make_second", "make_third"] | map([., 4194304]))'
	expect_json report '[.objects[:3][].access_pct] as [$a, $b, $c] | ($a | near(60; 4)) and ($b | near(28; 4)) and ($c | near(12; 4))'
}

test_one_small_object_is_misplaced() {
	follow 3
	expect_json report '[.objects[:3][] | [.first_toucher, .first_touch_nodes, .page_nodes, .remote_pct > 90]] ==
		[["fill_near", [0], [0], false], ["fill_near", [0], [0], false], ["fill_far", [1], [1], true]]'
	expect_json report '[.advice[] | [.rule, .command, [.evidence | scan("make_[a-z]+")]]] == [["misplaced_objects", null, ["make_third"]]]'
	expect_json report '.advice[0].evidence | test("\\(4 MiB\\) was first touched by fill_far on node 1, and threads on node 0 make (9.|100)%")'
}

test_a_finding_about_the_process_names_its_misplaced_objects() {
	follow 13
	expect_json report '[.advice[].evidence | scan("make_[a-z]+")] == ["make_first", "make_third"]'
}

test_the_faults_of_numa_balancing_are_no_first_touch() {
	set_kernel /proc/sys/kernel/numa_balancing 1
	numatop report --sampler software --format json -o report --view objects,nodes -- labobjects 1 timer
	expect_json report '.nodes[0].machine_hint_faults > 500'
	expect_json report '.objects[0] | [.name, .first_toucher, .first_touch_nodes] == ["make_first", "fill_far", [1]]'
}

test_an_ordinary_user_has_objects_too() {
	set_paranoid 2
	chmod 777 .
	# shellcheck disable=SC2086
	follow 0 $AS_NOBODY
	expect_json report '.advice == [] and all(.objects[:3][]; .first_toucher == "fill_near")'
}

run_tests "$@"
