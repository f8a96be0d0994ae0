#!/bin/bash
# record, report -i and diff: files, their faults, and the flight recorder.
# shellcheck disable=SC2016
# shellcheck source=support/support.sh
. "$(dirname "$0")/support/support.sh"

GOOD=$REPO/test/regress/recordings/zen4.rec
WORSE=$REPO/test/regress/recordings/zen4-worse.rec

# times FILE [OPTION...]: the end of each interval. Warnings are left in the file `warnings`.
times() {
	numatop report -i "$@" --format json 2>warnings | jq -r .time
}

# Where each head starts, from the sizes in the heads.
head_offsets() {
	local at=32 size

	while size=$(od -An -t u8 -j $((at + 8)) -N 8 "$1") && echo $at && ((size)); do
		at=$((at + 40 + size))
	done
}

overwrite() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

has_intervals() {
	(($(times "$2" | wc -l) >= $1))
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
	numatop record -o - --interval 0.02 -n 3 | times - >seen
	expect_equal "$(wc -l <seen)" 3
	expect_equal "$(cat "$GOOD" "$WORSE" | times -)" "$(times "$GOOD" && times "$WORSE")"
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

test_every_cut_keeps_the_intervals_before_it() {
	local heads i extra

	mapfile -t heads < <(head_offsets "$GOOD")
	times "$GOOD" >all
	for ((i = 1; i < ${#heads[@]}; i++)); do
		for extra in 0 1 39; do
			head -c $((heads[i] + extra)) "$GOOD" >cut.rec
			expect_equal "$(times cut.rec)" "$(head -n $i all)"
			expect_equal "$(wc -l <warnings)" 1
		done
	done
}

test_damage_costs_one_interval() {
	local heads offset

	mapfile -t heads < <(head_offsets "$GOOD")
	times "$GOOD" | sed 2d >others
	# The marker, the size, a time, the zstd header, and the data.
	for offset in 0 9 17 41 200; do
		cp "$GOOD" bad.rec
		overwrite bad.rec $((heads[1] + offset)) '\xde\xad\xbe\xef'
		times bad.rec | cmp others -
		expect_text warnings "bad.rec is damaged at byte ${heads[1]}; what is there is left out"
		expect_text warnings 'lacks the 1.0. s before second 2.0'
	done
	{ head -c $((heads[1] + 100)) "$GOOD" && tail -c +$((heads[1] + 300)) "$GOOD"; } | times - | cmp others -
	numatop report -i bad.rec --total --format json >result 2>/dev/null
	expect_json result 'any(.notes[]; test("damaged"))'
}

test_a_damaged_first_interval_does_not_shift_the_times() {
	cp "$GOOD" bad.rec
	overwrite bad.rec 100 '\xde\xad\xbe\xef'
	expect_equal "$(times bad.rec --from 3 --to 4)" "$(times "$GOOD" --from 3 --to 4)"
}

# The later file first, so that the monotonic clock goes back as it does at a reboot.
test_joined_files_follow_one_another() {
	local seconds

	{ head -c -200 "$WORSE" && cat "$GOOD"; } >joined.rec
	expect_equal "$(times joined.rec)" "$(times "$WORSE" | head -n -1 && times "$GOOD")"
	cat "$WORSE" "$GOOD" >joined.rec
	seconds=$(numatop report -i "$WORSE" --total --format json | jq .interval_s)
	expect_equal "$(times joined.rec --from "$seconds")" "$(times "$GOOD")"
}

test_two_recorders_do_not_share_a_file() {
	start numatop record -o busy.rec --interval 0.02
	wait_for has_intervals 1 busy.rec
	expect_refusal 'another numatop is recording' numatop record -o busy.rec
	has_intervals 1 busy.rec
}

test_a_scope_keeps_the_samples_of_its_processes() {
	local options=(-i "$GOOD" --total --view functions --format json)

	expect_equal "$(numatop report "${options[@]}" --filter reader | jq -c .functions)" \
		"$(numatop report "${options[@]}" | jq -c '.functions | map(select(.process == "reader"))')"
	expect_status 0 numatop diff "${GOOD/zen4/kunpeng}" "${GOOD/zen4/kunpeng}" --filter reader --fail-above 5
}

test_a_stalled_pipe_can_be_stopped() {
	local file

	for file in "$GOOD" "${GOOD/zen4.rec/spr.perf.data}"; do
		rm -f pipe
		mkfifo pipe
		start numatop report -i pipe --total
		exec 3>pipe
		head -c -100 "$file" >&3
		kill -TERM "$STARTED"
		wait_for is_gone "$STARTED"
		exec 3>&-
	done
}

test_what_is_no_recording_is_refused() {
	local command

	: >empty
	seq 100 >text
	mkdir directory
	cp "$GOOD" newer
	overwrite newer 8 '\x02'
	head -c 40 "$GOOD" >stub
	for command in 'report -i' 'replay -d /dev/null' "diff $GOOD"; do
		# shellcheck disable=SC2086
		set -- numatop $command
		expect_refusal 'empty is empty' "$@" empty
		expect_refusal 'text is neither' "$@" text
		expect_refusal 'directory: Is a directory' "$@" directory
		expect_refusal 'newer has format version 2.*use a newer numatop' "$@" newer
		expect_refusal 'stub holds no finished interval' "$@" stub
	done
}

test_from_and_to_choose_intervals() {
	local ends zoned

	mapfile -t ends < <(times "$GOOD")
	expect_equal "$(times "$GOOD" --from 1 --to 3 | xargs)" "${ends[1]} ${ends[2]}"
	expect_equal "$(times - --from 1.5s --to 1.6 <"$GOOD")" "${ends[1]}"
	expect_equal "$(times "$GOOD" --from "${ends[0]}" --to "${ends[1]}")" "${ends[1]}"
	zoned=$(TZ=EAST-5:30 date -d "${ends[0]}" '+%F %T.%N%:z')
	expect_equal "$(times "$GOOD" --to "$zoned")" "${ends[0]}"
	expect_equal "$(TZ=EAST-5:30 times "$GOOD" --to "${zoned%+*}")" "${ends[0]}"
	expect_equal "$(times "$GOOD" --interval 2 -n 2 | xargs)" "${ends[1]} ${ends[3]}"
	expect_refusal 'nothing between' numatop report -i "$GOOD" --from 1000
	expect_refusal 'must be before' numatop report -i "$GOOD" --from 2 --to 1
	expect_refusal 'expected seconds' numatop report -i "$GOOD" --from 2030-02-30T00:00:00Z
}

test_options_that_make_no_sense_are_refused() {
	expect_refusal 'needs -o' numatop record
	expect_refusal 'needs a file' numatop replay
	expect_refusal 'needs two files' numatop diff "$GOOD"
	expect_refusal '-s is for a live run' numatop report -s high -i "$GOOD"
	expect_refusal 'are for a file' numatop report --from 1
	expect_refusal 'expected a size' numatop record -o x --keep 5X
	expect_refusal 'needs a file' numatop record -o - --keep 1M
	expect_refusal 'no process with PID 99999' numatop report -i "$GOOD" --total -p 99999
}

test_a_flight_recorder_keeps_the_newest() {
	local file

	numatop record -o flight --keep 8KiB --interval 0.01 -n 60 -p $$ 2>/dev/null
	expect_equal "$(echo flight*)" 'flight flight.1 flight.2 flight.3'
	(($(cat flight* | wc -c) <= 8192))
	for file in flight.3 flight.2 flight.1 flight; do
		times $file
		expect_no_text warnings .
		expect_equal "$(stat -c %a $file)" 600
	done >seen
	sort -c seen
	(($(wc -l <seen) < 60))
	cp flight last
	numatop record -o flight --keep 1m --interval 0.01 -n 1 2>/dev/null
	cmp -n "$(wc -c <last)" last flight
	expect_equal "$(times flight | wc -l)" $(($(times last | wc -l) + 1))
	expect_refusal 'would be rotated away' numatop report -i flight.2 --record flight --keep 1M
	echo precious >flight.3
	expect_refusal 'flight.3 away, which is no recording' numatop record -o flight --keep 1M
}

test_the_gate() {
	expect_status 3 numatop diff "$GOOD" "$WORSE" --fail-above 49.9 >/dev/null 2>errors
	expect_text errors 'remote share of reader rose by 50.0 points'
	numatop diff "$GOOD" "$WORSE" --fail-above 50 >/dev/null
	numatop diff "$WORSE" "$GOOD" --fail-above 0 >/dev/null
	# One share is counted, and the other sampled.
	expect_refusal 'nothing to compare' numatop diff "$GOOD" "${GOOD/zen4/kunpeng}" --fail-above 5 >/dev/null
}

test_a_replay_without_a_terminal_dumps_every_interval() {
	numatop replay "$GOOD" -d dump
	expect_equal "$(grep -c '^\*\*\* Monitoring' dump)" "$(times "$GOOD" | wc -l)"
	echo n | numatop replay "$GOOD" -d dump
	expect_no_text dump Monitoring
}

run_tests "$@"
