#!/bin/bash
# run.sh PROGRAM... [-- COMMAND...]: runs test programs and adds up their "ok", "FAIL", "skip" and
# "again" lines. The programs run two at a time, in their order, and then the command runs alone. A
# program that fails without saying which test did counts as one failure.
set -uo pipefail

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# run COMMAND...
run() {
	local output began=$SECONDS

	output=$(mktemp)
	"$@" 2>&1 | tee "$output" || grep -aq '^FAIL ' "$output" || echo "FAIL  $*"
	rm -f "$output"
	echo "time  $((SECONDS - began)) s: $*"
}

in_one_piece() {
	printf '%s\n' "$(cat)"
}

{
	while (($#)) && [ "$1" != -- ]; do
		(($(jobs -rp | wc -l) < 2)) || wait -n
		run "$1" | in_one_piece &
		shift
	done
	wait
	(($# < 2)) || run "${@:2}"
} | tee "$log"

passed=$(grep -ac '^ok ' "$log")
failed=$(grep -ac '^FAIL ' "$log")
grep -a '^FAIL ' "$log"
echo "Retries after a starved guest: $(grep -ac '^again ' "$log")"
echo "$passed passed, $failed failed, $(grep -ac '^skip ' "$log") skipped"
((passed > 0 && failed == 0))
