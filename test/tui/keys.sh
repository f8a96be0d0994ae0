#!/bin/bash
# The windows and keys of the screen.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

# open_on_three [OPTION...]: alpha, bravo and charlie, sorted by name. bravo has two more threads.
open_on_three() {
	start_load ticker alpha
	ALPHA=$STARTED
	start_load ticker bravo reader writer
	BRAVO=$STARTED
	start_load ticker charlie
	screen_open 130 24 "numatop --sampler off --interval 0.1 -p $ALPHA,$BRAVO,$STARTED $*"
	screen_expect 'Monitoring 3 processes and 5 threads'
	screen_keys 1 '<'
	screen_expect '\*PROC'
}

names_are() {
	screen_shows . && [ "$(awk '$1 ~ /^[0-9]+$/ { print $2 }' screen | xargs)" = "$1" ]
}

line_of() {
	grep -n -m 1 -- "$1" screen | cut -d : -f 1
}

test_every_window() {
	open_on_three
	screen_expect '^node [0-9]+ +cpu .*% +mem .* remote'
	screen_press I 'PROC +RPI\(K\) +LPI\(K\)'
	screen_press b 'PROC +(RMA\(K\)|REMOTE%) '
	screen_press Down Enter "Monitoring the process \"bravo\" \($BRAVO\)"
	screen_expect 'NODE .* CPUS +RESIDENT'
	screen_press Enter 'Monitoring all threads in "bravo"'
	screen_expect '[0-9] reader '
	screen_press / writ Enter Enter "Monitoring the thread [0-9]+ in \"bravo\""
	expect_text "/proc/$BRAVO/task/$(grep -oP 'the thread \K[0-9]+' screen)/comm" writer
	screen_press n 'Node Overview'
	screen_press Enter 'Writeback: +[0-9.]+G'
	screen_press Escape 'Node Overview'
	screen_press B 'Monitoring the thread'
	screen_press h 'Monitoring 3 processes'
}

test_symbols_are_let_go_after_their_window() {
	need_feature software_sampler
	start_load pattern sum 0
	screen_open 130 24 "echo \$\$ >pid; exec numatop --sampler software --interval 0.1 -p $STARTED"
	screen_expect 'Monitoring 1 process'
	screen_press Down u ' [0-9]+ +[a-z_]*sum[a-z_]* '
	holds_file "$(cat pid)" '*/pattern'
	screen_press h 'Monitoring 1 process'
	wait_for has_let_go_of "$(cat pid)" '*/pattern'
}

test_sorting() {
	open_on_three
	wait_for names_are 'alpha bravo charlie'
	screen_press 2 ' \*LMA\(K\)'
	screen_press 3 ' \*RMA/LMA'
	screen_press '>' ' \*REMOTE%'
	screen_press 4 ' \*CPI'
	screen_press 5 ' \*CPU%'
	screen_press '>' ' \*CPUS'
	screen_press '>' '>' '>' ' \*MEMORY ON'
	screen_press 1 '<' '<' ' \*PID'
}

test_selection_stays_on_its_task() {
	open_on_three
	screen_keys Down
	screen_press F COMMAND
	screen_press F PROC
	kill -USR1 "$ALPHA"
	wait_for names_are 'bravo charlie renamed'
	screen_press Enter 'the process "bravo"'
	kill "$BRAVO"
	screen_expect 'has exited'
	screen_expect 'Monitoring 2 processes'
}

test_filter() {
	open_on_three
	screen_press / charz 'No task matches'
	screen_keys BSpace Enter
	wait_for names_are charlie
	screen_expect 'Filter: char +\(Esc'
	screen_keys Escape
	wait_for names_are 'alpha bravo charlie'
	screen_keys / 'reader wr'
	wait_for names_are bravo
}

# The interval is long, so that no refresh can bring them instead.
test_command_lines_come_without_a_refresh() {
	start_load ticker server 'an argument'
	screen_open 100 24 "numatop --interval 600 -p $STARTED"
	screen_expect server
	screen_press f 'ticker server an argument'
	kill -USR1 "$STARTED"
	wait_for grep -q renamed "/proc/$STARTED/comm"
	screen_press f r renamed
}

test_pause_holds_the_screen_but_not_the_dump() {
	open_on_three -d dump
	screen_press Space PAUSED
	screen_expect 'Space go on'
	kill -USR1 "$ALPHA"
	wait_for has_matches 2 renamed dump
	names_are 'alpha bravo charlie'
	screen_press Space renamed
	screen_expect LIVE
}

test_paging() {
	start_load idlers 49
	screen_open 80 10 "numatop -p $STARTED,$(pgrep -d , -P "$STARTED")"
	screen_expect ' 1-5 of 50$'
	screen_press PageDown ' 6-10 of 50$'
	screen_press End ' 46-50 of 50$'
	screen_press PageUp ' 41-45 of 50$'
	screen_press Home ' 1-5 of 50$'
	screen_press Down Down Down Down Down ' 2-6 of 50$'
}

test_help() {
	screen_open 60 12 'denyperf numatop'
	screen_expect '\?: more$'
	screen_press '?' seccomp
	screen_press End '~ +An estimate'
	screen_press Home PageDown 'Sort by RMA'
	screen_press q Monitoring
}

test_mouse() {
	open_on_three
	wait_for names_are 'alpha bravo charlie'
	screen_mouse 0 12 "$(line_of bravo)"
	screen_mouse 0 12 "$(line_of bravo)"
	screen_expect 'the process "bravo"'
	screen_press b PROC
	screen_mouse 65 12 12
	screen_press Enter 'the process "charlie"'
	screen_press b PROC
	screen_mouse 0 7 "$(line_of PROC)"
	screen_expect '\*PID'
}

run_tests "$@"
