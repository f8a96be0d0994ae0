# shellcheck shell=bash
# Made-up copies of /proc and /sys, in the directory `root`.

# put PATH TEXT
put() {
	mkdir -p "root/${1%/*}"
	printf '%b\n' "$2" >"root/$1"
}

# write_cpuinfo VENDOR FAMILY MODEL STEPPING_MIDR_OR_PVR
write_cpuinfo() {
	if [ "$1" = arm64 ]; then
		printf 'processor\t: 0\nCPU implementer\t: 0x%02x\nCPU architecture: 8\n' $(($4 >> 24))
		printf 'CPU variant\t: 0x%x\nCPU part\t: 0x%03x\nCPU revision\t: %d\n' \
			$(($4 >> 20 & 15)) $(($4 >> 4 & 0xfff)) $(($4 & 15))
	elif [ "$1" = powerpc ]; then
		printf 'processor\t: 0\ncpu\t\t: POWER, altivec supported\nrevision\t: 2.0 (pvr %04x %04x)\n' \
			$(($4 >> 16)) $(($4 & 0xffff))
	else
		printf 'processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\n' "$1" "$2" "$3"
		printf 'model name\t: Some CPU\nstepping\t: %d\n' "$4"
	fi >root/proc/cpuinfo
}

# A Zen 4 with an offline CPU, a gap in the node ids and a node without CPUs.
make_sysroot() {
	local nodes=sys/devices/system/node cpus=sys/devices/system/cpu cpu

	mkdir -p root/proc
	write_cpuinfo AuthenticAMD 0x19 0x11 1
	put $cpus/online 0-2
	for cpu in 0 1 2; do
		put $cpus/cpu$cpu/topology/physical_package_id $((cpu / 2))
	done
	put $nodes/node0/cpulist 0-1
	put $nodes/node0/distance '10 32 50'
	put $nodes/node0/meminfo 'Node 0 MemTotal: 2097152 kB\nNode 0 MemFree: 1048576 kB'
	put $nodes/node2/cpulist 2-3
	put $nodes/node2/distance '32 10 60'
	put $nodes/node10/cpulist ''
}

# put_pmu NAME TYPE CPUMASK [FIELD=BITS | ALIAS:TERMS]...
put_pmu() {
	local pmu=sys/bus/event_source/devices/$1 word

	put "$pmu/type" "$2"
	put "$pmu/cpumask" "$3"
	for word in "${@:4}"; do
		if [[ ${word%%=*} = *:* ]]; then
			put "$pmu/events/${word%%:*}" "${word#*:}"
		else
			put "$pmu/format/${word%%=*}" "${word#*=}"
		fi
	done
}
