#!/bin/bash
# numatop report -- COMMAND: what the command gets, and which tasks belong to it.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_command_gives_its_status() {
	expect_status 7 numatop report -s high -- sh -c 'exit 7' >out
	expect_text out ' sh '
	expect_status 137 numatop report -- sh -c 'kill -KILL $$' >out
}

test_command_keeps_stdin_and_stdout_unless_data_goes_there() {
	echo hello | numatop report -- cat >out
	expect_text out '^hello$'
	numatop report --format json -- echo hello >out 2>err
	expect_json out '.schema == 1'
	expect_equal "$(cat err)" hello
	expect_equal "$(numatop report --format json -o out -- echo hello)" hello
}

test_command_inherits_no_limits_signals_or_descriptors() {
	local probe='ulimit -Sn; grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'

	ulimit -Sn 64
	expect_equal "$(numatop report -o out -- sh -c "$probe")" "$(sh -c "$probe")"
}

test_command_is_one_report_of_its_descendants() {
	start_load ticker bystander
	mkfifo result
	# The spinner is orphaned at once, and runs on through several intervals.
	numatop report --interval 0.05 --format json -- \
		sh -c '(spinner 0.3 >result &); cat result' >out 2>/dev/null
	expect_equal "$(wc -l <out)" 1
	expect_json out '[.processes[].name // empty] | any(. == "spinner") and
		. - ["sh", "cat", "spinner"] == []'
}

# expect_only_the_command [PREFIX...]
expect_only_the_command() {
	at_end 'kill "$(cat elder)"'
	"$@" sh -c 'spinner 5 >/dev/null & echo $! >elder
		exec numatop report --interval 0.05 --format json -o out -- sleep 0.3'
	expect_json out '[.processes[].name] == ["sleep"]'
}

test_an_earlier_child_is_not_the_command() {
	expect_only_the_command
}

test_an_earlier_child_is_not_the_command_with_perf_events_denied() {
	expect_only_the_command denyperf
}

test_an_orphan_is_the_command_with_perf_events_denied() {
	mkfifo result
	denyperf numatop report --interval 0.1 --format json -o out -- \
		sh -c '(spinner 0.4 >result &); cat result' >/dev/null
	expect_json out 'any(.processes[]; .name == "spinner")'
}

run_tests "$@"
