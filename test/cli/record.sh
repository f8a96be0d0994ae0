#!/bin/bash
# Writing recordings: what they hold, faults on the way, and the flight recorder.
# shellcheck disable=SC2016
# shellcheck source=support/recordings.sh
. "$(dirname "$0")/support/recordings.sh"

has_intervals() {
	(($(ends_of "$2" | wc -l) >= $1))
}

test_a_replay_prints_what_the_live_run_did() {
	local options

	start spinner 100
	for options in '--format text' '--format json' '--format json --total' "--top 3 -p $STARTED"; do
		# shellcheck disable=SC2086
		set -- $options --view processes,threads,nodes,placement
		numatop report --interval 0.05 -n 3 --record live.rec "$@" >live
		numatop report -i live.rec "$@" >replayed
		expect_text live spinner
		cmp live replayed
	done
}

test_a_command_is_recorded_with_its_status() {
	expect_status 7 numatop record -o run.rec -- sh -c 'spinner 0.2; exit 7' >used
	numatop report -i run.rec --total --format json >result
	expect_json result '[.processes[].name] - ["sh", "spinner"] == []'
	expect_json result '.processes[] | select(.name == "spinner") | .cpu_s | near(0.2; 0.1)'
}

test_names_stay_text() {
	start_hostile_names
	numatop report -p "$PIDS" --interval 0.1 -n 1 --record names.rec --format csv >live 2>/dev/null
	numatop report -i names.rec -p "$PIDS" --format csv 2>/dev/null | cmp live -
	numatop diff names.rec names.rec >compared
	expect_no_text compared $'\e'
}

test_files_are_private() {
	echo old >old.rec
	chmod 666 old.rec
	umask 0
	numatop record -o new.rec --interval 0.01 -n 1
	numatop record -o old.rec --interval 0.01 -n 1
	expect_equal "$(stat -c %a new.rec old.rec | xargs)" '600 600'
}

test_a_failed_start_leaves_the_files_alone() {
	cp "$GOOD" old.rec
	expect_refusal no-such-program numatop record -o old.rec -- no-such-program
	expect_refusal no-such-program numatop record -o new.rec -- no-such-program
	expect_refusal 'is the input' numatop report -i old.rec -o ./old.rec
	expect_refusal 'is the input' numatop replay old.rec -d old.rec
	expect_refusal 'cannot read missing' numatop report -i missing -o old.rec
	expect_refusal 'cannot read missing' numatop replay missing -d old.rec
	cmp "$GOOD" old.rec
	test ! -e new.rec
}

test_a_pipe_carries_a_recording() {
	numatop record -o - --interval 0.02 -n 3 | ends_of - >seen
	expect_equal "$(wc -l <seen)" 3
	expect_equal "$(cat "$GOOD" "$WORSE" | ends_of -)" "$(ends_of "$GOOD" && ends_of "$WORSE")"
	expect_no_text warnings .
}

test_a_killed_recorder_loses_only_the_tail() {
	start numatop record -o killed.rec --interval 0.02
	wait_for has_intervals 3 killed.rec
	kill -KILL "$STARTED"
	expect_exit "$STARTED" 137
	has_intervals 3 killed.rec
	expect_text warnings 'killed.rec (has no proper end|ends in a cut-off)'
}

test_a_full_disk_loses_only_the_tail() {
	expect_status 1 bash -c 'ulimit -f 4; exec numatop record -o full.rec --interval 0.01 -p $$' 2>errors
	expect_text errors 'cannot write full.rec: File too large'
	has_intervals 2 full.rec
	expect_text warnings 'full.rec (has no proper end|ends in a cut-off)'
}

test_two_recorders_do_not_share_a_file() {
	start numatop record -o busy.rec --interval 0.02
	wait_for has_intervals 1 busy.rec
	expect_refusal 'another numatop is recording' numatop record -o busy.rec
	has_intervals 1 busy.rec
}

test_a_flight_recorder_keeps_the_newest() {
	local file

	numatop record -o flight --keep 8KiB --interval 0.01 -n 60 -p $$ 2>/dev/null
	expect_equal "$(echo flight*)" 'flight flight.1 flight.2 flight.3'
	(($(cat flight* | wc -c) <= 8192))
	for file in flight.3 flight.2 flight.1 flight; do
		ends_of $file
		expect_no_text warnings .
		expect_equal "$(stat -c %a $file)" 600
	done >seen
	sort -c seen
	(($(wc -l <seen) < 60))
	cp flight last
	numatop record -o flight --keep 1m --interval 0.01 -n 1 2>/dev/null
	cmp -n "$(wc -c <last)" last flight
	expect_equal "$(ends_of flight | wc -l)" $(($(ends_of last | wc -l) + 1))
	expect_refusal 'would be rotated away' numatop report -i flight.2 --record flight --keep 1M
	echo precious >flight.3
	expect_refusal 'flight.3 away, which is no recording' numatop record -o flight --keep 1M
}

test_a_recording_of_the_machine_has_the_source_of_hot_code() {
	need_feature software_sampler
	need_feature system_wide
	need_feature source_lines
	start_load pattern -m 16,16 chase 0
	numatop record -o run.rec --interval 1.5 -n 1 2>errors
	numatop report -i run.rec -p "$STARTED" --view functions --format json >out
	expect_json out '.functions[0] | .symbol == "run_chase" and (.source | startswith("patterns.h:"))'
}

run_tests "$@"
