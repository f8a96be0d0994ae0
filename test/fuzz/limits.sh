#!/bin/bash
# Input past a limit of docs/limits.md gets a line that names the limit, within little memory and
# CPU time. What a large machine gives is far below them.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/sysroot.sh
. "$REPO/test/lib/sysroot.sh"

# The limit on CPU time only turns a hang into a failure.
CAPPED=(bash -c 'ulimit -v $((${CAP_MIB:-128} * 1024)) -t 20 -f 1048576 && exec timeout 120 numatop "$@"' -)

# expect_past REGEX ARGUMENT...
expect_past() {
	expect_refusal "more than the limit of $1" "${CAPPED[@]}" "${@:2}"
}

# check_list LIMIT WHAT ITEM TAG...
check_list() {
	large_file list $(($1 + 1)) "${@:3}" >past
	expect_past "$1 $2" report -i past
}

test_the_lists_of_a_recording() {
	local tag

	check_list 256 notes 0100 17
	check_list 1024 nodes '' 18
	check_list 4194304 processes '' 19
	check_list 4194304 threads '' 20
	check_list 4194304 'pairs of thread and node' '' 21
	check_list 16384 'uncore counts' '' 23
	for tag in 10 11 12 13 14 15 16; do
		check_list 1048576 'entries in a table of samples' '' $tag 22
	done
}

test_what_is_at_a_limit_is_read() {
	large_file list 256 010141 17 | "${CAPPED[@]}" report -i - --format json >result
	expect_json result '.notes | length == 256'
	large_file list 1 0102fe07 18 | "${CAPPED[@]}" report -i - --format json --view nodes >result
	expect_json result '.nodes[0].node == 1023'
	large_file chain 129 | "${CAPPED[@]}" report -i - >/dev/null
}

test_the_numbers_and_depths_of_a_recording() {
	large_file list 1 01020008 18 >past
	expect_past '1024 nodes' report -i past
	large_file chain 130 >past
	expect_past '129 functions in a call chain' diff past past
}

test_the_size_of_an_interval() {
	large_file bytes $(((256 << 20) + 1)) >past
	expect_past '256 MiB' report -i past
	# Each of these processes has a placement, which takes two bytes here and hundreds in memory.
	large_file list 4000000 0b00 19 >past
	CAP_MIB=1280 expect_past '1024 MiB in memory' report -i past
}

test_an_interval_past_a_limit_costs_no_other() {
	large_file list 257 0100 17 | cat - "$RECORDINGS/tier.rec" >joined
	"${CAPPED[@]}" report -i joined --total --format json >result 2>warnings
	expect_text warnings 'the interval at byte 32 has more than the limit of 256 notes'
	numatop report -i "$RECORDINGS/tier.rec" --total --format json >alone
	expect_json result '.processes == $alone[0].processes' --slurpfile alone alone
}

test_damage_costs_time_in_proportion_to_its_size() {
	export CAP_MIB=256
	large_file heads 1000000 >damaged
	expect_refusal 'no finished interval' "${CAPPED[@]}" report -i damaged
	# One large claim brings the file into memory, and then its marker occurs on every line.
	head -c 72 damaged >markers
	head -c 40000000 < <(yes "$(head -c 24 damaged | tail -c 8)") >>markers
	expect_refusal 'no finished interval' "${CAPPED[@]}" report -i markers
}

test_an_interval_without_a_length_is_not_waited_for() {
	large_file list 1 '' 19 >instant
	expect_refusal 'cannot be played' "${CAPPED[@]}" serve -i instant -n 1 --textfile -
}

test_the_notes_of_a_total() {
	local i

	for ((i = 0; i < 300; i++)); do
		large_file list 1 "$(printf '0102%02x%02x' $((65 + i / 26)) $((97 + i % 26)))" 17
	done >notes
	"${CAPPED[@]}" report -i notes --total --format json >result
	expect_json result '.notes | length == 257 and (last | test("past the limit of 256"))'
}

test_the_header_of_perf_data() {
	large_file machine 2 4 1 >good
	cp good past && overwrite past 16 '\x01\x10'
	expect_past '4096 bytes in the description of an event' report -i past
	cp good past && overwrite past 37 '\x01'
	expect_past '4096 events' report -i past
	expect_past '4096 events' report -i <(cat past /dev/zero)
	# The size of the only event's ids is the last word before the records.
	cp good past && overwrite past $(($(od -An -j40 -N8 -tu8 good) - 3)) '\x01'
	expect_past '1048576 event ids' report -i past
}

test_the_machine_of_perf_data() {
	large_file machine 2 65538 1 >past
	expect_past '65536 CPUs' report -i past
}

# expect_counted_past REGEX AREA LARGE_FILE_ARGUMENT...
expect_counted_past() {
	large_file "${@:3}" >past
	CAP_MIB=1280 "${CAPPED[@]}" report -i past --view areas --format json >result 2>/dev/null
	expect_json result '.samples == 1 and any(.notes[]; test("limit of " + $limit))' --arg limit "$1"
	expect_json result '[.areas[] | [.name, .samples]] == [[$area, 1]]' --arg area "$2"
}

test_full_tables_of_mappings_cost_no_sample() {
	expect_counted_past '1048576 mappings in a process' '[unknown]' maps 1 1048577 2
	expect_counted_past '8388608 mappings' '[unknown]' own 1025 8192 2
	expect_counted_past '512 MiB of paths' '[unknown]' maps 1 134219 4000
	expect_counted_past '512 MiB to index its mappings' '[unknown]' maps 300000 40000 2
	expect_counted_past '1048576 mapped files' /1048577 files 1048577
}

# A search engine's index, and a database with a process for each client.
test_the_mappings_of_large_servers_are_within_them() {
	local shape

	for shape in '1 262144' '10000 300' '30000 30000'; do
		# shellcheck disable=SC2086
		large_file maps $shape 5 >perf.data
		CAP_MIB=512 "${CAPPED[@]}" report -i perf.data --view areas >result
		expect_text result /0000
	done
}

test_an_exec_does_not_visit_every_thread_that_there_was() {
	large_file execs 200000 >perf.data
	CAP_MIB=512 "${CAPPED[@]}" report -i perf.data --format json >result
	expect_json result '.processes == [.processes[0]] and .processes[0].name == "again" and .samples == 200000'
}

test_threads_past_the_rows_of_an_interval_are_still_counted() {
	large_file machine 2 4 524300 >past
	CAP_MIB=1024 "${CAPPED[@]}" report -i past --top 1 --format json >result 2>/dev/null
	expect_json result '.samples == 524300 and any(.notes[]; test("limit of 524288 threads"))'
}

test_a_copy_of_proc_and_sys() {
	local cpus=sys/devices/system/cpu nodes=sys/devices/system/node

	make_sysroot
	put_pmu amd_umc_0 20 0-1024 event=config:0-7 rdwrmask=config:8-9
	"${CAPPED[@]}" doctor --sysroot root >result
	expect_text result 'limit of 1024 units'
	put $nodes/node1024/cpulist ''
	expect_past '1024 nodes' doctor --sysroot root
	rm -r root/$nodes/node1024
	put $nodes/node2/cpulist 2-65536
	expect_past '65536 CPUs' doctor --sysroot root
	put $cpus/online "$(yes 0-65535 | head -n 100000 | paste -sd,)"
	expect_past '65536 CPUs' doctor --sysroot root
	truncate -s 1T root/$cpus/online
	expect_past '64 MiB' doctor --sysroot root
	ln -sf /dev/zero root/$cpus/online
	expect_past '64 MiB' doctor --sysroot root
}

test_a_large_machine_is_within_them() {
	local file

	export CAP_MIB=512
	large_file machine 64 1024 102400 >perf.data
	"${CAPPED[@]}" report -i perf.data --record large.rec >/dev/null
	for file in perf.data large.rec; do
		"${CAPPED[@]}" report -i $file --format json --view nodes >result 2>warnings
		expect_equal "$(cat warnings)" ''
		expect_json result '[.nodes[].samples] == [range(64) | 1600]'
		expect_equal "$("${CAPPED[@]}" report -i $file --format csv --view threads | wc -l)" 102401
	done
}

run_tests "$@"
