#!/bin/bash
# doctor: CPUs, events and topologies from copied trees, and its reasons on this machine.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/sysroot.sh
. "$REPO/test/lib/sysroot.sh"

# The CPUs that the shared table still calls generic.
LATER_CPUS='s/^(HygonGenuine.0x18.0x0.*)generic/\1hygonm1/; s/^(HygonGenuine.*)generic/\1hygon/
	s/^(GenuineIntel.0x6.0x56.*)generic/\1broadwellde/; s/^(GenuineIntel.0x13.*)generic/\1diamondrapids/
	s/^(AuthenticAMD.0x1b.*)generic/\1amdzen6/
	s/^(arm64.*0x[0-9a-f]*41.fd84..)generic/\1neoverse-v3/; s/^(arm64.*0x[0-9a-f]*41.fd8e..)generic/\1neoverse-n3/'

doctor_of_every_cpu() {
	local vendor family model stepping uarch

	make_sysroot
	while read -r vendor family model stepping uarch; do
		write_cpuinfo "$vendor" "$family" "$model" "$stepping"
		printf '{"row": "%s", "uarch": "%s", "found": ' "$vendor $family $model $stepping" "$uarch"
		numatop doctor --sysroot root --format json
		echo '}'
	done < <(sed -E "1d; $LATER_CPUS" "$DATA/cpus.tsv")
}

test_made_up_machine() {
	make_sysroot
	numatop doctor --sysroot root --format json -o doctor.json
	expect_json doctor.json '.uarch == "amdzen4"'
	expect_json doctor.json '.events[] | select(.role == "rma") | .config == "0x4044"'
	expect_json doctor.json '[.nodes[] | [.node, .socket, .cpus, .online_cpus, .distances,
			.mem_total_bytes, .mem_free_bytes]] == [
		[0, 0, "0-1", "0-1", [10, 32, 50], 2147483648, 1073741824],
		[2, 1, "2-3", "2", [32, 10, 60], null, null],
		[10, null, "", "", null, null, null]]'
	expect_json doctor.json '.features | all(.available != true or (.name | IN("source_lines", "demangling", "http",
		"mini_debug_info", "debuginfod")))'
	numatop doctor --sysroot root >doctor.txt
	expect_text doctor.txt '^CPU +AMD Zen 4'
	expect_text doctor.txt '^ +0 +0 +0-1 +0-1 +10 32 50 +2\.0G +1\.0G +dram$'
	expect_text doctor.txt '^ +2 +1 +2-3 +2 +32 10 60 +- +- +unknown$'
}

test_unlisted_cpu_is_generic() {
	make_sysroot
	write_cpuinfo CentaurHauls 7 0x3b 1
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '.uarch == "generic" and (.events | all(.role != "rma"))'
}

feature_is() {
	expect_json doctor.json ".features[] | select(.name == \"$1\") | $2"
}

test_a_newer_amd_gets_the_newest_events_and_a_warning() {
	make_sysroot
	write_cpuinfo AuthenticAMD 0x1d 0x20 0
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '(.caveat | test("Zen 6, and unverified.*--self-test")) and
		any(.events[]; .role == "rma" and .config == "0x4044")'
	write_cpuinfo AuthenticAMD 0x1a 0x50 0
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '.caveat == null'
}

test_an_unlisted_arm_has_rma_if_its_pmu_lists_it() {
	make_sysroot
	write_cpuinfo arm64 - - 0x4e0f0100
	put_pmu armv8_pmuv3_0 8 0 cpu_cycles:event=0x11
	numatop doctor --sysroot root --format json >doctor.json
	feature_is rma '.available == false and (.reason | test("does not list remote_access"))'
	put_pmu armv8_pmuv3_0 8 0 remote_access:event=0x31
	numatop doctor --sysroot root --format json >doctor.json
	feature_is rma '.available == null and (.reason | test("cannot be probed"))'
}

test_power_under_the_generic_driver_has_no_counts() {
	make_sysroot
	write_cpuinfo powerpc - - 0x00820200
	put_pmu cpu 4 0 cpu-cycles:event=0x1e
	numatop doctor --sysroot root --format json >doctor.json
	feature_is rma '.available == false and (.reason | test("only a generic driver"))'
	put_pmu cpu 4 0 mem-loads:event=0x35340401e0
	numatop doctor --sysroot root --format json >doctor.json
	feature_is rma '.available == null'
}

test_an_arm_guest_is_a_virtual_machine() {
	local vendor product is_virtual

	make_sysroot
	write_cpuinfo arm64 - - 0x410fd4f0
	while IFS=, read -r vendor product is_virtual; do
		put sys/class/dmi/id/sys_vendor "$vendor"
		put sys/class/dmi/id/product_name "$product"
		numatop doctor --sysroot root --format json >doctor.json
		expect_json doctor.json ".is_virtual == $is_virtual"
		feature_is rma ".reason | test(\"virtual machine\") == $is_virtual"
	done <<-'MACHINES'
		Amazon EC2,c8g.4xlarge,true
		Amazon EC2,c8g.metal-24xl,false
		Microsoft Corporation,Virtual Machine,true
		QEMU,KVM Virtual Machine,true
		Supermicro,ARS-121L-DNR,false
	MACHINES
}

test_another_architecture_is_not_taken_for_x86() {
	make_sysroot
	put proc/cpuinfo 'vendor_id       : IBM/S390\n# processors    : 2\nbogomips per cpu: 3241.00'
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '.uarch == "generic" and .cpu_identity == "not identified"'
}

test_a_copy_needs_no_list_of_online_cpus() {
	make_sysroot
	rm root/sys/devices/system/cpu/online root/sys/devices/system/node/*/cpulist
	put sys/devices/system/node/node0/cpumap 00000000,00000003
	put sys/devices/system/node/node2/cpumap 00000001,0000000c
	put sys/devices/system/cpu/cpu3/online 0
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '[.nodes[:2][] | [.socket, .cpus, .online_cpus]] == [[0, "0-1", "0-1"], [1, "2-3,32", "2,32"]]'
	rm -r root/sys
	expect_refusal 'cannot read sys/devices/system/cpu/online' numatop doctor --sysroot root
}

test_every_cpu_has_its_uarch_and_events() {
	need_data
	doctor_of_every_cpu >all.json
	expect_json all.json 'length > 150' --slurp
	expect_equal "$(jq -r 'select(.uarch != .found.uarch) | "\(.row) is \(.found.uarch)"' all.json)" ''
	jq -r '.found | .uarch as $uarch | .events[] | [$uarch, .role, .pmu, .config, .config1] | @tsv' \
		all.json | sort -u >found
	awk -F '\t' -v OFS='\t' '
		$2 ~ /^(cycles|instructions|ref_cycles|lma|rma|rma_distant|rma_snc|remote_access|lma_core|lma_atom)$/ {
		print $1, $2, $3, $5, $6 }' "$DATA/events.tsv" | sort -u >listed
	has_matches 100 . listed
	expect_equal "$(comm -23 listed found)" ''
}

test_every_topology() {
	local archive root

	need_data
	for archive in "$DATA"/topology/*.tar.xz; do
		root=$(basename "$archive" .tar.xz)
		mkdir "$root"
		tar -xf "$archive" -C "$root" --no-same-owner --exclude '*/cache/*'
		numatop doctor --sysroot "$root" --format json | jq -r '
			def cell: if . == null then "NA" elif . == "" then "-" else . end;
			.nodes[] | [.node, .cpus, .online_cpus, (.mem_total_bytes | values /= 1024),
				(.distances | values |= join(" "))] | map(cell) | @tsv' >found
		tail -n +2 "${archive%.tar.xz}.expected.tsv" | cut -f 1,3,5- | diff - found ||
			fail "in $root"
	done
}

test_each_missing_feature_has_a_reason_and_a_fix() {
	denyperf numatop doctor --format json >doctor.json
	expect_json doctor.json '.features[] | [.reason, .fix] == [null, null] and .available or
		(.available == false and (.reason | length) > 0 and (.fix | length) > 0)'
	expect_json doctor.json '.features[] | select(.name == "system_wide" or .name == "own_tasks") |
		.reason | test("seccomp")'
	denyperf numatop doctor >doctor.txt
	expect_text doctor.txt 'system_wide +no: .*seccomp'
	expect_text doctor.txt "^Kernel +$(uname -r | cut -d - -f 1)"
}

test_ordinary_user_is_told_of_paranoid() {
	local paranoid

	prepare_ordinary_user
	grep -q '^Seccomp:.0' /proc/self/status || skip "a seccomp filter may be the reason here"
	paranoid=$(cat /proc/sys/kernel/perf_event_paranoid) || skip "no perf events"
	((paranoid > 0)) || skip "perf_event_paranoid allows everything"
	"${AS_USER[@]}" numatop doctor --format json >doctor.json
	expect_json doctor.json '.features[] | select(.name == "system_wide") |
		.reason == "kernel.perf_event_paranoid is \($level)" and (.fix | test("root"))' \
		--arg level "$paranoid"
	expect_json doctor.json '.features[] | select(.name == "placement") | .available == false'
}

run_tests "$@"
