#!/bin/bash
# Classic mode as scripts use it. test/unit/dump_test.c has the layout with counter values.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

unset TERM
NUMBER='([0-9]+\.[0-9]+|-)'

# dump_after KEYS OPTION...: the keys are there from the start, however slow the machine.
dump_after() {
	printf '%b' "$1" >keys
	numatop -d dump --interval 0.05 -n 1 "${@:2}" <keys
}

titles() {
	sed -n 's/^\*\*\* \(.*\) (interval: [0-9.]*s)$/\1/p' dump
}

test_script_that_pipes_n_and_interrupts() {
	local blocks

	echo N | numatop -d dump --interval 0.1 >/dev/null 2>&1 &
	wait_for has_matches 3 NODE dump
	kill -INT $!
	expect_exit $! 0
	# As that script parses: blocks between empty lines, then fields 6 and 7 after two lines.
	awk -v RS= '/NODE/' dump >blocks
	blocks=$(grep -c '^\*\*\* Node Overview' blocks)
	expect_equal "$(grep -cx ' NODE     MEM.ALL    MEM.FREE     RMA(K)     LMA(K)    RMA/LMA       CPU%%' blocks)" "$blocks"
	expect_equal "$(grep -cE "^ +[0-9]+( +([0-9.]+G|-)){2}( +$NUMBER){4}$" blocks)" \
		$(($(wc -l <blocks) - 2 * blocks))
	expect_text blocks '^ +[0-9]+ .* [0-9]+\.[0-9]$'
	expect_text dump "^<-- User hit the key 'n' \(ascii = 110\) -->$"
}

test_script_that_terminates_and_looks_for_a_name() {
	start_load ticker ebizzy
	start numatop -d dump >out 2>&1
	wait_for grep -q ebizzy dump
	kill -TERM "$STARTED"
	expect_exit "$STARTED" 0
	expect_equal "$(head -n 1 dump)" ''
	expect_text dump '^\*\*\* Monitoring [0-9]+ processes and [0-9]+ threads \(interval: '
	expect_text dump "^ *[0-9]+         ebizzy( +$NUMBER){5}$"
	expect_equal "$(cat out)" ''
}

test_keys_reach_every_window() {
	local pid

	start_load ticker server
	pid=$STARTED
	dump_after 'Ib\r\r\rN\rh' -p "$pid"
	expect_equal "$(titles | sed 's/^Node[0-9]* information/Node information/')" \
		"Monitoring 1 processes and 1 threads
Monitoring 1 processes and 1 threads
Monitoring the process \"server\" ($pid)
Monitoring all threads in \"server\" ($pid)
Monitoring the thread $pid in \"server\"
Node Overview
Node information
Monitoring 1 processes and 1 threads"
	expect_text dump "^<-- User hit the key 'i' \(ascii = 105\) -->$"
	expect_text dump 'PROC +RPI\(K\) +LPI\(K\)'
}

test_escape_sequences_from_a_pipe() {
	dump_after '\e[B\eOA\e[3~\en'
	expect_equal "$(grep -aoE 'ascii = [0-9]+' dump | xargs)" 'ascii = 2 ascii = 3 ascii = 110'
}

test_q_from_a_pipe_ends_the_run() {
	echo q | numatop -d dump --interval 0.1 &
	expect_exit $! 0
	expect_text dump Monitoring
}

test_lines_bounds_only_idle_tasks() {
	local pids

	start_load idlers 40
	pids=$(pgrep -P "$STARTED")
	dump_after '' -p "$pids" --interval 0.2
	expect_equal "$(grep -cE '^ *[0-9]+ ' dump)" 14
	LINES=30 dump_after '' -p "$pids" --interval 0.2
	expect_equal "$(grep -cE '^ *[0-9]+ ' dump)" 20
}

test_a_new_name_is_shown() {
	local ticker

	start_load ticker original
	ticker=$STARTED
	start numatop -d dump --interval 0.05 -p "$ticker"
	wait_for grep -q original dump
	kill -USR1 "$ticker"
	wait_for grep -q renamed dump
}

test_the_exit_of_the_watched_task_leads_home() {
	local ticker

	start_load ticker mortal
	ticker=$STARTED
	printf '\r' >keys
	start numatop -d dump --interval 0.05 -p "$ticker" <keys
	wait_for grep -q 'the process "mortal"' dump
	kill "$ticker"
	wait_for grep -q 'Monitoring 0 processes' dump
}

test_intels_options() {
	echo stale >dump
	numatop -s LOW -l 2 -f log -o ignored -t 1 -d dump operand
	expect_no_text dump stale
	expect_text dump Monitoring
	expect_text log '^[0-9.]+: .'
	[ ! -e ignored ] || fail "-o wrote a file"
	numatop -h >out 2>err
	expect_text err '^ +-d FILE'
	expect_equal "$(cat out)" ''
}

test_what_cannot_be_measured_is_a_dash() {
	start_load ticker server
	denyperf numatop -d dump --interval 0.05 -n 1 -p "$STARTED"
	expect_text dump 'server          -          -          -          - +[0-9]+\.[0-9]$'
}

run_tests "$@"
