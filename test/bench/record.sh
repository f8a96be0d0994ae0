#!/bin/bash
# What a recording of the whole machine costs beside two busy processes, its children included.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_beside_two_busy_processes() {
	local TIMEFORMAT='%R %U %S'

	start_load pattern chase 0
	start_load pattern sum 0
	{ time numatop record -o run.rec -t "${DURATION:-60}" 2>errors; } 2>seconds
	awk '{ printf "measured: %.2f%% of a core (target: under 0.5)\n", 100 * ($2 + $3) / $1 }' seconds
}

run_tests "$@"
