#!/bin/bash
# Faults that need no guest. Each gives right figures or a stated gap. docs/faults.md lists them.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# Sets MISHAPS to the words that run a command with support/mishaps.c, given its variables.
prepare_mishaps() {
	cc -D_GNU_SOURCE -shared -fPIC -o mishaps.so "$REPO/test/cli/support/mishaps.c"
	MISHAPS=(env "LD_PRELOAD=$PWD/mishaps.so")
}

# Sets SAMPLED to the arguments of a report on a process whose pages are looked up.
start_sampled_load() {
	need_feature software_sampler
	prepare_mishaps
	start_load pattern -m 4,4 chase 0
	SAMPLED=(report --sampler software -s high --format json -o out --view areas -p "$STARTED")
}

test_the_last_interval_waits_for_late_samples() {
	local limit

	start_sampled_load
	for limit in '-n 1 --interval 0.2' '-t 0.2'; do
		rm -f held
		# shellcheck disable=SC2086
		"${MISHAPS[@]}" HOLD_MS=800 numatop "${SAMPLED[@]}" $limit
		[ -e held ] || skip "the load got no CPU time"
		expect_json out '.sampling.samples > 0 and all(.notes[]; test("were late") | not)'
	done
}

test_a_signal_does_not_wait_and_says_that_they_are_lost() {
	start_sampled_load
	touch gate
	start "${MISHAPS[@]}" HOLD_MS=4000 numatop "${SAMPLED[@]}" --interval 600
	wait_for test -e held
	kill -TERM "$STARTED"
	rm gate
	expect_exit "$STARTED" 0
	# Had it waited its five seconds, it would have them.
	expect_json out '.areas == [] and any(.notes[]; test("late, and are lost"))'
}

is_stopped() {
	grep -q '^State:.T' "/proc/$1/status"
}

# No record follows the overflow of a thread that sleeps from then on, so the kernel never tells.
test_samples_lost_while_stopped_are_stated() {
	local spinner

	prepare_ordinary_user
	need_feature software_sampler "${AS_USER[@]}"
	start_load "${AS_USER[@]}" spinner -w 0.5
	spinner=$STARTED
	start_logging "${AS_USER[@]}" numatop report --sampler software -s high --view functions \
		--interval 0.1 --total --format json -p "$spinner" >out
	! grep -q watching log || skip "this user has a large ring on each CPU"
	kill -STOP "$STARTED"
	wait_for is_stopped "$STARTED"
	kill -USR1 "$spinner"
	wait_for grep -q used "load.$spinner"
	kill -TERM "$STARTED"
	kill -CONT "$STARTED"
	expect_exit "$STARTED" 0
	expect_json out '.lost > 0 and any(.notes[]; test("kernel lost records"))'
}

# The least that 0.2 s may come out as. numatop spreads what a hypervisor stole over the interval.
least_cpu_s() {
	jq -n "0.18 - ($(stolen_ticks) - $STOLEN_BEFORE) / 100"
}

# expect_spinner FILE: it has the 0.2 s of spinner. perf's clock runs on through stolen time.
expect_spinner() {
	expect_json "$1" '[.processes[] | select(.name == "spinner") | .cpu_s] | add | . > $least and . < 0.4' \
		--argjson least "$(least_cpu_s)"
}

test_a_time_namespace_changes_no_figure() {
	local offset

	unshare --time --fork true || skip "no time namespace"
	for offset in 1000 -10; do
		STOLEN_BEFORE=$(stolen_ticks)
		unshare --time --fork --monotonic $offset --boottime 500 \
			numatop report -s high --format json -o out -- spinner 0.2 >/dev/null
		expect_spinner out
	done
}

# watch_an_exec PROGRAM PREFIX...: a spinner burns 0.2 s in its second thread, which then runs it.
watch_an_exec() {
	local spinner

	STOLEN_BEFORE=$(stolen_ticks)
	start_load "${@:2}" spinner -w -x -e "$1" 0.2
	spinner=$STARTED
	start_logging "${@:2}" numatop report -s high --interval 0.05 --total --format json \
		-p "$spinner" >out
	kill -USR1 "$spinner"
	wait_for has_matches 2 ready "load.$spinner"
	wait_intervals 2
	kill -USR1 "$spinner"
	wait_for grep -qx sleep "/proc/$spinner/comm"
	wait_intervals 4
	kill -TERM "$STARTED"
	expect_exit "$STARTED" 0
	expect_json out '.processes | length == 1 and (.[0] | .name == "sleep" and .cpu_s > $least and .cpu_s < 0.37)' \
		--argjson least "$(least_cpu_s)"
}

test_exec_by_a_thread_keeps_the_process_and_counts_its_time_once() {
	watch_an_exec sleep env
	watch_an_exec sleep denyperf
}

# The kernel ends a task's events at such an exec as if it had exited, as it does for set-user-ID.
test_a_process_that_runs_an_unreadable_program_has_not_exited() {
	prepare_ordinary_user
	install -m 111 "$(command -v sleep)" sleep
	watch_an_exec ./sleep "${AS_USER[@]}"
}

# spin_during_a_stop FILE PREFIX...: the file is one of those in support/mishaps.c.
spin_during_a_stop() {
	local spinner

	STOLEN_BEFORE=$(stolen_ticks)
	start_load spinner -w 0.2
	spinner=$STARTED
	start_logging "${@:2}" "${MISHAPS[@]}" numatop report -s high --interval 0.02 --format json \
		-p "$spinner" >intervals
	touch "$1"
	wait_for is_stopped "$STARTED"
	kill -USR1 "$spinner"
	wait_for grep -q used "load.$spinner"
	kill -CONT "$STARTED"
	wait_intervals 3
	kill -TERM "$STARTED"
	expect_exit "$STARTED" 0
	expect_json intervals '.interval_s + 0.05 > (.processes[0].cpu_s // 0)'
	jq -s '{processes: map(.processes[])}' intervals >out
	expect_spinner out
}

test_a_stop_makes_one_long_interval_with_all_of_its_time() {
	need_feature system_wide
	prepare_mishaps
	spin_during_a_stop stop
	spin_during_a_stop stop-at-clock
}

test_a_stop_while_proc_is_read_does_so_too() {
	prepare_mishaps
	spin_during_a_stop stop-at-clock denyperf
	spin_during_a_stop stop-at-proc denyperf
}

test_a_stop_in_the_second_readings_too_is_stated() {
	local file

	prepare_mishaps
	start_logging "${MISHAPS[@]}" numatop report --interval 0.2 --format json >intervals
	for file in stop-at-clock stop-again; do
		touch $file
		kill -CONT "$STARTED"
		wait_for test ! -e $file
		wait_for is_stopped "$STARTED"
		sleep 0.2
	done
	kill -CONT "$STARTED"
	wait_intervals 3
	kill -TERM "$STARTED"
	expect_exit "$STARTED" 0
	has_matches 2 'stopped or starved' intervals || fail "not two notes in: $(jq -c .notes intervals)"
}

test_a_log_that_nobody_reads_holds_nothing_up() {
	fill_pipe
	start numatop report --interval 0.02 --format json -l 2 -f pipe >out 3>&-
	wait_for has_matches 3 interval_s out
	start cat pipe >log 3>&-
	wait_for grep -aq 'lines are left out' log
}

is_writing() {
	grep -q pipe_write "/proc/$1/wchan"
}

test_no_writer_is_kept_by_a_reader_that_stalls() {
	local command

	for command in 'report' 'record -o -' '-d -' 'serve --textfile -'; do
		fill_pipe
		# shellcheck disable=SC2086
		start numatop $command --interval 0.02 >pipe 2>err 3>&-
		wait_for is_writing "$STARTED"
		kill -TERM "$STARTED"
		expect_exit "$STARTED" 1
		expect_text err 'not reading'
	done
}

test_a_reader_that_comes_back_has_missed_nothing() {
	local spinner numatop

	STOLEN_BEFORE=$(stolen_ticks)
	start_load spinner -w 0.2
	spinner=$STARTED
	fill_pipe
	start numatop record -o - -s high --interval 0.01 -p "$spinner" -l 2 -f log >pipe 2>err 3>&-
	numatop=$STARTED
	# One frame is being written, and four wait. The next interval lasts until the reader is back.
	wait_for has_matches 5 'interval of' log
	kill -USR1 "$spinner"
	wait_for grep -q used "load.$spinner"
	exec 4<pipe 3>&-
	start cat <&4 >stream
	kill -TERM "$numatop"
	expect_exit "$numatop" 0
	wait "$STARTED"
	tail -c +"$(LC_ALL=C grep -abom1 $'\x89NUMATOP' stream | awk -F: '{ print $1 + 1; exit }')" stream |
		numatop report -i - --total --format json >out 2>err
	expect_spinner out
	expect_no_text err lacks
}

# Each limit gives a refusal in one line, or the right time by some means.
test_any_limit_on_descriptors() {
	local limit outcomes=

	prepare_ordinary_user
	for limit in 6 9 {10..20} 24 32 40 64; do
		if "${AS_USER[@]}" prlimit --nofile="$limit" numatop report -s high --format json -- \
			spinner 0.05 >out 2>err; then
			expect_json out '[.processes[].cpu_s] | add > 0.035' || fail "at $limit"
			outcomes+=+
		else
			expect_text err '^numatop: .*(Too many open files|open files)'
			outcomes+=-
		fi
	done
	[[ $outcomes == -*+ ]] || fail "$outcomes"
}

test_a_proc_of_another_pid_namespace_is_stated() {
	unshare --pid --fork true || skip "no PID namespace"
	unshare --pid --fork numatop report -n 1 --interval 0.1 --format json >out
	expect_json out 'any(.notes[]; test("another PID namespace"))'
}

run_tests "$@"
