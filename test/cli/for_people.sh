#!/bin/bash
# What people type, and what a report looks like on a terminal and in a pipe.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

export TZ=UTC

# on_terminal COLUMNS COMMAND: into the file `shown`.
on_terminal() {
	script -qec "stty cols $1 rows 24; $2" /dev/null </dev/null | tr -d '\r' >shown
	(($(LC_ALL=C.UTF-8 wc -L <shown) <= $1)) || fail "wider than $1:"$'\n'"$(cat shown)"
}

titles() {
	grep -m 1 -E '^ *(PID|NODE) ' "$1" | xargs
}

# span_of OPTION...: the end and the length of what they choose from the hour that begins at 01:45.
span_of() {
	numatop report -i hour.rec --total --format json "$@" | jq -r '"\(.time[11:19]) \(.interval_s)"'
}

test_a_terminal_gets_the_known_columns_that_fit() {
	made_up_recording estimated >server.rec
	on_terminal 80 'numatop report -i server.rec --total'
	expect_equal "$(titles shown)" 'PID PROC REMOTE% +/- CPUS RUNS ON MEMORY ON'
	expect_text shown 'Some columns do not fit'
	on_terminal 200 'numatop report -i server.rec --total'
	expect_no_text shown 'RMA|CPI|do not fit'
	on_terminal 60 "numatop report -i '$RECORDINGS/zen4.rec' --total --view processes,nodes,functions,lines,chains"
	expect_text shown 'false sharing'
}

test_a_terminal_gets_a_standing_note_once() {
	on_terminal 100 "numatop report -i '$RECORDINGS/nopmu.rec' -n 3"
	expect_equal "$(grep -c ' interval ' shown) $(grep -c 'No RMA, LMA or CPI' shown)" '3 1'
	expect_equal "$(numatop report -i "$RECORDINGS/nopmu.rec" -n 3 | grep -c 'No RMA, LMA or CPI')" 3
}

# The titles before the new ones are those of the first release.
test_a_pipe_keeps_its_columns_and_gets_new_ones_last() {
	local figures='RMA(K) LMA(K) RMA/LMA REMOTE% +/- CPI CPU% CPU(s) SAMPLES COVER% PAGES% WITHHELD'

	numatop report -i "$RECORDINGS/nopmu.rec" --total >processes
	expect_equal "$(titles processes)" "PID PROC $figures RUNS ON MEMORY ON"
	numatop report -i "$RECORDINGS/nopmu.rec" --total --view nodes >table
	[[ $(titles table) = "NODE MEM.ALL MEM.FREE $figures NO.TASK(s) CPUS MISS FOREIGN"* ]] || fail "$(cat table)"
}

test_a_live_report_tells_where_the_memory_is_and_on_which_host() {
	start spinner 600
	numatop report -n 1 --interval 300ms -p "$STARTED" >text
	expect_text text 'spinner .* [0-9]+:[0-9]+%.*  [0-9]+:[0-9]+%'
	numatop report -t 100ms --format json >out.json
	expect_json out.json '.host == $host and .kernel == $kernel' --arg host "$(uname -n)" --arg kernel "$(uname -r)"
}

test_diff_leaves_idle_tasks_off_a_terminal() {
	made_up_recording counted >server.rec
	numatop diff server.rec server.rec >piped
	expect_text piped ksoftirqd
	on_terminal 100 'numatop diff server.rec server.rec'
	expect_text shown '^postgres +75\.0 +75\.0 +\+0\.0'
	expect_no_text shown ksoftirqd
}

test_times_of_day_are_local() {
	made_up_recording hour >hour.rec
	expect_equal "$(span_of --from 02:13 --to 02:30)" '02:30:00 1020'
	expect_equal "$(span_of --from '2030-01-31 02:13' --to 02:13:30)" '02:13:30 30'
	expect_equal "$(span_of --from 01:00 --to 02:00)" '02:00:00 900'
	expect_equal "$(TZ=JST-9 span_of --from '2030-01-31 02:13:00 UTC' --to '2030-01-31 11:30:00 JST')" '02:30:00 1020'
	expect_equal "$(span_of --from 2030-01-31)" '02:45:00 3600'
	expect_equal "$(TZ=XXX-5:30 span_of --from 07:43 --to '2030-01-31 08:00')" '02:30:00 1020'
	# There the file runs from 23:45 to 00:45.
	expect_equal "$(TZ=XXX+2 span_of --from 23:55 --to 00:13)" '02:13:00 1080'
	expect_equal "$(TZ=XXX+2 span_of --from 00:13)" '02:45:00 1920'
	expect_equal "$(span_of -i - --from 02:13 --to 02:30 < <(cat hour.rec))" '02:30:00 1020'
}

test_a_time_of_day_may_have_a_zone() {
	made_up_recording hour >hour.rec
	expect_equal "$(TZ=JST-9 span_of --from 02:13:00Z --to '02:30 UTC')" '02:30:00 1020'
	expect_equal "$(TZ=JST-9 span_of --from 11:13 --to 03:30+01:00)" '02:30:00 1020'
	# That is the day before in New York.
	expect_equal "$(span_of --from 21:13-05:00)" '02:45:00 1920'
	expect_refusal 'such as 02:13' numatop report -i hour.rec --from 02:13X
}

test_a_finding_has_local_times_on_a_terminal_and_a_cut_name_is_marked() {
	made_up_recording hour >hour.rec
	on_terminal 100 'TZ=JST-9 numatop report -i hour.rec --total --view advice,functions'
	expect_text shown 'Seen: 2030-01-31 11:13:00 to 2030-01-31 11:30:00 JST'
	expect_no_text shown '02:[13]'
	expect_text shown 'mesh::Solver<.*\.\.'
}

test_durations_take_units() {
	made_up_recording hour >hour.rec
	expect_equal "$(span_of --from 28m --to 0.75h)" '02:30:00 1020'
	expect_equal "$(numatop report -i hour.rec --interval 10m --format json | jq .interval_s | uniq -c | xargs)" '6 600'
	numatop report -t 1m -n 1 --interval 500ms --format json >out.json
	expect_json out.json '.interval_s >= 0.4'
	expect_refusal 'such as 500ms' numatop report -t 1x
	expect_refusal 'such as 02:13' numatop report -i hour.rec --from 25:00
}

test_an_empty_span_says_what_the_file_covers() {
	local covers='covers 3600.0 s, from 2030-01-31 01:45:00 UTC to 2030-01-31 02:45:00 UTC'

	made_up_recording hour >hour.rec
	expect_refusal "$covers" numatop report -i hour.rec --from 04:00
	expect_refusal "$covers" numatop report -i hour.rec --to 01:00
	expect_refusal "$covers" numatop report -i - --from 2h < <(cat hour.rec)
	expect_refusal 'it covers [0-9.]+ s$' numatop report -i "$RECORDINGS/spr.perf.data" --from 1h
	expect_refusal 'has no time of day' numatop report -i "$RECORDINGS/spr.perf.data" --from 02:13
}

test_sort_takes_a_title() {
	local key

	made_up_recording hour >hour.rec
	for key in REMOTE% remote% remote_pct; do
		expect_equal "$(numatop report -i hour.rec --total --sort $key --top 1 --format json | jq -r '.processes[].name')" backup
	done
	numatop report -i hour.rec --total --view nodes,processes --sort CPUS --format json >out.json
	expect_json out.json '.nodes[0].node == 2'
	numatop report -i hour.rec --total --sort RSS >/dev/null
	numatop report -i hour.rec --to 1m --total --sort 'OF REMOTE%' --format json >out.json
	expect_json out.json '.processes[0] | .name == "culprit" and (.remote_share_pct | near(100 * 5 / 11; 0.001))'
}

run_tests "$@"
