#!/bin/bash
# run.sh PROGRAM... [-- COMMAND...]: runs test programs and adds up their "ok", "FAIL", "skip" and
# "again" lines. The programs run two at a time, in their order, and then the command runs alone. A
# program that fails without saying which test did counts as one failure, and so does one that is
# still running after TEST_LIMIT_S seconds.
set -uo pipefail

limit=${TEST_LIMIT_S:-600}

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# run SECONDS COMMAND...: 0 seconds are no limit.
run() {
	local output began=$SECONDS limiter=(timeout --verbose --kill-after 10 "$1")

	(($1)) || limiter=()
	shift
	output=$(mktemp)
	"${limiter[@]}" "$@" 2>&1 | tee "$output" || grep -aq '^FAIL ' "$output" || echo "FAIL  $*"
	rm -f "$output"
	echo "time  $((SECONDS - began)) s: $*"
}

in_one_piece() {
	printf '%s\n' "$(cat)"
}

{
	while (($#)) && [ "$1" != -- ]; do
		(($(jobs -rp | wc -l) < 2)) || wait -n
		run "$limit" "$1" </dev/null | in_one_piece &
		shift
	done
	wait
	# The lab has a limit for each guest.
	(($# < 2)) || run 0 "${@:2}"
} | tee "$log"

passed=$(grep -ac '^ok ' "$log")
failed=$(grep -ac '^FAIL ' "$log")
grep -a '^FAIL ' "$log"
echo "Retries after a starved guest: $(grep -ac '^again ' "$log")"
echo "$passed passed, $failed failed, $(grep -ac '^skip ' "$log") skipped"
((passed > 0 && failed == 0))
