#!/bin/bash
# doctor --self-test on this machine. The lab has the nodes and the PMUs.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

need_buffer() {
	! grep -aq 'is left out' "$1" || skip "a node has no room for the buffer"
}

test_one_node_runs_the_local_half() {
	[ ! -e /sys/devices/system/node/node1 ] || skip "there are several nodes"
	need_feature software_sampler
	numatop doctor --self-test --format json >report
	need_buffer report
	expect_json report '[.checks[].name] == ["counters", "hardware_sampler", "software_sampler", "bandwidth"]'
	expect_json report '.checks[] | .remote.result == "skip" and (.result == "pass" or .reason != null)'
	expect_json report '.checks[2].local | .remote_pct == 0 or (.reason | test("too busy"))'
	expect_json report '.remote_node == null and (.notes | any(test("one node")))'
	# A cache would be faster.
	expect_json report '.latency | length == 1 and .[0].latency_ns > 30'
}

test_without_perf_events_only_latency_is_measured() {
	denyperf numatop doctor --self-test >report
	need_buffer report
	has_matches 4 '^[a-z_]+ +skip: .' report
	expect_text report '^  from node [0-9]+ +[0-9]+'
	expect_text report '^Nothing could be checked'
}

test_it_keeps_to_its_cpus() {
	local cpu

	cpu=$(grep Cpus_allowed_list /proc/self/status | grep -oE '[0-9]+$')
	taskset -c "$cpu" denyperf numatop doctor --self-test --format json >report
	expect_json report ".cpu == $cpu"
}

test_a_refused_buffer_is_a_skip() {
	(ulimit -v 60000 && numatop --version >/dev/null) || skip "numatop needs more address space"
	(ulimit -v 60000 && numatop doctor --self-test --format json >report)
	expect_json report '.result == "skip" and (.notes | any(test("is left out")))'
}

test_refusals() {
	expect_refusal 'not on --sysroot' numatop doctor --self-test --sysroot /
	expect_refusal 'not an option' numatop report --self-test
	expect_refusal 'text or json' numatop doctor --self-test --format csv
}

run_tests "$@"
