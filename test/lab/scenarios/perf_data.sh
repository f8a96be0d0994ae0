#!/bin/bash
# What `perf mem record` writes, against `perf script` and the workload's known share.
# shellcheck disable=SC2016,SC2094
source "$(dirname "$0")/../lib/scenario.sh"

test_perf_mem_record_gives_perfs_counts() {
	local command=(mem record --sample-cpu -t load -c 100003) local_loads remote_loads

	# IBS counts all operations, of which the workload's loads are a tenth.
	[[ $LAB_MODEL != zen* ]] || command=(mem record -a -c 200000)
	# `perf mem` 6.1 looks for SPE where Linux 6.12 no longer has it. This is what it would run.
	! is_arm || command=(record -W -d -e 'arm_spe_0/ts_enable=1,pa_enable=1,load_filter=1,store_filter=1/'
		--sample-cpu -c 100096)
	perf "${command[@]}" --phys-data -o perf.data -- labload -c 0 -b 2000 -s 100000 -r 25 >/dev/null
	# An SPE record is to be one sample. Without a data source, perf calls it a miss of the L3.
	perf script -i perf.data --itrace=M -F comm,data_src >script
	local_loads=$(grep -cE '^ *labload .*OP LOAD.*LVL (Local RAM|L3 miss)' script)
	remote_loads=$(grep -cE '^ *labload .*OP LOAD.*LVL Remote .*(RAM|L3 miss)' script)
	echo "measured: perf has $local_loads local and $remote_loads remote loads"

	numatop report -i perf.data --total --format json --view processes,levels,matrix,functions >report
	expect_json report '.samples == $all and .lost == 0' --argjson all "$(wc -l <script)"
	expect_json report "[.levels[] | select(.op == \"load\" and .process == \"labload\") | [.process, .local_dram, .remote_dram]] ==
		[[\"labload\", $local_loads, $remote_loads]]"
	expect_json report "[.matrix[] | [.cpu_node, .mem_node, .samples]] == [[0, 0, $local_loads], [0, 1, $remote_loads]]"
	expect_process labload '.method == "sampled" and (.remote_pct | near(25; 4))'
	expect_json report '[.functions[] | select(.remote_pct != null) | [.symbol, .remote_pct]] == [["load_local", 0], ["load_remote", 100]]'
}

run_tests "$@"
