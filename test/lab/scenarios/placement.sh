#!/bin/bash
# Where a process runs and where its pages are, and the choice of processes.
source "$(dirname "$0")/../lib/scenario.sh"

test_placement_equals_numa_maps_and_moves_no_page() {
	local before

	stop_numa_balancing
	mkfifo go
	start labload -c 3 -b 0 -r 50 -n placed -w go
	echo >go
	before=$(resident_by_node "$STARTED")
	taskset -c 0 numatop report --format json -n 1 --interval 1 -p "$STARTED" --view placement -o report
	expect_json report "[.placement[].resident_bytes] == ($before | [.[\"0\", \"1\"]])"
	expect_json report 'all(.placement[]; .resident_bytes >= 4194304 and .resident_method == "counted")'
	expect_json report '[.placement[].cpu_s] | .[0] == 0 and .[1] > 0.5'
	expect_equal "$(resident_by_node "$STARTED")" "$before"
}

test_a_cgroup_includes_its_descendants_and_exited_tasks() {
	local group=/sys/fs/cgroup/lab

	mkdir -p $group/inner $group-sibling
	at_end "rmdir $group/inner $group $group-sibling"
	watch_from_now --cgroup /lab
	sh -c "echo \$\$ >$group/inner/cgroup.procs; exec labload -c 0 -b 200 -r 25 -n member"
	sh -c "echo \$\$ >$group-sibling/cgroup.procs; exec labload -c 0 -b 200 -r 25 -n stranger"
	stop_watching
	expect_json report '[.processes[].name] == ["member"]'
	expect_loads member 50000 150000 0
}

test_a_command_ends_with_a_verdict() {
	numatop report -- labload -c 0 -b 1000 -r 90 >printed
	sed -n '/^Verdict:/,$p' printed >verdict
	expect_text verdict 'labload runs on node 0'
	expect_text verdict 'Try: +numactl '
}

run_tests "$@"
