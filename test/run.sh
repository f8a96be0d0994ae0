#!/bin/bash
# run.sh PROGRAM... [--alone PROGRAM...] [-- COMMAND...]: runs test programs and adds up their "ok",
# "FAIL", "skip" and "again" lines. The first programs run two at a time, in their order, then the
# others one at a time, and then the command. A program that fails without saying which test did
# counts as one failure, and so does one that is still running after TEST_LIMIT_S seconds.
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
	at_once=2
	while (($#)) && [ "$1" != -- ]; do
		while (($(jobs -rp | wc -l) >= at_once)); do wait -n; done
		if [ "$1" = --alone ]; then
			at_once=1
		else
			run "$limit" "$1" </dev/null | in_one_piece &
		fi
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
