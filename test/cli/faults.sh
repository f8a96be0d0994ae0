#!/bin/bash
# Faults that need no guest. Each gives right figures or a stated gap. docs/faults.md lists them.
# shellcheck disable=SC2016
# shellcheck source=support/support.sh
. "$(dirname "$0")/support/support.sh"

# Sets MISHAPS to the words that run a command with support/mishaps.c, given its variables.
prepare_mishaps() {
	cc -D_GNU_SOURCE -shared -fPIC -o mishaps.so "$REPO/test/cli/support/mishaps.c"
	MISHAPS=(env "LD_PRELOAD=$PWD/mishaps.so")
}

# Sets SAMPLED to the arguments of a report on a process whose pages are looked up.
start_sampled_load() {
	need_feature software_sampler
	prepare_mishaps
	start_load pattern -m 4,4 chase 0
	SAMPLED=(report --sampler software -s high --format json -o out --view areas -p "$STARTED")
}

test_the_last_interval_waits_for_late_samples() {
	local limit

	start_sampled_load
	for limit in '-n 1 --interval 0.2' '-t 0.2'; do
		rm -f held
		# shellcheck disable=SC2086
		"${MISHAPS[@]}" HOLD_MS=800 numatop "${SAMPLED[@]}" $limit
		[ -e held ] || skip "the load got no CPU time"
		expect_json out '.sampling.samples > 0 and all(.notes[]; test("were late") | not)'
	done
}

test_a_signal_does_not_wait_and_says_that_they_are_lost() {
	start_sampled_load
	touch gate
	start "${MISHAPS[@]}" HOLD_MS=4000 numatop "${SAMPLED[@]}" --interval 600
	wait_for test -e held
	kill -TERM "$STARTED"
	rm gate
	expect_exit "$STARTED" 0
	# Had it waited its five seconds, it would have them.
	expect_json out '.areas == [] and any(.notes[]; test("late, and are lost"))'
}

is_stopped() {
	grep -q '^State:.T' "/proc/$1/status"
}

# No record follows the overflow of a thread that sleeps from then on, so the kernel never tells.
test_samples_lost_while_stopped_are_stated() {
	local spinner

	prepare_ordinary_user
	need_feature software_sampler "${AS_USER[@]}"
	start_load "${AS_USER[@]}" spinner -w 0.5
	spinner=$STARTED
	start "${AS_USER[@]}" numatop report --sampler software -s high --view functions \
		--interval 0.1 --total --format json -p "$spinner" -l 2 -f log >out
	wait_for grep -q 'interval of' log
	! grep -q watching log || skip "this user has a large ring on each CPU"
	kill -STOP "$STARTED"
	wait_for is_stopped "$STARTED"
	kill -USR1 "$spinner"
	wait_for grep -q used "load.$spinner"
	kill -TERM "$STARTED"
	kill -CONT "$STARTED"
	expect_exit "$STARTED" 0
	expect_json out '.lost > 0 and any(.notes[]; test("Records were lost"))'
}

# expect_spinner FILE: it has the 0.2 s of spinner. perf's clock runs on through stolen time.
expect_spinner() {
	expect_json "$1" '[.processes[] | select(.name == "spinner") | .cpu_s] | add | . > 0.18 and . < 0.4'
}

test_a_time_namespace_changes_no_figure() {
	local offset

	unshare --time --fork true || skip "no time namespace"
	for offset in 1000 -10; do
		unshare --time --fork --monotonic $offset --boottime 500 \
			numatop report -s high --format json -o out -- spinner 0.2 >/dev/null
		expect_spinner out
	done
}

run_tests "$@"
