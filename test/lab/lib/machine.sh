# shellcheck shell=bash disable=SC2154
# The emulated machines. Each function appends to the array QEMU_ARGS. The kernel is $series.

# add_x86_cpu VENDOR FAMILY MODEL STEPPING NAME
# Only the identity follows the model. QEMU's named models would add features that it cannot
# emulate, and a warning for each.
add_x86_cpu() {
	local features=+ssse3,+sse4.1,+sse4.2,+popcnt,+rdtscp,-svm

	# Only bare metal gets all of a PMU from the kernel.
	[ "$series" != real ] || features+=,-hypervisor
	QEMU_ARGS+=(-machine pc
		-cpu "qemu64,$features,vendor=$1,family=$2,model=$3,stepping=$4,model-id=$5")
}

# add_arm64_cpu MIDR
# QEMU's own PMU is off to make room for the stand-in.
add_arm64_cpu() {
	QEMU_ARGS+=(-machine "virt,gic-version=3" -cpu "max,midr=$1,pauth=off,sve=off,pmu=off")
}

# add_power_cpu MODEL
# QEMU's small firmware boots in a moment, and it cannot emulate the CPU's mitigations.
add_power_cpu() {
	QEMU_ARGS+=(-cpu "$1" -machine
		"pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off")
}

# add_cpu MODEL
add_cpu() {
	case $1 in
	zen3) add_x86_cpu AuthenticAMD 0x19 0x01 1 'AMD EPYC 7763 64-Core Processor' ;;
	zen4 | nopmu) add_x86_cpu AuthenticAMD 0x19 0x11 1 'AMD EPYC 9654 96-Core Processor' ;;
	zen5) add_x86_cpu AuthenticAMD 0x1a 0x02 1 'AMD EPYC 9755 128-Core Processor' ;;
	nehalem) add_x86_cpu GenuineIntel 6 0x1a 5 'Intel(R) Xeon(R) CPU X5570 @ 2.93GHz' ;;
	skx) add_x86_cpu GenuineIntel 6 0x55 4 'Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz' ;;
	icx) add_x86_cpu GenuineIntel 6 0x6a 6 'Intel(R) Xeon(R) Platinum 8380 CPU @ 2.30GHz' ;;
	adl) add_x86_cpu GenuineIntel 6 0x97 2 '12th Gen Intel(R) Core(TM) i9-12900K' ;;
	spr) add_x86_cpu GenuineIntel 6 0x8f 8 'Intel(R) Xeon(R) Platinum 8480+' ;;
	gnr) add_x86_cpu GenuineIntel 6 0xad 1 'Intel(R) Xeon(R) 6980P' ;;
	kunpeng) add_arm64_cpu 0x481fd010 ;;
	neoverse) add_arm64_cpu 0x413fd0c1 ;;
	power8 | power9 | power10) add_power_cpu "$1" ;;
	*) die "unknown model '$1': $LAB_DIR/README.md lists them" ;;
	esac
}

# model_arch MODEL
model_arch() {
	case $1 in
	kunpeng | neoverse) echo arm64 ;;
	power*) echo ppc64le ;;
	*) echo x86_64 ;;
	esac
}

# model_kernels MODEL: those that can run it, the usual one first.
model_kernels() {
	case $1 in
	kunpeng | neoverse) echo 6.12 6.1 ;;
	power*) echo 6.12 ;;
	nopmu) echo 6.1 6.12 ;;
	spr) echo real 6.1 6.12 ;;
	*) echo real ;;
	esac
}

# add_nodes MIB:CPU,CPU...   one argument a node
add_nodes() {
	local node id=0 total=0 mib cpus option

	for node; do
		mib=${node%:*} cpus=${node#*:} option=node,nodeid=$id
		[ -z "$cpus" ] || option+=,cpus=${cpus//,/,cpus=}
		if ((mib)); then
			QEMU_ARGS+=(-object "memory-backend-ram,id=memory$id,size=${mib}M")
			option+=,memdev=memory$id
		fi
		QEMU_ARGS+=(-numa "$option")
		id=$((id + 1)) total=$((total + mib))
	done
	QEMU_ARGS+=(-m "${total}M")
}

# Rates the memory of four nodes in the HMAT, from the CPUs of the first two. Node 2 is fast and
# node 3 slow, and both belong to the CPUs of node 0.
add_ratings() {
	local initiator target latencies=(90 150 110 300 150 90 170 360) bandwidths=(100 50 400 25 50 100 50 20)
	local rating=hmat-lb,hierarchy=memory pair

	QEMU_ARGS+=(-machine hmat=on)
	for initiator in 0 1; do
		for target in 0 1 2 3; do
			pair=initiator=$initiator,target=$target
			QEMU_ARGS+=(-numa "$rating,$pair,data-type=access-latency,latency=${latencies[initiator * 4 + target]}"
				-numa "$rating,$pair,data-type=access-bandwidth,bandwidth=${bandwidths[initiator * 4 + target]}G")
		done
	done
}

# A network card and an NVMe drive, behind a bridge that is on node 1.
add_devices() {
	SHARE_BUS=,bus=pci.0
	QEMU_ARGS+=(-device "pxb,id=bridge,bus=pci.0,bus_nr=64,numa_node=1"
		-device "virtio-net-pci,bus=bridge,addr=1,romfile="
		-blockdev "null-co,node-name=disk,size=16777216,read-zeroes=on"
		-device "nvme,bus=bridge,addr=2,serial=1,drive=disk")
}

# add_topology TOPOLOGY
add_topology() {
	QEMU_ARGS+=(-smp "4,sockets=2,cores=2")
	case $1 in
	1node) add_nodes 2048:0,1,2,3 ;;
	2node) add_nodes 1024:0,1 1024:2,3 ;;
	cpuless) add_nodes 1024:0,1 1024:2,3 512: ;;
	memless) add_nodes 2048:0,1 0:2,3 ;;
	4node) add_nodes 512:0 512:1 512:2 512:3 ;;
	interleaved) add_nodes 1024:0,2 1024:1,3 ;;
	tiered) add_nodes 512:0,1 1024:2,3 256: 256: && add_ratings && add_devices ;;
	*) die "unknown topology '$1': $LAB_DIR/README.md lists them" ;;
	esac
}

# add_share TAG DIRECTORY ro|rw
add_share() {
	local options=security_model=none,multidevs=remap

	[ "$3" = rw ] || options+=,readonly=on
	QEMU_ARGS+=(-fsdev "local,id=$1,path=${2//,/,,},$options"
		-device "virtio-9p-pci,fsdev=$1,mount_tag=$1${SHARE_BUS:-}")
}
