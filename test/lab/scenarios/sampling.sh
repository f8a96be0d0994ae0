#!/bin/bash
# The memory samplers, against workloads whose accesses, latencies and functions are known.
# shellcheck disable=SC2016,SC2086
source "$(dirname "$0")/../lib/scenario.sh"
source "$REPO/test/lib/screen.sh"

QUARTER='labload -c 0 -b 3000 -r 25'

expect_a_remote_quarter() {
	expect_json report '[.matrix[].samples] | add >= 1000'
	expect_json report '[.matrix[] | [.cpu_node, .mem_node, .relation]] == [[0, 0, "local"], [0, 1, "socket"]]'
	expect_json report '.matrix[1].share_pct | near(25; 4)'
	expect_json report '[.areas | misses[] | [.size_bytes > 0, .remote_pct, .latency_cycles]] == [[true, 0, 200], [true, 100, 400]]'
	expect_json report '(.areas | misses)[1].access_pct | near(25; 4)'
}

test_every_view_shows_a_quarter_remote() {
	report_json --view processes,matrix,node_matrix,areas,levels,latency,histogram,functions,chains -- $QUARTER
	jq -r '"measured: \([.matrix[].samples] | add) samples, matrix \(.matrix[1].share_pct), areas \(.areas[1].access_pct)"' report
	expect_a_remote_quarter
	expect_json report '.node_matrix[1] | .mem_node == 1 and .latency_cycles == 400 and .distance == 20'
	expect_json report 'loads | .samples == .local_dram + .remote_dram and
		.weight_sum == 200 * .local_dram + 400 * .remote_dram'
	expect_json report '[.latency[] | [.locality, .p50_cycles, .p99_cycles]] == [["local", 200, 200], ["remote", 400, 400]]'
	# A quarter of the loads at twice the latency.
	expect_json report '.latency[1].latency_pct | near(40; 5)'
	expect_json report '[.histogram[] | [.from_cycles, .local > 0, .remote > 0]] ==
		[[192, true, false], [256, false, false], [384, false, true]]'
	expect_json report '[.functions | misses[] | [.symbol, .remote_pct, (.object | endswith("/labload"))]] ==
		[["load_local", 0, true], ["load_remote", 100, true]]'
	# Only a build with libdw shows the function that is inlined in these.
	expect_json report '[.chains[] | select(.event != "store") | [.event, (.frames - ["batch_load"])[0]]] |
		unique == [["lma", "load_local"], ["rma", "load_remote"]]'
	# A mapping whose record was lost is unknown until the maps have been read again.
	expect_json report '.sampling.unlocated_pct == 0 and .sampling.unmapped_pct <= if .lost > 0 then 1 else 0 end'
	# Stores are sampled in the C library too, which has lost its local symbols.
	expect_json report '.sampling.unnamed_pct <= if any(.levels[]; .op == "store") then 2 else 0 end'
	# Counting goes on meanwhile.
	expect_loads labload 750000 2250000 1
}

# The period grows during the first half, which so gets more samples for the same loads.
test_retuning_does_not_tilt_the_share() {
	report_json -s low --view node_matrix -- sh -c 'labload -c 0 -b 3000 -r 0; labload -c 0 -b 3000 -r 100'
	jq -r '"measured: \([.node_matrix[] | [.mem_node, .samples, .share_pct]])"' report
	expect_json report '.node_matrix[] | select(.mem_node == 1) | .share_pct | near(50; 5)'
}

test_a_counter_gives_whole_chains() {
	numatop report --format folded --event rma -- labload -c 0 -b 1000 -r 50 >stacks 2>/dev/null
	expect_text stacks '^labload;.*main;run;run_round;run_batches;load_remote;batch_load [0-9]+$'
	expect_no_text stacks load_local
	report_json --view chains --event cycles -- labload -c 0 -b 500 -r 0
	expect_json report '.chains | all(.event == "cycles") and any(.frames[:3] == ["batch_load", "load_local", "run_batches"])'
}

test_folded_output_has_the_shares() {
	numatop report --format folded -- $QUARTER >stacks 2>errors
	expect_text errors 'no mapping 0.0%.*no symbol 0.0%'
	awk '{ all += $NF } /;load_remote;/ { remote += $NF } END { print 100 * remote / all }' stacks >share
	expect_json share 'near(25; 4)'
}

test_jit_code_is_named() {
	report_json --view functions -- labload -c 0 -b 500 -j
	expect_json report '[.functions | misses[].symbol] == ["jitted loop"]'
}

test_min_latency_keeps_the_slow_loads() {
	report_json --view levels --min-latency 300 -- labload -c 0 -b 1000 -r 50
	expect_json report 'loads | .local_dram == 0 and .remote_dram > 50'
}

test_the_remote_share_is_sampled_where_it_is_not_counted() {
	report_json -- $QUARTER
	if counts_lma; then
		expect_process labload '.method == "counted" and .samples == null'
	else
		expect_process labload '.method == "sampled" and (.remote_pct | near(25; 4)) and .samples >= 1000 and .lma == null'
	fi
}

test_the_rate_is_bounded() {
	start labload -c 0 -b 0
	report_json -s low -n 8 --view levels -p "$STARTED"
	# 250 a second are wanted, and the workload could give 1000. Retuning takes half as many again.
	expect_json report '.[-4:] | ([.[] | loads.samples] | add) / ([.[].interval_s] | add) < 500' --slurp
}

test_spe_finds_its_threads_without_context_packets() {
	is_arm || skip "only SPE has them"
	set_module spe_context 0
	start labload -c 0 -b 0 -r 100 -n bystander
	report_json --view matrix,areas -- $QUARTER
	expect_a_remote_quarter
}

test_an_ordinary_user_samples_a_command() {
	set_paranoid 2
	$AS_NOBODY numatop report --format json -o report --view matrix,areas -- $QUARTER >/dev/null
	case $LAB_MODEL in
	# The last pages are gone before their trace is read, and there is no physical address.
	kunpeng | neoverse) expect_json report '.matrix[1] | .cpu_node == 0 and .mem_node == 1 and (.share_pct | near(25; 4))' ;;
	# Before Linux 6.14, IBS cannot leave the kernel out.
	zen*) expect_json report '.sampling.sampler == "timer"' ;;
	*) expect_a_remote_quarter ;;
	esac
}

# walk KEY REGEX...
walk() {
	local regex

	screen_keys "$1"
	for regex in "${@:2}"; do screen_expect "$regex"; done
}

test_the_windows() {
	local pid

	start labload -c 0 -b 0 -r 25 >buffers
	pid=$STARTED
	screen_open 110 30 "numatop --interval 2 -p $pid -d dump"
	screen_expect labload
	walk Enter 'Monitoring the process'
	walk l 'Monitoring memory areas' ' [67][0-9]\.[0-9] +0\.0 .* 200\.0 ' ' 100\.0 .* 400\.0 ' '^[0-9]+ [A-Z]+ samples[^;]*($|; this CPU|.* unnamed)'
	expect_no_text screen 'in no mapping'
	walk d 'node distribution' '^ +1 +[123][0-9]\.[0-9] +100\.0 .* 400\.0 '
	walk b 'Monitoring memory areas'
	screen_keys Down
	walk Enter 'Break down of memory area' ' 1 +100\.0 .* 400\.0 '
	walk b 'Monitoring memory areas'
	walk c 'accesses the memory area' ' 100\.0 +[0-9]+ batch_load' '^ +load_remote'
	walk u 'Functions of the process' ' 0\.0 .* load_local ' ' 100\.0 .* load_remote '
	walk y 'Load latency' 'remote .* 400 +400 +400' '384 +511 +0 +0 +[1-9][0-9]* █'
	walk m 'Loads from node to node' 'cpu 0 +███ [678][0-9]\.[0-9] +[▒▓]+ [123][0-9]\.[0-9]s'
	walk e 'Data sources' ' load +[1-9]'
	walk s 'Contended cache lines' '(No sampled load found|does not say whether a load found) its line modified'
	walk c 'generates "RMA"' ' load_remote' '^ +run_batches'
	walk 2 'generates "LMA"' ' load_local'
	screen_keys q
	expect_text dump "^\*\*\* Monitoring memory areas \(pid: $pid, AVG.LAT: (-|[0-9]+ns), interval: [0-9.]+s\)$"
	expect_text dump '^            ADDR    SIZE   ACCESS%%    LAT\(ns\) {30}DESC$'
	expect_text dump '^ NODE       ACCESS%%        LAT\(ns\)$'
	expect_text dump "^\*\*\* Memory area\([0-9A-F]+, [0-9]+[KM]\), process\($pid\)$"
	expect_text dump '^<- call-chain 1: ->$'
	expect_text dump '^load_remote$'
	expect_no_text dump 'Functions|Load latency|Contended'
}

# Without a PMU the home screen goes on sampling, and test/tui/keys.sh has that case.
test_the_home_screen_lets_go_of_files() {
	start labload -c 0 -b 0 -r 25 >buffers
	screen_open 110 30 "echo \$\$ >pid; exec numatop --interval 2 -p $STARTED"
	screen_expect labload
	walk Enter 'Monitoring the process'
	walk u ' load_remote '
	holds_file "$(cat pid)" '*/labload'
	walk h 'Monitoring 1 process'
	wait_for has_let_go_of "$(cat pid)" '*/labload'
}

run_tests "$@"
