#!/bin/bash
# Advice about real processes on made-up machines, and what -p follows.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/made_up_machine.sh
. "$REPO/test/lib/made_up_machine.sh"

test_memory_without_cpus_is_left_only_if_it_is_slower() {
	need_made_up_machine
	put_node 0 '' 65536 60000 '10 13'
	put_node 1 "$(cat /sys/devices/system/cpu/online)" 65536 60000 '13 10'
	start_load pattern -m 32,32 chase 0
	allow_both_nodes "$STARTED"
	made_up_report -p "$STARTED" --view advice
	expect_json report '[.advice[] | [.rule, .command]] == [["cpuless_node", null]]'
	put_node_file 1 access0/initiators/read_bandwidth 250000
	put_node_file 0 access0/initiators/read_bandwidth 680000
	made_up_report -p "$STARTED" --view nodes,advice
	expect_json report '.advice == [] and [.nodes[].kind] == ["hbm", "dram"]'
	put_node_file 0 access0/initiators/read_bandwidth 30000
	made_up_report -p "$STARTED" --view advice
	expect_json report "[.advice[] | [.rule, .command]] == [[\"slow_tier\", \"migratepages $STARTED 0 1\"]]"
}

test_a_cached_file_is_named_and_its_command_evicts_it() {
	local file

	need_made_up_machine
	put_node 0 0 16384 12000 '10 21'
	put_node 1 1 16384 12000 '21 10'
	file=$(mktemp -p /var/tmp 'model;XXXX')
	at_end "rm '$file'"
	[ "$(stat -fc %T "$file")" != tmpfs ] || skip "/var/tmp has no page cache"
	head -c 64M /dev/zero >"$file"
	sync "$file"
	start_load file_reader "$file"
	allow_both_nodes "$STARTED"
	made_up_report -p "$STARTED" --view advice
	expect_json report '[.advice[].rule] == ["page_cache"] and (.advice[0].evidence | contains($file))' --arg file "$file"
	kill "$STARTED"
	wait_for is_gone "$STARTED"
	bash -c "$(jq -r '.advice[0].command | sub(" && numactl.*"; "")' report)"
	expect_equal "$(fincore --noheadings --raw --output PAGES "$file")" 0
}

# estimate_triad [fixed]: its pages are on the node of the thread that touched them first.
estimate_triad() {
	start_load triad 64 "$@"
	allow_both_nodes "$STARTED"
	NODE_1_RANGES=$(<"load.$STARTED") LD_PRELOAD=$PWD/pages.so \
		made_up_report -p "$STARTED" --interval 2 --sampler software --view processes,advice
	kill "$STARTED"
	sed -i '$d' mounts
}

# The thread that spins is on node 1, and the barrier's line on node 0.
test_a_spin_at_a_barrier_is_not_remote_traffic() {
	need_made_up_machine
	need_feature software_sampler
	put_node 0 0 16384 12000 '10 21'
	put_node 1 1 16384 12000 '21 10'
	cc -shared -fPIC -o pages.so "$REPO/test/cli/support/made_up_pages.c"
	estimate_triad fixed
	jq -e '.processes[0].lma == null' report >/dev/null || skip "this machine counts"
	echo "measured: fixed: $(jq '.processes[0].remote_pct' report)% remote"
	expect_json report '(.processes[0].remote_pct | near(0; 5)) and .advice == []'
	estimate_triad
	echo "measured: faulty: $(jq '.processes[0].remote_pct' report)% remote"
	expect_json report '.processes[0].remote_pct > 5'
}

test_descendants_are_followed() {
	local parent

	# One FIFO for each step: a reader that reopens one can meet the last writer, and read its end.
	mkfifo go stop
	start_load ticker stranger
	start bash -c 'ticker earlier >ready & read -r <go; ticker later >>ready & read -r <stop; kill $(jobs -p)'
	parent=$STARTED
	wait_for has_matches 1 ready ready
	start_logging numatop report --format json -o report --total --interval 0.2 -p "$parent" --descendants
	echo >go
	wait_for has_matches 2 ready ready
	wait_intervals 2
	echo >stop
	expect_exit "$STARTED" 0
	expect_json report '[.processes[].name] | unique == ["bash", "earlier", "later"]'
	expect_refusal 'needs -p' numatop report --descendants
}

run_tests "$@"
