#!/bin/bash
# The uncore's figures equal the modelled ones, and a fault gives a right figure or a reason.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

# Lines of each socket's memory:   read by near, far     written by CPU 0, CPU 2
#                       socket 0   300,000   60,000      50,000  50,000
#                       socket 1   100,000  240,000      20,000  20,000
LOADS='labload -c 0 -b 400 -r 25 -n near & labload -c 2 -b 300 -r 80 -n far'
TRAFFIC="$LOADS & taskset -c 0 labshare false -b 100 & taskset -c 2 labshare false -b 40; wait"

# `each(SCOPE; MEDIUM)` is an array of rows in the order of their sockets and ids, and
# `are(TRUTHS; PERCENT)` compares an array of numbers.
DEFINITIONS='
def reads: [360000, 340000];
def writes: [100000, 40000];
def lines: [460000, 380000];
def times($factor): map(. * $factor);
def spread($shares): [.[] as $whole | $shares[] * $whole];
def thirds: spread([0.6, 0.3, 0.1]);
def are($truths; $pct): length == ($truths | length) and
	all([., $truths] | transpose[]; .[1] as $truth | .[0] | within_pct($truth; $pct));
def are($truths): are($truths; 0.1);
def each($scope; $medium):
	[.bandwidth[] | select(.scope == $scope and .medium == $medium)] | sort_by(.socket, .id);
def sockets: each("socket"; "dram");
def channels: each("channel"; "dram");
def has_bytes($read; $written):
	(map(.read_bytes) | are($read)) and (map(.write_bytes) | are($written));
def has_all_traffic: sockets | has_bytes(reads | times(64); writes | times(64));
def l3($source): [.l3[] | select(.source == $source)] | sort_by(.socket);
def noted($pattern): any(.notes[]; test($pattern));'

# expect_all FILTER...: in one run of jq, which is slow to start here.
expect_all() {
	local filter

	(expect_json report "$DEFINITIONS $(printf '(%s), ' "$@") true") 2>/dev/null && return
	for filter; do
		(expect_json report "$DEFINITIONS $filter") 2>/dev/null || echo "not true: $filter"
	done
	fail "of: $(jq -c '.notes[], (.bandwidth[]?, .l3[]? | select(.scope != "node") | del(.[] | nulls)),
		(.processes[]? | [.name, .dram_bytes_estimate])' report)"
}

# Balancing would move the pages that labshare writes.
measure() {
	local pmu

	stop_numa_balancing
	# The more turns events take, the less their estimates scatter.
	for pmu in /sys/bus/event_source/devices/{amd,uncore}_*; do
		[ ! -d "$pmu" ] || echo 1 >"$pmu/perf_event_mux_interval_ms"
	done
	report_one_interval --view bandwidth,l3,processes -- sh -c "$TRAFFIC"
}

show_bytes() {
	jq -r "$DEFINITIONS"' sockets | "measured: " + (map("socket \(.id) read \(.read_bytes)" +
		" wrote \(.write_bytes) total \(.total_bytes) \(.method)") | join("; "))' report
}

# perf_events read|write: perf's options for the events that add up to that.
perf_events() {
	local path pmu mask=1 flux=flux_rd

	[ "$1" = read ] || mask=2 flux=flux_wr
	for path in /sys/bus/event_source/devices/*; do
		pmu=${path##*/}
		case $LAB_MODEL/$pmu in
		*/amd_umc_*) echo "-e $pmu/event=0xa,rdwrmask=$mask,name=to_$1/" ;;
		spr/uncore_imc_[0-9]*) echo "-e $pmu/cas_count_$1,name=to_$1/" ;;
		gnr/uncore_imc_*) echo "-e $pmu/cas_count_$1_sch"{0,1}",name=to_$1/" ;;
		*/hisi_*_ddrc*) echo "-e $pmu/$flux,name=to_$1/" ;;
		esac
	done
}

# perf_bytes read|write: a JSON array with each socket's bytes.
perf_bytes() {
	awk -F, -v name="to_$1" -v unit="$([ "$LAB_MODEL" = kunpeng ] && echo 32 || echo 64)" '
		$5 == name {
			if (!($1 in bytes))
				order[sockets++] = $1
			bytes[$1] += $3 * ($4 == "MiB" ? 1048576 : unit)
		}
		END { printf "[%.0f, %.0f]", bytes[order[0]], bytes[order[1]] }' perf.csv
}

# A UMC has four counters for six events, and an L3 cache six for sixteen. Bus use, and the
# latency of one source, are each the ratio of one group, and so exact all the same.
expect_amd_figures() {
	expect_all 'channels | map(.id) == [0, 1, 2, 3, 4, 5] and .[3].pmu == "amd_umc_3"' \
		'sockets | map(.cas) | are(lines)' \
		'all((sockets + channels)[]; [.bus_util_pct] | are([35]))' \
		'sockets | map(.activate, .precharge) | are(lines | spread([0.4, 0.3]); 30)' \
		'all(sockets[]; [.cas_per_kclock, .activate_per_kclock, .precharge_per_kclock] |
			are([50, 20, 15]; 30))' \
		'l3("all") | map(.latency_ns) | are([141.25, 136]; 15)' \
		'l3("all") | map(.hit_pct) | are([100 * 10 / 14, 100 * 78 / 108]; 10)' \
		'[l3("near_dram", "far_dram", "near_cache", "far_cache", "near_cxl", "far_cxl")[] |
			.latency_ns] | are([110, 210, 60, 170, 260, 390] | spread([1, 1]); 1)'
}

expect_intel_figures() {
	expect_all 'channels | map(.id) == [0, 2, 10, 0, 2, 10]' \
		'sockets | map(.cas) | are(lines)' \
		'each("link"; "upi") | map(.id) == [0, 2, 0, 2] and has_bytes(
			[150000, 80000] | spread([48, 16]); [80000, 150000] | spread([48, 16]))' \
		"${@:-true}"
}

expect_hisilicon_figures() {
	expect_all 'channels | map(.id) == [0, 1, 2, 0, 1, 2] and .[5].pmu == "hisi_sccl3_ddrc3"' \
		'sockets | map(.read_commands) | are(reads | times(0.9))' \
		'sockets | map(.write_commands) | are(writes | times(0.8))' \
		'sockets | map(.activate, .precharge, .rank_changes, .read_write_changes) |
			are(lines | spread([0.4, 0.3, 0.05, 0.02]))' \
		'all(sockets, each("node"; "dram"); map(.other_socket_pct, .other_die_pct) |
			are([100 * 110 / 460, 0, 100 * 120 / 380, 0]))' \
		'l3("all") | map(.hit_pct) | are([100 * 10 / 14, 100 * 78 / 108])'
}

# A stand-in gets counters to spare, so that nothing takes turns.
test_every_figure_is_the_modelled_one_and_perf_agrees() {
	local bytes

	[[ $LAB_MODEL == zen* ]] || set_module uncore_counters 32
	measure
	# shellcheck disable=SC2046
	perf stat -a --per-socket --no-merge -x, -o perf.csv $(perf_events read) $(perf_events write) -- \
		sh -c "$TRAFFIC" >/dev/null
	bytes="$(perf_bytes read); $(perf_bytes write)"
	echo "measured: perf read and wrote $bytes"
	# perf rounds each count to 0.01 MiB.
	expect_all has_all_traffic \
		"sockets | map(.read_bytes) + map(.write_bytes) | are(${bytes/;/ +}; 1)" \
		'sockets | map(.read_pct) | are([100 * 36 / 46, 100 * 34 / 38])' \
		'each("node"; "dram") | map(.total_bytes) | are(lines | times(64))' \
		'channels | has_bytes(reads | thirds | times(64); writes | thirds | times(64))' \
		'channels | map(.balance) == ["high", null, "low", "high", null, "low"]' \
		'all(.bandwidth[]; .method == "counted") and (noted("missing for a memory channel") | not)'
	case $LAB_MODEL in
	zen*) expect_amd_figures ;;
	spr)
		expect_intel_figures \
			'each("socket"; "pmem") | has_bytes(reads | times(8); writes | times(24))' \
			'each("socket"; "hbm") | has_bytes(reads | times(16); writes | times(40))'
		;;
	gnr) expect_intel_figures '[.bandwidth[].medium] | unique == ["dram", "upi"]' ;;
	kunpeng) expect_hisilicon_figures ;;
	esac
	! counts_lma || expect_all '[.processes[] | select(.name == "near", .name == "far")] |
		sort_by(.name) | map(.dram_bytes_estimate / 64) |
		are([460000 * 6 / 36 + 380000 * 24 / 34, 460000 * 30 / 36 + 380000 * 10 / 34]; 1)'
}

test_bytes_are_exact_with_the_real_number_of_counters() {
	measure
	show_bytes
	expect_all has_all_traffic 'all(sockets[]; .method == "counted")'
}

test_samples_share_out_the_traffic_on_arm() {
	report_json --view bandwidth,processes -- sh -c "$LOADS; wait"
	jq -r '"measured: \([.processes[] | select(.dram_bytes_estimate) |
		.name, .dram_bytes_estimate])"' report
	expect_all '[.processes[] | select(.name == "near", .name == "far")] | sort_by(.name) |
		map(.dram_bytes_estimate) | are([300000, 400000] | times(64); 15)'
}

# The driver puts all its events on one CPU, so only their devices tell the sockets apart.
test_each_dmc620_is_in_the_socket_of_its_device() {
	measure
	show_bytes
	expect_all 'sockets | map(.total_bytes) | are(lines | times(64))' \
		'each("node"; "dram") | map(.cas) | are(lines)' \
		'channels | map(.total_bytes) | are(lines | thirds | times(64))' \
		'channels | map(.id) == [0, 1, 2, 0, 1, 2] and .[3].pmu == "arm_dmc620_50008c000"' \
		'all(.bandwidth[]; .method == "counted" and .read_bytes == null)'
}

# Its channels take turns. Zen 4 gets here when its CPUID lists no UMC.
test_the_data_fabric_stands_in_for_the_umcs() {
	measure
	show_bytes
	expect_all 'sockets | map(.total_bytes) | are(lines | times(64); 30)' \
		'all(sockets[]; .method == "estimated")' \
		'channels | map(select(.total_bytes > 0)) | all(.pmu == "amd_df") and
			(map(.total_bytes) | are(lines | thirds | times(64); 40))' \
		"$([ "$LAB_MODEL" = zen4 ] && echo 'sockets | map(.read_bytes) | are(reads | times(64); 30)' ||
			echo 'all(sockets[]; .read_bytes == null and .read_pct == null)')"
}

# Granite Rapids with aliases for only one sub-channel, and HiSilicon's second version.
test_other_aliases_give_the_same_bytes() {
	set_module uncore "$([ "$LAB_MODEL" = gnr ] && echo old_aliases || echo v2)"
	measure
	expect_all has_all_traffic 'channels | map(.total_bytes) | are(lines | thirds | times(64))' \
		'all(sockets[]; .read_commands == null and .activate == null)'
}

test_a_socket_with_two_nodes_has_node_rows_only_on_hisilicon() {
	report_json --view bandwidth -- sh -c 'labload -c 0 -b 200 -r 25 -N 1 &
		labload -c 1 -b 100 -r 70 -N 1 & labload -c 2 -b 100 -r 80 -N 2; wait'
	expect_all 'sockets | has_bytes([320000, 80000] | times(64); [0, 0])'
	if [ "$LAB_MODEL" != kunpeng ]; then
		expect_all 'each("node"; "dram") == []'
		return
	fi
	expect_all 'each("node"; "dram") | map(.read_bytes / 64) | are([200000, 120000, 80000, 0])' \
		'each("node"; "dram")[:2] | map(.other_die_pct, .other_socket_pct) |
			are([15, 10, 100 * 5 / 12, 0])' \
		'sockets[0] | [.other_die_pct, .other_socket_pct] | are([25, 6.25])'
}

# On Sapphire Rapids the free-running counters stay, and must not be taken for traffic.
test_no_driver_is_explained() {
	set_module uncore "$([ "$LAB_MODEL" = spr ] && echo no_imc || echo none)"
	report_json --view bandwidth,l3,processes -- labload -c 0 -b 50
	expect_all '.bandwidth == [] and .l3 == [] and all(.processes[]; .dram_bytes_estimate == null)' \
		'noted("^No bandwidth") and noted("^No L3")'
}

test_a_refused_event_costs_only_its_own_figures() {
	set_module uncore_refuses uncore_imc_2/0xf005
	measure
	expect_all 'sockets | map(.read_bytes) | are(reads | times(64))' \
		'all(sockets[]; .write_bytes == null and .total_bytes == null)' \
		'channels | map(select(.write_bytes == null).id) == [2, 2]' \
		'channels[0].write_bytes | within_pct(64 * 0.6 * writes[0]; 0.1)' \
		'noted("memory channel: Invalid argument")'
}

test_too_few_counters_give_a_marked_estimate() {
	set_module uncore_counters 2
	measure
	show_bytes
	expect_all 'sockets | map(.total_bytes) | are(lines | times(64); 30)' \
		'all(sockets[]; .method == "estimated")'
}

# CPU 2 is in every cpumask. Its events move to CPU 3, but for those of its own L3 cache on AMD.
test_hotplug_under_load_leaves_no_wrong_count_unmarked() {
	at_end 'echo 1 >/sys/devices/system/cpu/cpu2/online'
	report_json --view bandwidth,l3 -- sh -c 'labload -c 0 -b 200 -r 50
		echo 0 >/sys/devices/system/cpu/cpu2/online; labload -c 3 -b 300 -r 50
		echo 1 >/sys/devices/system/cpu/cpu2/online; labload -c 0 -b 200 -r 50'
	show_bytes
	expect_all 'all(sockets[]; .method as $method | .read_bytes | . == null or
			within_pct(64 * 350000; if $method == "counted" then 1 else 50 end))' \
		'sockets[0].read_bytes and (sockets[1].read_bytes or noted("memory channel"))'
}

# set_online 0|1 CPU...: returns once numatop has opened its events again.
set_online() {
	local cpu

	for cpu in "${@:2}"; do
		echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online"
	done
	wait_intervals 3
}

load_with_remote_pct() {
	labload -c 0 -b 100 -r "$1" >/dev/null
	wait_intervals 2
}

# Socket 1 is counted through CPU 3, then not at all, and then again. Its second load is not seen.
test_counting_resumes_after_each_change_of_cpus() {
	at_end 'echo 1 | tee /sys/devices/system/cpu/cpu[23]/online >/dev/null'
	start_logging numatop report --view bandwidth --format json --interval 0.3 -o intervals
	WATCHER=$STARTED
	set_online 0 2
	load_with_remote_pct 10
	set_online 0 3
	load_with_remote_pct 50
	set_online 1 2 3
	load_with_remote_pct 30
	stop_watching
	jq -s '{bandwidth: map(.bandwidth[] | select(.scope == "socket")),
		notes: map(.notes[]) | unique}' intervals >report
	expect_all '[sockets | group_by(.id)[] | map(.total_bytes) | add] |
			are([210000, 40000] | times(64))' \
		'any(sockets[]; .total_bytes == null) and noted("its CPU went offline")' \
		'sockets | group_by(.id) | map(length) | .[0] == .[1]' 'noted("all its CPUs are offline")'
}

test_a_decimal_comma_changes_nothing() {
	printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' 'END LC_NUMERIC' >source
	# It fails for the categories that are left out, and writes the locale all the same.
	localedef -c -i ./source ./comma 2>/dev/null || true
	expect_equal "$(LOCPATH=$PWD LC_ALL=comma locale decimal_point)" ,
	LOCPATH=$PWD LC_ALL=comma report_json --view bandwidth -- labload -c 0 -b 100 -r 30
	expect_all 'sockets | map(.read_bytes) | are([70000, 30000] | times(64))'
}

# A boot runs few of them, because each takes seconds. Any can be chosen by name.
tests_of_this_guest() {
	local figures=every_figure_is_the_modelled_one_and_perf_agrees
	local bytes=bytes_are_exact_with_the_real_number_of_counters

	case $LAB_MODEL/$LAB_TOPOLOGY in
	*/4node) echo a_socket_with_two_nodes_has_node_rows_only_on_hisilicon ;;
	zen3/*) echo the_data_fabric_stands_in_for_the_umcs ;;
	zen4/*) echo $figures counting_resumes_after_each_change_of_cpus ;;
	zen5/*) echo $figures hotplug_under_load_leaves_no_wrong_count_unmarked ;;
	spr/*) echo $figures $bytes too_few_counters_give_a_marked_estimate no_driver_is_explained \
		a_refused_event_costs_only_its_own_figures a_decimal_comma_changes_nothing ;;
	gnr/*) echo $figures other_aliases_give_the_same_bytes ;;
	neoverse/*) echo each_dmc620_is_in_the_socket_of_its_device ;;
	kunpeng/*) echo $figures other_aliases_give_the_same_bytes samples_share_out_the_traffic_on_arm ;;
	esac
}

# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(tests_of_this_guest)
run_tests "$@"
