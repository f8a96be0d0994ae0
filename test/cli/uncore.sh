#!/bin/bash
# Which uncore PMUs are found in copied trees, and how their events are encoded.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/sysroot.sh
. "$REPO/test/lib/sysroot.sh"

PLAIN=(event=config:0-7 umask=config:8-15)

# With the formats of the kernel's drivers. The names are those of events.tsv.
offer() {
	case $1 in
	amd_umc) put_pmu amd_umc_0 20 0 event=config:0-7 rdwrmask=config:8-9 ;;
	amd_df) put_pmu amd_df 21 0 event=config:0-7,32-37 umask=config:8-15,24-27 ;;
	amd_l3) put_pmu amd_l3 22 0 "${PLAIN[@]}" enallslices=config:46 enallcores=config:47 \
		sliceid=config:48-50 threadmask=config:56-57 ;;
	uncore_imc_free_running)
		put_pmu "$1_0" 23 0 "${PLAIN[@]}"
		[[ $2 != *lake ]] || put_pmu "$1_0" 23 0 data_read:event=0xff,umask=0x20 data_write:event=0xff,umask=0x30
		;;
	*) put_pmu "$1_0" 24 0 "${PLAIN[@]}" ;;
	esac
}

# We open all that the table has, but for two events that are the sum or difference of others.
test_every_x86_encoding_is_the_tables() {
	local uarch pmu checked=0

	need_data
	make_sysroot
	while read -r uarch pmu; do
		rm -rf root/sys/bus
		# shellcheck disable=SC2046
		write_cpuinfo $(awk -v uarch="$uarch" '$5 == uarch { print $1, $2, $3, $4; exit }' "$DATA/cpus.tsv")
		offer "$pmu" "$uarch"
		numatop doctor --sysroot root --format json | jq -r '.uncore[].config' | sort -u >ours
		awk -F '\t' -v uarch="$uarch" -v pmu="$pmu" '$1 == uarch && $3 == pmu &&
			$2 !~ /^umc_cas_cmd.all$|l3_miss$/ { print $5 }' "$DATA/events.tsv" |
			sort -u | diff - ours || fail "$uarch $pmu"
		checked=$((checked + 1))
	done < <(awk -F '\t' '$3 ~ /^(amd_|uncore_)/ { print $1, $3 }' "$DATA/events.tsv" | sort -u)
	((checked > 35))
}

test_hisilicon_goes_by_alias() {
	make_sysroot
	write_cpuinfo arm64 - - 0x480fd020
	put_pmu hisi_sccl3_ddrc0_1 30 0 cycles:config=0x00 flux_wr:config=0x83 flux_rd:config=0x84
	put_pmu hisi_sccl11_ddrc2 31 2 flux_wr:config=0x00 flux_rd:config=0x01
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '[.uncore[] | [.socket, .quantity, .config]] | sort == [
		[0, "read_bytes", "0x84"], [0, "write_bytes", "0x83"], [1, "read_bytes", "0x1"], [1, "write_bytes", "0x0"]]'
}

# The aliases are those of the kernel's three versions, of which each shares some with another.
test_each_version_of_hisilicons_l3_has_its_own_events() {
	make_sysroot
	write_cpuinfo arm64 - - 0x480fd060
	put_pmu hisi_sccl1_l3c0 30 0 rd_cpipe:config=0x00 wr_cpipe:config=0x01 rd_hit_cpipe:config=0x02 \
		wr_hit_cpipe:config=0x03 rd_spipe:config=0x20 wr_spipe:config=0x21 rd_hit_spipe:config=0x22 \
		wr_hit_spipe:config=0x23
	put_pmu hisi_sccl2_l3c0 31 0 l3c_hit:config=0x48 l3c_ref:config=0xb8
	put_pmu hisi_sccl3_l3c0_1 32 0 rd_spipe:config=0x18 rd_hit_spipe:config=0x19 wr_spipe:config=0x1a \
		wr_hit_spipe:config=0x1b io_rd_spipe:config=0x1c l3c_ref:config=0xbc
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '.uncore | group_by(.pmu) | map(group_by(.quantity) | map(map(.config))) ==
		[[["0x2", "0x3"], ["0x0", "0x1"]], [["0x48"], ["0xb8"]], [["0x19", "0x1b"], ["0x18", "0x1a"]]]'
}

# CPUs 0 and 1 stand for two dies of socket 0, which firmware has made one node.
test_the_dies_of_a_socket_have_channels_of_their_own() {
	make_sysroot
	write_cpuinfo AuthenticAMD 0x17 0x01 2
	put_pmu amd_df 21 0-2 event=config:0-7,32-35,59-60 umask=config:8-15
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '[.uncore[] | [.socket, .id]] == [range(16) | [0, .]] + [range(8) | [1, .]]'
	# Cascade Lake-AP.
	write_cpuinfo GenuineIntel 6 0x55 7
	put_pmu uncore_imc_0 24 0-1 "${PLAIN[@]}"
	put_pmu uncore_imc_2 25 0-1 "${PLAIN[@]}"
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '[.uncore[] | [.cpu, .id]] | unique == [[0, 0], [0, 2], [1, 3], [1, 5]]'
}

test_nothing_is_counted_twice() {
	make_sysroot
	offer amd_df
	put_pmu amd_umc_0 20 0 event=config:0-7 rdwrmask=config:8-9
	put_pmu amd_umc_13 25 2 event=config:0-7 rdwrmask=config:8-9
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '[.uncore[] | select(.quantity == "read_bytes") | [.id, .socket]] == [[0, 0], [13, 1]]'
	write_cpuinfo GenuineIntel 6 0x6a 0
	offer uncore_imc
	offer uncore_imc_free_running icelakex
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '[.uncore[].pmu] | unique == ["uncore_imc_0"]'
}

test_a_real_broadwell() {
	need_data
	mkdir root
	tar -xf "$DATA/topology/broadwell-2node-with-pmu-sysfs.tar.xz" -C root
	numatop doctor --sysroot "$(dirname "$(find root -type d -name sys -print -quit)")" --format json >doctor.json
	expect_json doctor.json '[.uncore[] | select(.kind == "channel") | [.socket, .id]] | unique ==
		[range(2) as $socket | range(5) as $id | [$socket, $id]]'
	expect_json doctor.json '[.uncore[] | select(.kind == "link") | [.socket, .id, .config]] | sort ==
		[range(2) as $socket | range(2) as $id | [$socket, $id, "0x200"]]'
}

test_a_missing_driver_is_named() {
	make_sysroot
	numatop doctor --sysroot root --format json >doctor.json
	expect_json doctor.json '.features[] | select(.name == "bandwidth") | .available == false and (.fix | test("modprobe amd-uncore"))'
}

run_tests "$@"
