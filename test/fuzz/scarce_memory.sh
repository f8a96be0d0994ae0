#!/bin/bash
# Allocations fail in turn, one in each run. A run must give what it gives with enough memory; or
# else no more than the start of that, one line about memory, and exit status 1.
#
# Of the allocations that have the same call stack only the first fails, unless SCARCE_EVERY is set.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/sysroot.sh
. "$REPO/test/lib/sysroot.sh"

LIBRARY=$(dirname "$(command -v numatop)")/scarce_memory.so
VIEWS=$(all_views)

# slurp NAME FILE: without a process, since there are thousands of runs.
slurp() {
	IFS= read -r -d '' "$1" <"$2" || true
}

# The frames are for `addr2line -f -e build/numatop`.
blame() {
	fail "$1, after the allocation at $(tail -n 1 log | cut -d ' ' -f 2-) failed:"$'\n'"$(cat errors)"
}

# in_turn CHECK COMMAND...: runs CHECK after each run that exits with 0, and AFTERMATH after others.
in_turn() {
	local runs=0 status errors last lines

	touch log
	mapfile lines <log
	local -r earlier=${#lines[@]}
	while :; do
		status=0
		timeout 60 env LD_PRELOAD="$LIBRARY" SCARCE_LOG=log \
			SCARCE_AT="${SCARCE_EVERY:+$((runs + 1))}" "${@:2}" <"${KEYS:-/dev/null}" \
			>output 2>errors || status=$?
		slurp errors errors
		mapfile -s $((earlier + runs)) lines <log
		((${#lines[@]})) || break
		runs=$((runs + 1))
		if ((status)); then
			((status == 1)) || blame "exit status $status"
			last=${errors%$'\n'}
			last=${last##*$'\n'}
			[[ $last = numatop:*@(memory|cannot start a thread)* ]] || blame "no clear error"
			[[ ${errors%"$last"$'\n'} != *"e memory"* ]] || blame "several errors"
			is_the_start "${errors%"$last"$'\n'}" || blame "wrong output before the error"
			"${AFTERMATH:-true}" || blame "something was left unfinished"
		else
			"$1" || blame "wrong output"
		fi
	done
	if ((status)) || ! "$1"; then fail "wrong without a failure: $errors"; fi
	((runs >= 20)) || fail "only $runs allocations failed"
	echo "measured: $runs runs"
}

is_the_same() {
	local output

	slurp output output
	[ "$errors" = "$RIGHT_ERRORS" ] && [ "$output" = "$RIGHT_OUTPUT" ]
}

# is_the_start WARNINGS. A live run has nothing to be compared with.
is_the_start() {
	local output

	slurp output output
	[ ! -v RIGHT_OUTPUT ] || [[ $RIGHT_OUTPUT = "$output"* && $RIGHT_ERRORS = "$1"* ]]
}

# check_repeatable ARGUMENT...
check_repeatable() {
	numatop "$@" <"${KEYS:-/dev/null}" >output 2>errors
	slurp RIGHT_OUTPUT output
	slurp RIGHT_ERRORS errors
	in_turn is_the_same numatop "$@"
}

# Not the histogram, whose bars are not ASCII.
test_a_recording_as_text() {
	check_repeatable report -i "$RECORDINGS/spr.rec" --from 3 --to 5 --total --top 3 \
		--view "${VIEWS/histogram/}"
}

test_a_recording_as_a_page() {
	check_repeatable report -i "$RECORDINGS/nopmu.rec" --from 3 --to 4 --format html
}

test_a_recording_as_a_dump() {
	printf '\rlc' >keys
	KEYS=keys check_repeatable replay "$RECORDINGS/zen4.rec" --from 3 -n 1 --filter reader -d -
}

test_perf_data_as_json() {
	check_repeatable report -i "$RECORDINGS/spr.perf.data" --top 1 --view "$VIEWS" --format json
}

test_perf_data_as_folded_stacks() {
	check_repeatable report -i "$RECORDINGS/spr.perf.data" --format folded
}

test_a_comparison_as_csv() {
	check_repeatable diff "$RECORDINGS/zen4.rec" "$RECORDINGS/zen4-worse.rec" --from 3 --to 4 \
		--format csv
}

has_the_metrics() {
	grep -v timestamp output | cmp -s - metrics
}

test_a_recording_as_metrics() {
	set -- numatop serve -i "$RECORDINGS/zen5.rec" --from 3 -n 1 --processes 2 --textfile -
	"$@" | grep -v timestamp >metrics
	in_turn has_the_metrics "$@"
}

test_the_doctor() {
	make_sysroot
	put_pmu amd_umc_0 20 0 event=config:0-7 rdwrmask=config:8-9
	check_repeatable doctor --sysroot root
}

# What does not depend on the moment.
facts_of() {
	jq -c '[(.processes[] | {pid, name}),
		(.placement | (map(.anon_bytes) | add), (map({cpus_allowed, policy}) | unique)),
		(.nodes[] | {node, cpus, distances, mem_total_bytes})]' "$1"
}

has_the_facts() {
	[ "$(facts_of output)" = "$FACTS" ]
}

has_recorded_the_facts() {
	numatop report -i out.rec "${LIVE_VIEWS[@]}" >output && has_the_facts
}

# The two share their log, so the second fails only what the first did not allocate.
test_a_live_report_and_recording() {
	local -x SCARCE_EVERY=''

	start_load spinner -w -m 4 1000
	set -- -p "$STARTED" -n 1 --interval 0.02
	LIVE_VIEWS=(-p "$STARTED" --format json --view 'processes,placement,nodes,groups')
	numatop report "$@" "${LIVE_VIEWS[@]}" >output
	expect_json output '.processes[0].name == "spinner" and ([.placement[].anon_bytes] | add) >= 4194304'
	FACTS=$(facts_of output)
	in_turn has_the_facts numatop report "$@" "${LIVE_VIEWS[@]}"
	# Busy, so that it is sampled and its code is named.
	kill -USR1 "$STARTED"
	numatop record -o out.rec "$@"
	numatop report -i out.rec "${LIVE_VIEWS[@]}" >output
	FACTS=$(facts_of output)
	in_turn has_recorded_the_facts numatop record -o out.rec "$@"
}

# Whatever was recorded has its proper end, and a file without an interval is gone.
has_left_a_whole_recording() {
	[ -e out.rec ] || return 0
	numatop report -i out.rec --total --format json >/dev/null 2>complaints && [ ! -s complaints ] &&
		rm out.rec && SURVIVORS=$((SURVIVORS + 1))
}

test_a_recording_is_finished_when_memory_runs_out() {
	local SURVIVORS=0 AFTERMATH=has_left_a_whole_recording

	in_turn has_left_a_whole_recording numatop report -i "$RECORDINGS/zen4.rec" --from 3 -n 2 \
		--format json --top 1 --record out.rec
	((SURVIVORS >= 10)) || fail "only $SURVIVORS runs failed after their first interval"
}

run_tests "$@"
