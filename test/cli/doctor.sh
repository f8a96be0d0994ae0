#!/bin/bash
# doctor: CPUs, events and topologies from copied trees, and its reasons on this machine.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/sysroot.sh
. "$REPO/test/lib/sysroot.sh"

doctor_of_every_cpu() {
	local vendor family model stepping uarch

	make_sysroot
	while read -r vendor family model stepping uarch; do
		write_cpuinfo "$vendor" "$family" "$model" "$stepping"
		printf '{"row": "%s", "uarch": "%s", "found": ' "$vendor $family $model $stepping" "$uarch"
		numatop doctor --sysroot root --format json
		echo '}'
	done < <(grep -vE '^(vendor|powerpc)' "$DATA/cpus.tsv")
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

test_every_cpu_has_its_uarch_and_events() {
	need_data
	doctor_of_every_cpu >all.json
	expect_json all.json 'length > 150' --slurp
	expect_equal "$(jq -r 'select(.uarch != .found.uarch) | "\(.row) is \(.found.uarch)"' all.json)" ''
	jq -r '.found | .uarch as $uarch | .events[] | [$uarch, .role, .pmu, .config, .config1] | @tsv' \
		all.json | sort -u >found
	awk -F '\t' -v OFS='\t' '$1 !~ /^power/ &&
		$2 ~ /^(cycles|instructions|ref_cycles|lma|rma|rma_snc|remote_access|lma_core|lma_atom)$/ {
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
