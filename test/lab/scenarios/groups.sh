#!/bin/bash
# Groups in real cgroups, and the parts of a process's memory.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

# load_in CGROUP LABLOAD_ARGUMENT...
load_in() {
	mkdir -p "/sys/fs/cgroup/$1"
	sh -c 'echo $$ >"/sys/fs/cgroup/$0/cgroup.procs"; exec labload -c 0 "$@"' "$@" >/dev/null
}

# expect_group NAME KIND PROCESSES REMOTE LOCAL
expect_group() {
	expect_json report "[.groups[] | select(.name == \"$1\") | [.kind, .processes, .rma, .lma]]
		== [[\"$2\", $3, $4, $5]]"
}

test_a_group_is_the_sum_of_its_exited_tasks() {
	local id uid=0f3c2a1e-5b6d-4e7f-8a9b-0c1d2e3f4a5b pod

	id=$(printf 'c0ffee%058d' 1)
	pod=kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod${uid//-/_}.slice
	mkdir -p "/var/log/pods/shop_cart-7d9_$uid"
	watch_from_now --view groups
	load_in system.slice/db.service -b 200 -r 25
	load_in system.slice/db.service/workers -b 100 -r 50 -t 2
	load_in "system.slice/docker-$id.scope" -b 100 -r 10
	load_in "$pod/cri-containerd-${id/c/a}.scope" -b 100 -r 90
	load_in "$pod/cri-containerd-${id/c/b}.scope" -b 100 -r 70
	load_in 'machine.slice/machine-qemu\x2d3\x2dweb\x2d1.scope/libvirt/vcpu0' -b 100 -r 40
	stop_watching
	expect_group db.service systemd 2 100000 200000
	expect_group c0ffee000000 docker 1 10000 90000
	expect_group shop/cart-7d9 pod 2 160000 40000
	expect_group web-1 vm 1 40000 60000
}

test_placement_agrees_with_numastat() {
	local part

	stop_numa_balancing
	set_kernel /sys/devices/system/node/node1/hugepages/hugepages-2048kB/nr_hugepages 4
	start pattern -m 12,8 -N 0,1 -H -w chase 0 >out
	wait_for grep -q ready out
	numatop report --format json -n 1 --interval 0.5 -p "$STARTED" --view placement -o report
	numastat -p "$STARTED" >theirs
	expect_json report '[.placement[].huge_bytes] == [0, 8388608]'
	for part in Huge:huge Heap:heap Stack:stack Total:resident; do
		expect_json report "[.placement[].${part#*:}_bytes / 1048576] as [\$a, \$b] |
			$(awk -v row="${part%:*}" '$1 == row {
				printf "($a | near(%s; 0.011)) and ($b | near(%s; 0.011))", $2, $3 }' theirs)"
	done
}

run_tests "$@"
