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

run_tests "$@"
