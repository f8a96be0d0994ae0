#!/bin/bash
# What following its objects costs a command, against the same report of its areas.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

step_ns() {
	numatop report --view "$1" -o /dev/null -- taskset -c 1 bench-objects "$2"
}

# measure WORK TARGET: the median of the ratios of runs that follow one another.
measure() {
	# shellcheck disable=SC2016
	for _ in $(seq "${PAIRS:-21}"); do
		echo "[$(step_ns areas "$1"), $(step_ns objects "$1")]"
	done | jq -rs --arg what "$1 ($2)" 'def median: sort[length / 2 | floor];
		map(100 * (.[1] / .[0] - 1)) as $slower | ($slower | sort) as $sorted |
		"measured: \($what): \(map(.[0]) | median) ns a step, \($slower | median * 10 | round / 10)% slower; " +
		"the middle half is from \($sorted[length / 4 | floor] * 10 | round / 10) to \($sorted[3 * length / 4 | floor] * 10 | round / 10)"'
}

test_the_triad() {
	measure triad 'target: under 1%'
}

test_loops_that_only_allocate() {
	measure pairs 'target: under 10%'
	measure mixed 'target: under 10%'
	measure growth 'no target'
}

run_tests "$@"
