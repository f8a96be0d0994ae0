#!/bin/bash
# The timeline of a replay.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

export TZ=UTC LC_ALL=C.UTF-8
# Its intervals last a second.
FILE=$RECORDINGS/zen4.rec

test_step_seek_and_play() {
	local ends

	mapfile -t ends < <(numatop report -i "$FILE" --format json | jq -r .time)
	screen_open 100 24 "numatop replay '$FILE'"
	screen_expect 'REPLAY|PAUSED'
	screen_press '[' t 0 Enter "PAUSED ${ends[0]:0:10} ${ends[0]:11:8}"
	screen_press '[' ']' Right '^3\.0s of'
	screen_press Left '^2\.0s of'
	screen_press t 3.5 Enter '^4\.0s of'
	screen_press t "${ends[1]}" Enter '^[23]\.0s of'
	screen_press t "${ends[0]:11:8}" Enter '^1\.0s of'
	screen_press t soon Enter 'That is no time'
	screen_mouse 0 100 2
	screen_expect '█$'
	screen_press t 2.5 Enter '^3\.0s of'
	screen_press Space '█$'
	screen_expect PAUSED
	screen_press t 0 Enter '^1\.0s of'
	screen_press t 9999 Enter '█$'
}

test_a_window_stays_open_across_steps() {
	screen_open 100 24 "numatop replay '$FILE' --filter reader"
	screen_expect 'REPLAY|PAUSED'
	screen_press '[' t 2.5 Enter '^3\.0s of'
	screen_press / reader Enter 5 l 'Monitoring memory areas'
	screen_press ']' '^4\.0s of'
	screen_press Down Enter 'only the 2M regions with samples'
	screen_expect ' 200000000 +4\.0M +1 +100\.0 '
	screen_press c 3 'call chains were not recorded'
}

# made_up_recording.c has the incident from 02:13 to 02:30, in an hour that begins at 01:45.
test_the_timeline_shows_an_incident_and_a_key_goes_there() {
	made_up_recording hour >hour.rec
	screen_open 79 24 'numatop replay hour.rec'
	screen_expect '^remote +[▇█]{60}$'
	screen_press '[' t 0 Enter '^ +5\.0s of 3600\.0s █─{27}!═{16}─{15}$'
	expect_text screen '^remote +▇{28}█{17}▇{15}$'
	screen_press Space '!' 'PAUSED 2030-01-31 02:13:05'
	screen_expect '^! backup runs on node 2'
	screen_press '!' 'No other finding'
	screen_press t 02:40 Enter 'PAUSED 2030-01-31 02:40:05'
	screen_press '!' 'PAUSED 2030-01-31 02:13:05'
}

test_a_file_without_a_finding_says_so() {
	made_up_recording sharing >calm.rec
	screen_open 80 24 'numatop replay calm.rec'
	screen_expect PAUSED
	screen_press '!' 'This file has no finding'
}

test_joined_files_have_one_timeline() {
	local first

	first=$(numatop report -i "${FILE/zen4/zen4-worse}" -n 1 --format json | jq -r .time)
	cat "${FILE/zen4/zen4-worse}" "$FILE" >joined.rec
	screen_open 100 24 'numatop replay joined.rec'
	screen_expect 'REPLAY|PAUSED'
	screen_press '[' t 9999 Enter '^[1-9][0-9]\.[0-9]s of .*█$'
	screen_press t 0 Enter "PAUSED ${first:0:10} ${first:11:8}"
}

test_keys_come_from_the_terminal_when_the_file_is_piped() {
	screen_open 100 24 "cat '$FILE' | numatop replay -; echo status \$?; sleep 600"
	screen_expect 'REPLAY|PAUSED'
	screen_press '[' t 2.5 Enter '^3\.0s of'
	screen_press q '^status 0'
}

run_tests "$@"
