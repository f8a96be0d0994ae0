#!/bin/bash
# run.sh PROGRAM...: runs test programs one after another and adds up their "ok", "FAIL" and
# "skip" lines. A program that fails without saying which test did counts as one failure.
set -uo pipefail

log=$(mktemp)
trap 'rm -f "$log" "$log.one"' EXIT

for program in "$@"; do
	if ! "$program" 2>&1 | tee "$log.one" && ! grep -aq '^FAIL ' "$log.one"; then
		echo "FAIL  $program" | tee -a "$log.one"
	fi
	cat "$log.one" >>"$log"
done

passed=$(grep -ac '^ok ' "$log")
failed=$(grep -ac '^FAIL ' "$log")
grep -a '^FAIL ' "$log"
echo "$passed passed, $failed failed, $(grep -ac '^skip ' "$log") skipped"
((passed > 0 && failed == 0))
