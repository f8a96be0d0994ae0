#!/bin/bash
# The windows and keys of the screen.
# shellcheck disable=SC2016
# shellcheck source=../cli/support/support.sh
. "$(dirname "$0")/../cli/support/support.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

# open_on_three [OPTION...]: alpha, bravo and charlie, sorted by name. bravo has two more threads.
open_on_three() {
	start_load ticker alpha
	ALPHA=$STARTED
	start_load ticker bravo reader writer
	BRAVO=$STARTED
	start_load ticker charlie
	screen_open 100 24 "numatop --interval 0.1 -p $ALPHA,$BRAVO,$STARTED $*"
	screen_expect 'Monitoring 3 processes and 5 threads'
	screen_keys 1 '<'
	screen_expect '\*PROC'
}

# press KEY... REGEX
press() {
	screen_keys "${@:1:$#-1}"
	screen_expect "${*: -1}"
}

names_are() {
	screen_shows . && [ "$(awk '$1 ~ /^[0-9]+$/ { print $2 }' screen | xargs)" = "$1" ]
}

# mouse BUTTON COLUMN LINE, in whichever encoding was asked for.
mouse() {
	if [ "$(screen_tmux display -p '#{mouse_sgr_flag}')" = 1 ]; then
		screen_keys -l $'\e'"[<$1;$2;$3M"$'\e'"[<$1;$2;$3m"
	else
		# shellcheck disable=SC2046
		screen_keys -H 1b 5b 4d $(printf '%x ' $((32 + $1)) $((32 + $2)) $((32 + $3))) \
			1b 5b 4d 23 $(printf '%x ' $((32 + $2)) $((32 + $3)))
	fi
}

line_of() {
	grep -n -m 1 -- "$1" screen | cut -d : -f 1
}

test_every_window() {
	open_on_three
	screen_expect '^node [0-9]+ +cpu .*% +mem .* remote'
	press I 'PROC +RPI\(K\) +LPI\(K\)'
	press b 'PROC +RMA\(K\) +LMA\(K\)'
	press Down Enter "Monitoring the process \"bravo\" \($BRAVO\)"
	screen_expect 'NODE +RPI\(K\) .* RESIDENT'
	press Enter 'Monitoring all threads in "bravo"'
	screen_expect '[0-9] reader '
	press / writ Enter Enter "Monitoring the thread [0-9]+ in \"bravo\""
	expect_text "/proc/$BRAVO/task/$(grep -oP 'the thread \K[0-9]+' screen)/comm" writer
	press n 'Node Overview'
	press Enter 'Writeback: +[0-9.]+G'
	press Escape 'Node Overview'
	press B 'Monitoring the thread'
	press h 'Monitoring 3 processes'
}

test_sorting() {
	open_on_three
	wait_for names_are 'alpha bravo charlie'
	press 2 ' \*LMA\(K\)'
	press 3 ' \*RMA/LMA'
	press '>' ' \*REMOTE%'
	press 4 ' \*CPI'
	press 5 ' \*CPU%'
	press '>' '>' ' \*MEMORY ON'
	press '>' ' \*PID'
}

test_selection_stays_on_its_task() {
	open_on_three
	screen_keys Down
	press F COMMAND
	press F PROC
	kill -USR1 "$ALPHA"
	wait_for names_are 'bravo charlie renamed'
	press Enter 'the process "bravo"'
	kill "$BRAVO"
	screen_expect 'has exited'
	screen_expect 'Monitoring 2 processes'
}

test_filter() {
	open_on_three
	press / charz 'No task matches'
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
	press f 'ticker server an argument'
	kill -USR1 "$STARTED"
	wait_for grep -q renamed "/proc/$STARTED/comm"
	press f r renamed
}

test_pause_holds_the_screen_but_not_the_dump() {
	open_on_three -d dump
	press Space PAUSED
	screen_expect 'Space go on'
	kill -USR1 "$ALPHA"
	wait_for has_matches 2 renamed dump
	names_are 'alpha bravo charlie'
	press Space renamed
	screen_expect LIVE
}

test_paging() {
	start_load idlers 49
	screen_open 80 10 "numatop -p $STARTED,$(pgrep -d , -P "$STARTED")"
	screen_expect ' 1-5 of 50$'
	press PageDown ' 6-10 of 50$'
	press End ' 46-50 of 50$'
	press PageUp ' 41-45 of 50$'
	press Home ' 1-5 of 50$'
	press Down Down Down Down Down ' 2-6 of 50$'
}

test_help() {
	screen_open 60 12 'denyperf numatop'
	screen_expect '\?: more$'
	press '?' seccomp
	press End '~ +An estimate'
	press Home PageDown 'Show the nodes'
	press q Monitoring
}

test_mouse() {
	open_on_three
	wait_for names_are 'alpha bravo charlie'
	mouse 0 12 "$(line_of bravo)"
	mouse 0 12 "$(line_of bravo)"
	screen_expect 'the process "bravo"'
	press b PROC
	mouse 65 12 12
	press Enter 'the process "charlie"'
	press b PROC
	mouse 0 7 "$(line_of PROC)"
	screen_expect '\*PID'
}

run_tests "$@"
