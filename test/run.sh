#!/bin/bash
# run.sh PROGRAM... [-- PROGRAM...]: runs test programs and adds up their "ok", "FAIL" and "skip"
# lines. Those before the -- run two at a time, and the rest alone. A program that fails without
# saying which test did counts as one failure.
set -uo pipefail

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# run PROGRAM FILTER
run() {
	local output

	output=$(mktemp)
	"$1" 2>&1 | tee "$output" | "$2" || grep -aq '^FAIL ' "$output" || echo "FAIL  $1"
	rm -f "$output"
}

in_one_piece() {
	printf '%s\n' "$(cat)"
}

{
	while (($#)) && [ "$1" != -- ]; do
		(($(jobs -rp | wc -l) < 2)) || wait -n
		run "$1" in_one_piece &
		shift
	done
	wait
	for program in "${@:2}"; do run "$program" cat; done
} | tee "$log"

passed=$(grep -ac '^ok ' "$log")
failed=$(grep -ac '^FAIL ' "$log")
grep -a '^FAIL ' "$log"
echo "$passed passed, $failed failed, $(grep -ac '^skip ' "$log") skipped"
((passed > 0 && failed == 0))
