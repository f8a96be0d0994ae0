#!/bin/bash
# What the kernel says of nodes, devices and its own balancing, on the topology `tiered`.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

# begin COMMAND...: one that ends in `pattern`.
begin() {
	: >out
	start "$@" >out
	LOAD=$STARTED
	wait_for grep -q ready out
}

look() {
	numatop report --format json -o report --total --interval 1 -n 2 -p "$LOAD" --view processes,advice
}

# run_advice RULE: and then all but its program and libraries must be on node 0.
run_advice() {
	look
	expect_json report "[.advice[].rule] == [\"$1\"] and (.advice[0].command | test(\"migratepages\"))"
	cp report first
	bash -c "$(jq -r '.advice[0].command' report)" >/dev/null
	resident_by_node "$LOAD" >resident
	expect_json resident '."0" / add > 0.9'
}

test_nodes_and_devices_are_told_apart() {
	numatop report --format json -o report -n 1 --interval 0.5 --view nodes,devices --record rec
	expect_json report '[.nodes[] | [.kind, .read_bandwidth_bytes_per_s / 1073741824, .read_latency_ns]] ==
		[["dram", 100, 90], ["dram", 100, 90], ["hbm", 400, 110], ["unknown", 25, 300]]'
	expect_json report '[.devices[] | [.address, .class, .node]] ==
		[["0000:41:01.0", "network", 1], ["0000:41:02.0", "storage", 1]]'
	numatop report --format json -o replayed -i rec --view nodes,devices
	expect_json replayed '[.nodes, .devices] == ($live[0] | [.nodes, .devices])' --slurpfile live report
}

test_only_the_slow_node_is_left() {
	stop_numa_balancing
	begin taskset -c 0 pattern -m 16,16 -N 2,2 -u chase 0
	look
	expect_json report '.advice == []'
	kill "$LOAD"
	begin taskset -c 0 pattern -m 16,16 -N 3,3 -u chase 0
	run_advice slow_tier
}

migrated() {
	awk '$1 == "numa_pages_migrated" { print $2 }' /proc/vmstat
}

has_migrated() {
	(($(migrated) >= $1))
}

test_migrated_pages_are_the_kernels() {
	local before rise group=/sys/fs/cgroup/far

	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $group
	at_end "rmdir $group"
	set_kernel /proc/sys/kernel/numa_balancing 1
	begin sh -c 'echo $$ >"$0/cgroup.procs"; exec taskset -c 0 pattern -m 16,16 -N 1,1 -u -s -w chase 0' $group
	watch_from_now --view balancing,group_balancing -p "$LOAD"
	before=$(migrated)
	kill -USR1 "$LOAD"
	wait_for has_migrated $((before + 8000))
	kill -STOP "$LOAD"
	rise=$(($(migrated) - before))
	stop_watching
	echo "measured: $(jq -c '[.balancing[0], .group_balancing[0]]' report) for a rise of $rise"
	expect_json report "[.balancing[0], .group_balancing[0] | .pages_migrated | within_pct($rise; 10)] == [true, true]"
}

test_a_node_full_of_clean_cache_takes_the_pages() {
	stop_numa_balancing
	# The usual reserve would be a tenth of so small a node.
	set_kernel /proc/sys/vm/min_free_kbytes 8192
	set_kernel /proc/sys/vm/watermark_boost_factor 0
	begin taskset -c 0 pattern -m 48,48 -a 4 -N 1,1 -u chase 0
	kill -STOP "$LOAD"
	mkdir filler
	mount -t tmpfs filler filler
	at_end "umount $PWD/filler"
	numactl --membind=0 fallocate -l 250m filler/file
	numactl --membind=0 cat /usr/lib/chromium/chromium >/dev/null
	grep -E 'MemFree|FilePages' /sys/devices/system/node/node0/meminfo
	kill -CONT "$LOAD"
	run_advice node_full
	expect_json first '.advice[0].evidence | contains("Clean page cache holds") and contains("migration reclaims")'
}

test_huge_pages_go_to_their_pool() {
	local node

	stop_numa_balancing
	for node in 0 1; do
		set_kernel /sys/devices/system/node/node$node/hugepages/hugepages-2048kB/nr_hugepages 16
	done
	begin taskset -c 0 pattern -m 1,32 -r 100 -N 0,1 -u -H chase 0
	run_advice remote_memory
	expect_json first '.advice[0].evidence | contains("fit in the pool of node 0")'
}

run_tests "$@"
