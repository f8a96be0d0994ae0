#!/bin/bash
# The memory that a total needs for 22 minutes in which 51,000 processes come and go.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_a_total() {
	local format

	for _ in {1..194}; do start_load ticker churn; done
	numatop record -o interval.rec --interval 5 -n 1
	bench-churn interval.rec churn.rec
	for format in text csv json; do
		/usr/bin/time -o peak -f %M numatop report -i churn.rec --total --format $format >out 2>errors
		echo "measured: $format, $(grep -o churn out | wc -l) processes: $(($(<peak) / 1024)) MiB (target: under 95)"
	done
}

run_tests "$@"
