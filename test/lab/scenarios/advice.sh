#!/bin/bash
# Each fault is provoked, its printed command is run, and the finding must then be gone.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"
source "$REPO/test/lib/screen.sh"

LOADS=

# begin COMMAND...: one that ends in `pattern`.
begin() {
	stop_numa_balancing
	: >out
	# Emulated, numatop and this script would leave node 1 no idle CPU to advise.
	taskset -pc 0,1 $BASHPID >/dev/null
	start taskset -c 0-3 "$@" >out
	LOAD=$STARTED
	LOADS+=${LOADS:+,}$LOAD
	wait_for grep -q ready out
}

look() {
	numatop report --format json -o report --total --interval 1 -n 2 --sampler software \
		--view processes,advice,node_matrix -p "$LOADS"
}

remote_share() {
	jq '[.processes[] | select(.name == "pattern")][0].remote_pct' report
}

# expect_first RULE COMMAND_PATTERN
expect_first() {
	expect_json report ".advice[0] | .rule == \"$1\" and .pid == $LOAD and (.command | test(\"$2\"))"
	FIX=$(jq -r '.advice[0].command' report)
}

# expect_cure RULE COMMAND_PATTERN
expect_cure() {
	local before

	look
	expect_first "$@"
	before=$(remote_share)
	bash -c "$FIX" >/dev/null
	look
	echo "measured: $1: $before% remote, and $(remote_share)% after: $FIX"
	expect_process pattern '.remote_pct != null and .remote_pct < 10'
	expect_json report '.advice == []'
}

test_threads_go_to_their_memory() {
	begin taskset -c 0 pattern -m 4,4 -N 1,1 -u chase 0
	expect_cure remote_memory '^taskset -acp 2-3 '
}

test_memory_comes_to_its_threads() {
	begin taskset -c 0 pattern -m 4,4 -N 0,1 -u -r 50 chase 0
	expect_cure remote_memory '^migratepages '
}

test_first_touch_is_cured_by_interleaving() {
	local spread='[.node_matrix[] | select(.mem_node == 0).share_pct] | add' thread cpu=0

	spread_threads() {
		for thread in /proc/"$LOAD"/task/*; do
			taskset -cp $((cpu++ % 2 * 2)) "${thread##*/}" >/dev/null
		done
	}
	begin taskset -c 0 pattern -m 4,4 -s -t 2 chase 0
	spread_threads
	look
	expect_first first_touch '^numactl --interleave=all -- pattern '
	expect_json report "$spread > 90"
	kill "$LOAD"
	LOADS=
	begin bash -c "exec $FIX"
	spread_threads
	look
	echo "measured: first_touch: $(jq "$spread" report)% goes to node 0 after: $FIX"
	expect_json report "$spread | near(50; 12)"
	expect_json report '.advice == []'
}

test_bouncing_threads_are_pinned() {
	begin pattern -m 4,4 -N 1,1 -u -b chase 0
	expect_cure bouncing_threads '^taskset -acp 2-3 '
}

test_a_full_node_spills() {
	mkdir filler
	mount -t tmpfs -o size=2g filler filler
	at_end "umount $PWD/filler"
	numactl --preferred=0 fallocate -l 1g filler/file
	begin taskset -c 0 pattern -m 96,4 -a 4 -r 100 chase 0
	expect_cure node_full '^taskset -acp 2-3 .* migratepages '
}

test_a_cpuset_is_named_and_quoted() {
	local group='/sys/fs/cgroup/a b;$(touch ran)'

	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$group"
	at_end "rmdir '$group'"
	echo 1 >"$group/cpuset.mems"
	begin sh -c 'echo $$ >"$0/cgroup.procs"; exec taskset -c 0 pattern -m 4,4 chase 0' "$group"
	expect_cure forced_placement '^echo 1,0 >.*cpuset.mems && migratepages '
	[ ! -e ran ] || fail "the cgroup's name was run"
}

test_a_policy_is_named() {
	begin numactl --physcpubind=0 --membind=1 pattern -m 4,4 chase 0
	look
	expect_json report '.advice[0].evidence | contains("policy is bind:1")'
	expect_cure forced_placement '^taskset -acp 2-3 '
}

test_a_healthy_machine_gets_no_advice() {
	begin numactl --cpunodebind=1 --membind=1 pattern -m 4,4 -n bound chase 0
	begin taskset -c 0 pattern -m 4,64 -N 0,1 -r 0 chase 0
	begin taskset -c 0 pattern -m 4,4 -N 1,1 -n asleep -w chase 0
	look
	expect_process pattern '.remote_pct != null'
	expect_json report '.advice == []'
}

test_the_screen_says_it() {
	begin taskset -c 0 pattern -m 4,4 -N 1,1 -u chase 0
	screen_open 100 24 'numatop --interval 2'
	screen_expect 'pattern runs on node 0'
	screen_press A 'remote_memory'
	screen_expect "taskset -acp 2-3 $LOAD"
}

run_tests "$@"
