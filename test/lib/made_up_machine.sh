# shellcheck shell=bash
# Runs the real numatop on real processes, with made-up files over /sys and /proc. The pages of this
# machine are all on node 0, and a test decides on which nodes CPUs 0 and 1 are.

need_made_up_machine() {
	unshare --mount true 2>/dev/null || skip "needs a mount namespace"
	[ "$(cat /sys/devices/system/node/online)" = 0 ] || skip "needs a machine with one node"
	taskset -c 1 true 2>/dev/null || skip "needs CPU 1"
	echo "mount --bind '$PWD/nodes' /sys/devices/system/node" >mounts
}

# put_node ID CPUS TOTAL_MIB FREE_MIB DISTANCES
put_node() {
	mkdir -p "nodes/node$1"
	echo "$2" >"nodes/node$1/cpulist"
	echo "$5" >"nodes/node$1/distance"
	printf "Node $1 %s: %d kB\n" MemTotal $(($3 * 1024)) MemFree $(($4 * 1024)) >"nodes/node$1/meminfo"
}

# put_node_file ID PATH TEXT
put_node_file() {
	mkdir -p "nodes/node$1/${2%/*}"
	echo "$3" >"nodes/node$1/$2"
}

# cover PATH: with the standard input.
cover() {
	local file

	file=$(mktemp -p "$PWD")
	cat >"$file"
	echo "mount --bind '$file' '$1'" >>mounts
}

# allow_both_nodes PID
allow_both_nodes() {
	sed 's/^Mems_allowed_list:.*/Mems_allowed_list:\t0-1/' "/proc/$1/status" | cover "/proc/$1/status"
}

# made_up_report NUMATOP_ARGUMENT...: into the file `report`.
made_up_report() {
	unshare --mount --propagation private sh -ec '. ./mounts; exec "$@"' - \
		numatop report --format json -o report -n 1 --interval 1 "$@"
}
