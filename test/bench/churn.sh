#!/bin/bash
# The memory that a total needs for 22 minutes in which processes with five threads come and go.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_a_total() {
	local format

	start upheaval
	numatop record -o interval.rec --interval 7.5 -n 1
	bench-churn interval.rec churn.rec
	for format in text json; do
		/usr/bin/time -o peak -f %M numatop report -i churn.rec --total --format $format >out 2>errors
		echo "measured: $format, $(grep -oE 'brief|sleep|upheaval' out | wc -l) processes: $(($(<peak) * 1024 / 1000000)) MB (target: under 100)"
	done
}

run_tests "$@"
