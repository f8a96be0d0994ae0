#!/bin/bash
# Runs the cmocka programs in $UNIT_TESTS, and reports them as test/run.sh expects.
set -uo pipefail

status=0
for program in $UNIT_TESTS; do
	name=$(basename "$program" _test)
	CMOCKA_MESSAGE_OUTPUT=TAP "$program" 2>&1 |
		sed -E -e '/^(1\.\.|# (not )?ok - )/d' -e "s/^(not )?ok [0-9]+ # SKIP /skip  $name: /" \
			-e "s/^ok [0-9]+ - /ok    $name: /" -e "s/^not ok [0-9]+ - /FAIL  $name: /" ||
		status=1
done
exit "$status"
