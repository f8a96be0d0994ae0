#!/bin/bash
# report -i on a perf.data of 2 million memory samples, beside perf report, and on ten times as many.
# shellcheck source=support/paired.sh
. "$(dirname "$0")/support/paired.sh"

ROUNDS=5
declare -A COMMANDS=(
	[perf]='perf report --stdio --mem-mode --sort pid,mem -i small'
	[processes]='numatop report --total -i small'
	[processes,levels]='numatop report --total --view processes,levels -i small'
	[functions]='numatop report --total --view functions -i small'
	[tenfold]='numatop report --total --view processes,levels -i large'
)

# Prints seconds, CPU seconds and peak KiB.
run_once() {
	local TIMEFORMAT='%R %U %S' times

	# shellcheck disable=SC2086
	times=$({ time /usr/bin/time -o peak -f %M ${COMMANDS[$1]} >"$1.out" 2>errors; } 2>&1)
	awk -v times="$times" '{ split(times, t, " "); print t[1], t[2] + t[3], $1 }' peak
}

medians() {
	echo "$(median 1 "$1") $(median 2 "$1") $(median 3 "$1")"
}

# compare_all NAME OTHER TEXT: TEXT has a place for the other's time, CPU time and memory over NAME's.
compare_all() {
	echo "$(medians "$1") $(medians "$2")" | awk -v name="$1" -v text="$3" '{
		printf "measured: %s: %.2f s, %.2f s of CPU, %.0f MiB; " text "\n",
			name, $1, $2, $3 / 1024, $4 / $1, $5 / $2, $6 / $3 }'
}

test_beside_perf_report() {
	local lead='%.1f times faster than perf, %.1f by CPU, in 1/%.1f of its memory'

	command -v perf >/dev/null || skip "no perf"
	bench-perf_data 2000000 small
	bench-perf_data 20000000 large
	run_in_turns "${!COMMANDS[@]}"
	expect_text perf.out '^# Samples: 2M'
	expect_equal "$(awk '$3 == "load" { sum += $4 } END { print sum }' tenfold.out)" 20000000
	compare_all perf perf "medians of $ROUNDS"
	compare_all processes perf "$lead"
	compare_all processes,levels perf "$lead (target: 12 and 1/10)"
	compare_all functions perf "$lead"
	compare_all processes,levels tenfold \
		'ten times the samples take %.1f, %.1f and %.1f times that (target: 10, 10 and 1)'
}

run_tests "$@"
