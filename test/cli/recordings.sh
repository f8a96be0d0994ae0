#!/bin/bash
# Reading recordings, with report -i, replay and diff: damage, spans and refusals.
# shellcheck source=support/recordings.sh
. "$(dirname "$0")/support/recordings.sh"

# Where each head starts, from the sizes in the heads.
head_offsets() {
	local at=32 size

	while size=$(od -An -t u8 -j $((at + 8)) -N 8 "$1") && echo $at && ((size)); do
		at=$((at + 40 + size))
	done
}

test_every_cut_keeps_the_intervals_before_it() {
	local heads i extra

	mapfile -t heads < <(head_offsets "$GOOD")
	ends_of "$GOOD" >all
	for ((i = 1; i < ${#heads[@]}; i++)); do
		for extra in 0 1 39; do
			head -c $((heads[i] + extra)) "$GOOD" >cut.rec
			expect_equal "$(ends_of cut.rec)" "$(head -n $i all)"
			expect_equal "$(wc -l <warnings)" 1
		done
	done
}

test_damage_costs_one_interval() {
	local heads offset

	mapfile -t heads < <(head_offsets "$GOOD")
	ends_of "$GOOD" | sed 2d >others
	# The marker, the size, a time, the zstd header, and the data.
	for offset in 0 9 17 41 200; do
		cp "$GOOD" bad.rec
		overwrite bad.rec $((heads[1] + offset)) '\xde\xad\xbe\xef'
		ends_of bad.rec | cmp others -
		expect_text warnings "bad.rec is damaged at byte ${heads[1]}; what is there is left out"
		expect_text warnings 'lacks the 1.0. s before second 2.0'
	done
	{ head -c $((heads[1] + 100)) "$GOOD" && tail -c +$((heads[1] + 300)) "$GOOD"; } | ends_of - | cmp others -
	numatop report -i bad.rec --total --format json >result 2>/dev/null
	expect_json result 'any(.notes[]; test("damaged"))'
}

test_a_damaged_first_interval_does_not_shift_the_times() {
	cp "$GOOD" bad.rec
	overwrite bad.rec 100 '\xde\xad\xbe\xef'
	expect_equal "$(ends_of bad.rec --from 3 --to 4)" "$(ends_of "$GOOD" --from 3 --to 4)"
}

# The later file first, so that the monotonic clock goes back as it does at a reboot.
test_joined_files_follow_one_another() {
	local seconds

	{ head -c -200 "$WORSE" && cat "$GOOD"; } >joined.rec
	expect_equal "$(ends_of joined.rec)" "$(ends_of "$WORSE" | head -n -1 && ends_of "$GOOD")"
	cat "$WORSE" "$GOOD" >joined.rec
	seconds=$(numatop report -i "$WORSE" --total --format json | jq .interval_s)
	expect_equal "$(ends_of joined.rec --from "$seconds")" "$(ends_of "$GOOD")"
}

test_a_scope_keeps_the_samples_of_its_processes() {
	local options=(-i "$GOOD" --total --view functions --format json)

	expect_equal "$(numatop report "${options[@]}" --filter reader | jq -c '.functions | map(del(.remote_share_pct))')" \
		"$(numatop report "${options[@]}" | jq -c '.functions | map(select(.process == "reader") | del(.remote_share_pct))')"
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
		expect_refusal 'directory is a directory, and not one of' "$@" directory
		expect_refusal 'newer has format version 2.*use a newer numatop' "$@" newer
		expect_refusal 'stub holds no finished interval' "$@" stub
	done
}

test_from_and_to_choose_intervals() {
	local ends zoned

	mapfile -t ends < <(ends_of "$GOOD")
	expect_equal "$(ends_of "$GOOD" --from 1 --to 3 | xargs)" "${ends[1]} ${ends[2]}"
	expect_equal "$(ends_of - --from 1.5s --to 1.6 <"$GOOD")" "${ends[1]}"
	expect_equal "$(ends_of "$GOOD" --from "${ends[0]}" --to "${ends[1]}")" "${ends[1]}"
	zoned=$(TZ=EAST-5:30 date -d "${ends[0]}" '+%F %T.%N%:z')
	expect_equal "$(ends_of "$GOOD" --to "$zoned")" "${ends[0]}"
	expect_equal "$(TZ=EAST-5:30 ends_of "$GOOD" --to "${zoned%+*}")" "${ends[0]}"
	expect_equal "$(ends_of "$GOOD" --interval 2 -n 2 | xargs)" "${ends[1]} ${ends[3]}"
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
	expect_equal "$(grep -c '^\*\*\* Monitoring' dump)" "$(ends_of "$GOOD" | wc -l)"
	echo n | numatop replay "$GOOD" -d dump
	expect_no_text dump Monitoring
}

run_tests "$@"
