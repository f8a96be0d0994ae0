#!/bin/bash
# AMD's uncore beside another numatop and beside an isolated CPU, which must be CPU 2.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

# It reads 300,000 lines from socket 0 and 100,000 from socket 1.
LOAD=(labload -c 0 -b 400 -r 25)
DEFINITIONS='
def sockets($view): [.[$view][] | select(.scope == "socket" and .medium == "dram")] | sort_by(.id);
def noted($pattern): any(.notes[]; test($pattern));'

expect_report() {
	expect_json report "$DEFINITIONS $1"
}

# start_other NAME ARGUMENT...: another numatop, up to the moment at which it counts.
start_other() {
	start_logging numatop report --isolated-cpus --format json --interval 0.3 -o "$@"
	WATCHER=$STARTED
}

# The kernel counts socket 1's channels on its first CPU, whichever CPU is asked.
test_an_isolated_cpu_has_no_uncore_events() {
	expect_text /sys/devices/system/cpu/isolated '^2$'
	report_json --view bandwidth,l3 -- "${LOAD[@]}"
	expect_report 'sockets("bandwidth") as [$near, $far] | ($near.read_bytes | within_pct(64 * 300000; 0.1)) and
		$far.read_bytes == null and $far.bus_util_pct == null and .l3[-1].latency_ns == null and
		noted("memory channel: .*isolated CPU.*--isolated-cpus")'
	report_json --isolated-cpus --view bandwidth -- "${LOAD[@]}"
	expect_report '(sockets("bandwidth")[1].read_bytes | within_pct(64 * 100000; 0.1)) and
		(noted("isolated") | not)'
}

# The first keeps its two counters of each UMC, and the second takes turns on the other two.
test_a_second_numatop_gets_the_details() {
	start_other first --total --view bandwidth
	report_one_interval --isolated-cpus --view bandwidth -- "${LOAD[@]}"
	stop_watching
	expect_report '(sockets("bandwidth")[0] | (.bus_util_pct | within_pct(35; 1)) and .activate > 0 and
		.method == "estimated") and noted("estimated, because another program")'
	mv first report
	expect_report 'sockets("bandwidth")[0] | .method == "counted" and
		(.read_bytes | within_pct(64 * 300000; 0.1))'
}

test_bytes_are_exact_again_when_the_other_has_gone() {
	local first

	start_other first
	first=$WATCHER
	start_other second --view bandwidth
	wait_intervals 2
	kill -TERM "$first"
	wait "$first"
	wait_intervals 3
	stop_watching
	expect_json second 'map(.bandwidth[0].method) | .[0] == "estimated" and .[-1] == "counted"' --slurp
}

# The second wants no details, so it pins its bytes, which leaves no counter to the first.
test_details_that_are_crowded_out_say_by_what() {
	start_other report --total --view bandwidth
	numatop report --isolated-cpus -n 4 --interval 0.3 >/dev/null
	stop_watching
	expect_report 'noted("memory channel: other programs, such as another numatop, hold its counters")'
}

# It exports no details, so it has no reason to let its bytes take turns.
test_serve_keeps_exact_bytes_beside_another_numatop() {
	start_other first
	start_logging numatop serve --isolated-cpus --interval 0.3 --textfile metrics.prom
	wait_intervals 2
	expect_text metrics.prom '^numatop_memory_estimated\{socket="0"\} 0$'
}

# Of each line read, the model has 0.4 ACTIVATEs and 0.3 PRECHARGEs. The load writes nothing.
test_commands_are_split_by_direction_and_bytes_stay_exact() {
	report_one_interval --isolated-cpus --view bandwidth,dram,l3 -- labload -c 0 -b 2000 -r 25
	jq -r "$DEFINITIONS"' "measured: \(sockets("dram")[0])"' report
	expect_report '(sockets("bandwidth")[0] | .method == "counted" and
			(.read_bytes | within_pct(64 * 1500000; 0.1))) and
		(sockets("dram")[0] | (.read_activate | within_pct(600000; 30)) and
			(.read_precharge | within_pct(450000; 30)) and (.read_bus_util_pct | within_pct(35; 40)) and
			[.write_activate, .write_precharge, .write_bus_util_pct] == [0, 0, 0]) and
		(.l3[0].misses | within_pct(2000000; 30))'
}

run_tests "$@"
