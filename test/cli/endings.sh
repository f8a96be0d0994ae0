#!/bin/bash
# Every way for a run to be refused or to end. test/bench/latency.sh has how soon.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_bad_options_and_values() {
	expect_refusal 'unknown option -x' numatop -x
	expect_refusal 'unknown option --bogus' numatop report --bogus
	expect_refusal "unknown command 'repotr'" numatop repotr
	expect_refusal '-d needs a value' numatop -d
	expect_refusal '--total takes no value' numatop report --total=1
	expect_refusal "-s 'fast'" numatop -s fast
	expect_refusal "-t '0'" numatop -t 0
	expect_refusal "-t '5x'" numatop -t 5x
	expect_refusal "-l '3'" numatop -l 3
	expect_refusal "-n '-1'" numatop report -n -1
	expect_refusal "--interval 'nan'" numatop report --interval nan
	expect_refusal "--top '99999999999999999999'" numatop report --top 99999999999999999999
	expect_refusal "-p '1,x'" numatop report -p 1,x
	expect_refusal "-p ''" numatop report -p ''
	expect_refusal "--view 'nothing'.* processes, threads" numatop report --view nothing
	expect_refusal "--sort 'speed'.* cpu_s" numatop report --sort speed
	expect_refusal "--format 'a\?b'" numatop report --format $'a\nb'
}

test_options_that_do_not_go_together() {
	expect_refusal 'csv takes one view' numatop report --format csv --view nodes,threads
	expect_refusal 'text or json' numatop doctor --format csv
	expect_refusal '--view is not an option' numatop --view nodes
	expect_refusal 'either -p or a command' numatop report -p 1 -- true
	expect_refusal 'followed by a command' numatop report --
	expect_refusal 'put -- before' numatop report true
	expect_refusal 'only numatop report' numatop -- true
}

test_things_that_do_not_exist() {
	expect_refusal 'no process with PID 4194305' numatop report -p 4194305
	expect_refusal 'no such user' numatop report -u no-such-user
	expect_refusal 'no cgroup /no/such' numatop report --cgroup /no/such
	expect_refusal 'no-such-program: No such file' numatop report -- ./no-such-program
	expect_refusal 'no-such-root' numatop doctor --sysroot no-such-root
	expect_refusal 'not a terminal' numatop
}

test_unwritable_files() {
	expect_refusal 'no/dump: No such file' numatop -d no/dump
	expect_refusal 'no/log: No such file' numatop -d dump -f no/log
	expect_refusal '\.: Is a directory' numatop doctor -o .
	expect_refusal 'no/out: No such file' numatop report -o no/out -- touch ran
	[ ! -e ran ] || fail "the command ran"
}

test_full_disk() {
	local full='No space left on device'

	# Output of many buffers, with a name that sets errno after the write has failed.
	start_load idlers 200
	start_load ticker $'\xff'
	LINES=9999 expect_refusal "/dev/full: $full" numatop -d /dev/full --interval 0.02
	expect_refusal "/dev/full: $full" numatop -d dump -l 2 -f /dev/full --interval 0.02
	expect_refusal "/dev/full: $full" numatop report -o /dev/full --interval 0.02
	expect_refusal "/dev/full: $full" numatop report -o /dev/full -- true
	expect_refusal "standard output: $full" numatop report --format json --interval 0.02 >/dev/full
	expect_refusal "standard output: $full" numatop doctor >/dev/full
}

test_signals_write_out_what_was_collected() {
	local signal ticker

	start_load ticker server
	ticker=$STARTED
	for signal in INT TERM HUP QUIT; do
		start_counting env --default-signal=HUP numatop report --interval 600 --total \
			-p "$ticker" --format json >out
		kill -$signal "$STARTED"
		expect_exit "$STARTED" 0
		expect_json out '.processes[0].name == "server"'

		start_counting env --default-signal=HUP numatop -d dump --interval 600 -p "$ticker"
		kill -$signal "$STARTED"
		expect_exit "$STARTED" 0
		expect_text dump server
	done
}

test_a_signal_reaches_the_command() {
	start numatop report -s high --format json -o out -- ticker server >load
	wait_for grep -q ready load
	kill -TERM "$STARTED"
	expect_exit "$STARTED" 143
	expect_json out '.processes[0].name == "server"'
	wait_for is_gone "$(jq '.processes[0].pid' out)"
}

test_closed_pipe() {
	mkfifo pipe
	exec 3<>pipe
	start_counting numatop report --interval 600 >pipe 2>err 3>&-
	exec 3>&-
	expect_exit "$STARTED" 0
	expect_equal "$(cat err)" ''
}

test_a_reader_that_stalls_cannot_keep_us() {
	fill_pipe
	start_counting numatop report --interval 0.02 >pipe 2>err
	kill -TERM "$STARTED"
	expect_exit "$STARTED" 1
	expect_text err 'not reading'
}

test_end_of_input_neither_ends_the_run_nor_burns_cpu() {
	local TIMEFORMAT='{"wall": %R, "user": %U, "system": %S}'

	{ time true | numatop -d dump -t 0.6; } 2>cost
	{ time numatop -d dump -t 0.6 <&-; } 2>>cost
	{ time TERM=xterm script -qec 'numatop -t 0.6 </dev/null' /dev/null >screen; } 2>>cost
	expect_json cost '.wall >= 0.6 and .user + .system < 0.3'
}

run_tests "$@"
