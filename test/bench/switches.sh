#!/bin/bash
# How many records numatop reads under a storm of context switches.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# One storm on each CPU, so that the mean over the CPUs is not watered down by idle ones.
start_storms() {
	local cpu

	for cpu in $(lscpu --online --parse=CPU | grep -v '^#'); do
		start taskset -c "$cpu" perf bench sched pipe --threaded --loop 2000000000 >/dev/null
	done
}

# The worst second, after one in which to settle.
records_a_second_and_cpu() {
	numatop report -s "$1" --interval 1 -n 6 --format json |
		jq -s --argjson cpus "$(getconf _NPROCESSORS_ONLN)" \
			'.[1:] | map(.samples / .interval_s / $cpus) | max | round'
}

test_perf_bench_sched_pipe() {
	need_feature system_wide
	perf bench sched pipe --loop 1 >/dev/null || skip "no perf"
	start_storms
	echo "measured: $(records_a_second_and_cpu normal) records a second and CPU by default (target: under 5000)"
	echo "measured: $(records_a_second_and_cpu high) with -s high, which records every switch"
}

run_tests "$@"
