#!/bin/bash
# doctor --self-test: it passes on a sound PMU, fails on a wrong one, and keeps to its cgroup.
# shellcheck source=../lib/scenario.sh
source "$(dirname "$0")/../lib/scenario.sh"

# self_test STATUS: into the file `report`.
self_test() {
	(expect_status "$1" numatop doctor --self-test --format json -o report) || fail "$(cat report)"
}

# enter_cgroup FILE VALUE: moves the test into a new cgroup with that setting.
enter_cgroup() {
	local group=/sys/fs/cgroup/self-test

	echo "+${1%.*}" >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$group"
	at_end "echo 0 >/sys/fs/cgroup/cgroup.procs; rmdir $group"
	echo "$2" >"$group/$1"
	echo 0 >"$group/cgroup.procs"
}

test_a_sound_machine_passes() {
	set_module chases 1
	self_test 0
	expect_json report '.result == "pass" and [.cpu_node, .local_node, .remote_node] == [0, 0, 1]'
	expect_json report "[.checks[] | .local, .remote | .result] ==
		[\"$(counts_lma && echo pass || echo skip)\", (range(7) | \"pass\")]"
	expect_json report '.checks[0].remote.rma_per_load | near(1; 0.1)'
	# The stand-in for HBM adds 16.
	expect_json report '.checks[3] | .local, .remote | .bytes_per_load | near(64; 6) or near(80; 6)'
	expect_json report '[.latency[] | select(.latency_ns > 0) | [.cpu_node, .mem_node]] | sort ==
		[[0, 0], [0, 1], [1, 0], [1, 1]]'
}

test_swapped_nodes_fail() {
	set_module chases 1
	set_module swap_nodes 1
	self_test 3
	expect_json report '.result == "fail" and (.checks | map({(.name): .result}) | add) ==
		{counters: "fail", hardware_sampler: "fail", software_sampler: "pass", bandwidth: "fail"}'
	expect_json report '.checks[0] | .local.result == "fail" and .remote.result == "fail"'
}

test_a_cpuset_leaves_one_half() {
	set_module chases 1
	enter_cgroup cpuset.mems 1
	self_test 0
	expect_json report '[.cpu_node, .local_node, .remote_node] == [1, 1, null]'
	expect_json report '.checks[] | .local.result == "pass" and .remote.result == "skip"'
	expect_json report '.notes | any(test("Node 0 is left out: the cpuset"))'
}

test_a_memory_limit_is_kept() {
	enter_cgroup memory.max 60M
	self_test 0
	expect_json report '.result == "skip" and .latency == [] and (.notes | any(test("limit")))'
}

run_tests "$@"
