#!/bin/bash
# What the screen makes of a terminal, and how it leaves it.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

COLOUR=$'\e\\[([0-9]+;)*(3[0-7]|4[0-7])[;m]'

# Leaves numatop's PID in the file `pid`, and the terminal's modes in `before` and `after`.
open_in_a_shell() {
	cat >session <<-'END'
		ulimit -c 0
		trap : INT
		stty -g >before
		sh -c 'echo $$ >pid; exec numatop'
		status=$?
		stty -g >after
		echo "status $status"
		exec cat
	END
	screen_open 80 24 'bash session'
	screen_expect Monitoring
	expect_equal "$(screen_modes)" 1011
}

screen_modes() {
	screen_tmux display -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}#{keypad_cursor_flag}'
}

# has_ended PID: an orphan may stay a zombie.
has_ended() {
	! grep -q '^State:.[^Z]' "/proc/$1/status"
}

# expect_restored STATUS
expect_restored() {
	screen_expect "status $1\$"
	expect_equal "$(screen_modes)" 0100
	expect_equal "$(cat after)" "$(cat before)"
}

# expect_restored_after SIGNAL STATUS
expect_restored_after() {
	open_in_a_shell
	kill "-$1" "$(cat pid)"
	expect_restored "$2"
}

test_restored_after_quit() {
	open_in_a_shell
	screen_keys Q
	expect_restored 0
}

test_restored_after_control_c() {
	open_in_a_shell
	screen_keys C-c
	expect_restored 0
}

test_a_hangup_within_a_mouse_report_ends_it() {
	screen_open 80 24 'echo $$ >pid; TERM=xterm exec numatop'
	screen_expect Monitoring
	at_end "kill -KILL $(cat pid)"
	screen_keys -l $'\e[<0;4'
	sleep 0.3
	screen_tmux kill-server
	wait_for has_ended "$(cat pid)"
}

test_half_a_mouse_report_from_a_pipe_holds_nothing_up() {
	screen_open 80 24 'printf "\033[<0;4" | TERM=xterm timeout --foreground -s KILL 50 numatop -t 0.5; echo $? >status'
	wait_for test -s status
	expect_equal "$(cat status)" 0
}

test_restored_after_term() {
	expect_restored_after TERM 0
}

is_waiting_to_write() {
	grep -q '^1 0x1 \|^64 0x1 ' "/proc/$1/syscall"
}

test_restored_after_term_under_control_s() {
	open_in_a_shell
	screen_keys C-s 2 '?'
	wait_for is_waiting_to_write "$(cat pid)"
	kill -TERM "$(cat pid)"
	expect_restored 0
}

# The tmux server holds the other end, so stopping it stalls the terminal.
test_term_ends_a_run_whose_terminal_is_not_read() {
	local server

	screen_open 200 50 "sh -c 'echo \$\$ >pid; exec numatop -d dump'; echo \$? >status; cat"
	screen_expect Monitoring
	server=$(screen_tmux display -p '#{pid}')
	at_end "kill -CONT $server"
	kill -STOP "$server"
	dd if=/dev/zero "of=/proc/$(cat pid)/fd/1" bs=1 oflag=nonblock 2>/dev/null || true
	kill -TERM "$(cat pid)"
	wait_for test -s status
	expect_equal "$(cat status)" 0
	expect_text dump Monitoring
}

test_restored_after_a_crash() {
	expect_restored_after SEGV 139
}

test_restored_after_a_stray_signal() {
	expect_restored_after USR1 138
}

test_restored_while_suspended() {
	screen_open 80 24 "HISTFILE= bash --norc"
	screen_keys "PATH='$PATH' numatop" Enter
	screen_expect Monitoring
	screen_keys C-z
	screen_expect Stopped
	expect_equal "$(screen_modes)" 0100
	screen_keys fg Enter
	screen_expect Monitoring
	screen_keys n
	screen_expect 'Node Overview'
	expect_equal "$(screen_modes)" 1011
}

# Without HUP, which would end it anyway.
test_closed_terminal_ends_the_run() {
	local pid

	screen_open 80 24 'trap "" HUP; echo $$ >pid; exec numatop -d dump --interval 600'
	screen_expect Monitoring
	pid=$(cat pid)
	at_end "grep -qx numatop /proc/$pid/comm && kill -KILL $pid"
	sleep 0.2 # an interval of under 50 ms is not written out
	screen_tmux kill-server
	wait_for has_matches 2 Monitoring dump
	wait_for test ! -e "/proc/$pid/exe"
}

test_follows_resizes() {
	start_load ticker server
	screen_open 120 30 "numatop --sampler off --interval 600 -p $STARTED"
	screen_expect 'PID PROC .* CPUS .* MEMORY ON'
	screen_tmux resize-window -x 39 -y 9
	screen_expect 'Too small: needs 40x10'
	screen_tmux resize-window -x 40 -y 10
	screen_expect '^Enter open  A advice  \? help  Q quit$'
	expect_text screen '^Monitoring 1 processes and 1 threads$'
	expect_text screen 'PID PROC .*\*CPU%'
	expect_text screen "$STARTED server .*[0-9]\.[0-9]"
	expect_text screen '^numatop  LIVE [0-9:]+(  [^,]+)?$'
	screen_tmux resize-window -x 120 -y 30
	screen_expect 'PID PROC .* CPUS .* MEMORY ON'
}

test_colour_and_bars() {
	screen_open 80 24 numatop
	screen_expect 'cpu (█|░){10}'
	screen_tmux capture-pane -ep >painted
	expect_text painted "$COLOUR"
}

test_no_color_and_ascii() {
	start_load ticker 数据库
	screen_open 80 24 "NO_COLOR=1 LC_ALL=C numatop -p $STARTED"
	screen_expect 'Q quit'
	expect_text screen 'cpu [#.]{10} '
	expect_text screen "$STARTED \?\?\? "
	screen_tmux capture-pane -ep >painted
	expect_no_text painted "$COLOUR"
	expect_text painted $'\e\\[([0-9]+;)*7m.*\\?\\?\\?'
}

test_hostile_names() {
	start_hostile_names
	screen_open 100 24 "denyperf numatop -p $PIDS"
	screen_expect 'Q quit'
	# Each of those characters takes two cells.
	expect_equal "$(sed 's/数据库进程/1234567890/' screen | grep -cE '^[ 0-9]{7}[0-9] .{15} {7}- ')" 8
	expect_text screen ' %s%n%d '
	expect_text screen ' \?\[2J\?\]0;x\? '
	screen_keys f
	screen_expect 'ticker a\?b'
	screen_keys / %n Enter Enter
	screen_expect 'the process "%s%n%d"'
}

test_keys_from_a_pipe() {
	screen_open 80 24 'echo N | numatop -d dump --interval 0.1'
	screen_expect 'Node Overview'
	wait_for has_matches 3 'Node Overview' dump
}

test_unusable_terminal() {
	screen_open 120 10 'TERM=dumb numatop; echo "status $?"
		env -u TERM numatop -d dump --interval 0.05 -n 1; echo "dump $?"; exec cat'
	screen_expect '^dump 0$'
	expect_text screen '^numatop: TERM=dumb '
	expect_text screen '^status 1$'
	expect_text dump Monitoring
}

run_tests "$@"
