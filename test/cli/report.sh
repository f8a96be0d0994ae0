#!/bin/bash
# numatop report: its views, formats and filters.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

report() {
	numatop report --interval 0.1 -n 1 "$@"
}

test_json_has_the_documented_keys() {
	numatop report --format json --view processes,threads,nodes,placement -- spinner 0.02 \
		>out 2>/dev/null
	expect_json out 'def has_all($wanted): keys as $found | ($wanted | split(" ")) - $found == [];
		"name cpu_s cpu_pct rma lma rma_per_lma remote_pct method coverage_pct cpi" as $usage |
		has_all("schema time interval_s samples lost self_cpu_s notes"), .schema == 1,
		(.processes[0] | has_all("pid " + $usage)),
		(.threads[0] | has_all("pid tid " + $usage)),
		(.nodes[0] | has_all("node socket cpus online_cpus distances mem_total_bytes " +
			"mem_free_bytes cpu_pct rma lma")),
		(.placement[0] | has_all("pid node cpu_s resident_bytes age_s"))'
	expect_json out '.time | sub("\\.[0-9]+Z$"; "Z") | fromdate | near(now; 600)'
}

test_total_is_one_report_of_all_intervals() {
	report -n 3 --total --format json >out
	expect_json out 'length == 1 and .[0].interval_s >= 0.29' --slurp
}

test_cpu_pct_has_intels_scale() {
	numatop report --format json --view processes,threads -- spinner 0.1 >out 2>/dev/null
	expect_json out '.interval_s as $s |
		(.processes[0] | .cpu_s as $used | .cpu_pct | within_pct(100 * $used / $s / $cpus; 2)),
		(.threads[0] | .cpu_s as $used | .cpu_pct | within_pct([100 * $used / $s, 100] | min; 2))' \
		--argjson cpus "$(getconf _NPROCESSORS_ONLN)"
}

test_threads_have_their_own_names() {
	start_load ticker server reader writer
	start numatop report --interval 0.1 -p "$STARTED" --view threads --format json >out
	wait_for jq -se 'any([.threads[].name] | sort == ["reader", "server", "writer"])' out
}

test_one_report_for_each_interval() {
	report -n 3 --format json -o out >stdout
	expect_json out 'length == 3' --slurp
	expect_equal "$(cat stdout)" ''
}

test_time_limit_cuts_an_interval_short() {
	numatop report -t 0.2 --interval 600 --format json >out
	expect_json out '.interval_s | . >= 0.19 and . < 600'
}

test_text() {
	start_load ticker server
	report --sampler off -p "$STARTED" --view processes,nodes,placement,threads >out
	expect_equal "$(grep -E '^[a-z]+:$' out | xargs)" 'processes: nodes: placement: threads:'
	expect_text out '^ +PID +PROC +RMA\(K\) +LMA\(K\) +RMA/LMA +REMOTE% +CPI +CPU%'
	expect_text out "^ *$STARTED +server "
}

test_csv_has_one_header_and_the_keys_of_json() {
	local view

	for view in processes threads nodes placement; do
		numatop report --view $view --format json -- spinner 0.02 >out.json 2>/dev/null
		report -n 2 --interval 0.02 --view $view --format csv >out.csv 2>/dev/null
		expect_equal "$(grep -v '^[0-9]' out.csv)" \
			"time,interval_s,$(jq -r ".${view}[0] | keys_unsorted | join(\",\")" out.json)"
	done
}

test_csv_leaves_unknown_empty_and_notes_to_stderr() {
	start_load ticker server
	denyperf numatop report --interval 0.05 -n 2 -p "$STARTED" --format csv >out 2>err
	expect_text out ",$STARTED,server,[0-9.]+,[0-9.]+,,,,,,,,"
	expect_equal "$(grep -c 'Only /proc' err)" 1
}

test_sort_and_top() {
	local name pids=

	for name in charlie alpha bravo; do
		start_load ticker $name
		pids+=" $STARTED"
	done
	report -p "$pids" --sort name --top 2 --format json >out
	expect_json out '[.processes[].name] == ["alpha", "bravo"]'
}

test_the_busiest_comes_first() {
	need_feature system_wide
	numatop report -s high --format json -- sh -c 'spinner 0.01; spinner 0.1; spinner 0.01' \
		>out 2>/dev/null
	expect_json out '[.processes[].cpu_s] | .[0] > 0.07 and . == (sort | reverse)'
}

test_filter_by_name_or_command_line() {
	local by_name by_argument

	start_load ticker other
	start_load ticker "needle$$"
	by_name=$STARTED
	start_load ticker haystack "needle$$"
	by_argument=$STARTED
	start numatop report --interval 0.1 --filter "needle$$" --format json >out
	wait_for has_matches 1 "\"pid\":$by_name,.*haystack|haystack.*\"pid\":$by_name," out
	kill "$STARTED"
	expect_exit "$STARTED" 0
	expect_json out "[.[].processes[].pid] | unique == ([$by_name, $by_argument] | sort)" --slurp
}

test_filter_by_command_line_without_a_main_thread() {
	start_load spinner -x -w 60 "needle$$"
	wait_for grep -q '^State:.Z' "/proc/$STARTED/status"
	kill -USR1 "$STARTED"
	report -n 3 --filter "needle$$" --format json >out
	expect_json out "[.[].processes[].pid] | unique == [$STARTED]" --slurp
}

test_filter_by_user() {
	local theirs

	((EUID == 0)) || skip "needs root"
	prepare_ordinary_user
	start_load "${AS_USER[@]}" ticker theirs
	theirs=$STARTED
	start_load ticker ours
	report -u 65534 -p "$theirs,$STARTED" --format json >out
	expect_json out '[.processes[].name] == ["theirs"]'
	report -u root -p "$theirs,$STARTED" --format json >out
	expect_json out '[.processes[].name] == ["ours"]'
}

test_filter_by_cgroup() {
	local mount own group inside

	mount=$(findmnt -nt cgroup2 -o TARGET | grep -m 1 ^/sys/fs/cgroup) || skip "no cgroup2"
	own=$(sed -n 's/^0:://p' /proc/self/cgroup)
	group=${own%/}/numatop-test-$$
	mkdir -p "$mount$group/child" "$mount$group-sibling" 2>/dev/null || skip "cannot make a cgroup"
	at_end "rmdir '$mount$group/child' '$mount$group' '$mount$group-sibling'"
	start_load ticker inside
	inside=$STARTED
	echo "$inside" >"$mount$group/child/cgroup.procs"
	start_load ticker outside
	echo "$STARTED" >"$mount$group-sibling/cgroup.procs"
	for group in "$group" "$mount$group/"; do
		report --cgroup "$group" -p "$inside,$STARTED" --format json >out
		expect_json out '[.processes[].name] == ["inside"]'
	done
}

test_ends_with_the_named_process() {
	local ticker

	start_load ticker mortal
	ticker=$STARTED
	start numatop report --interval 0.05 -p "$ticker" >out
	wait_for grep -q mortal out
	kill "$ticker"
	expect_exit "$STARTED" 0
}

run_tests "$@"
