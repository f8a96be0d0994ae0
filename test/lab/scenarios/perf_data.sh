#!/bin/bash
# What `perf mem record` writes, against `perf script` and the workload's known share.
# shellcheck disable=SC2016,SC2094
source "$(dirname "$0")/../lib/scenario.sh"

test_perf_mem_record_gives_perfs_counts() {
	local period=1024 scope=--sample-cpu local_loads remote_loads

	# IBS counts operations, not loads, and on 6.1 cannot follow a task.
	[[ $LAB_MODEL != zen* ]] || period=2000000 scope=-a
	perf mem record "$scope" --phys-data -c $period -o perf.data -- labload -c 0 -b 2000 -r 25 >/dev/null
	# An SPE record is to be one sample. Without a data source, perf calls it a miss of the L3.
	perf script -i perf.data --itrace=M -F comm,data_src >script
	local_loads=$(grep -cE '^ *labload .*OP LOAD.*LVL (Local RAM|L3 miss)' script)
	remote_loads=$(grep -cE '^ *labload .*OP LOAD.*LVL Remote (RAM|L3 miss)' script)
	echo "measured: perf has $local_loads local and $remote_loads remote loads"

	numatop report -i perf.data --total --format json --view processes,levels,matrix,functions >report
	expect_json report '.samples == $all and .lost == 0' --argjson all "$(wc -l <script)"
	expect_json report "[.levels[] | select(.op == \"load\") | [.process, .local_dram, .remote_dram]] ==
		[[\"labload\", $local_loads, $remote_loads]]"
	expect_json report "[.matrix[] | [.cpu_node, .mem_node, .samples]] == [[0, 0, $local_loads], [0, 1, $remote_loads]]"
	expect_process labload '.method == "sampled" and (.remote_pct | near(25; 4))'
	expect_json report '[.functions[] | [.symbol, .remote_pct]] == [["load_local", 0], ["load_remote", 100]]'
}

run_tests "$@"
