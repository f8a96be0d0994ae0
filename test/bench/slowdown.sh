#!/bin/bash
# What being watched costs a busy thread, and what watching it costs. numatop runs on another CPU.
# shellcheck disable=SC2016
# shellcheck source=../cli/support/support.sh
. "$(dirname "$0")/../cli/support/support.sh"

# measure LABEL SHELL_COMMAND
measure() {
	local work

	for work in compute chase; do
		echo "measured: $1, $work: $(bench-slowdown $work "${PAIRS:-600}" sh -c "exec $2 >/dev/null")"
	done
}

test_system_wide() {
	measure 'by default (target: under 0.5%)' 'numatop report'
}

test_a_chosen_process() {
	measure 'with -p (target: under 1%)' 'numatop report -p $PPID --view processes,areas'
}

run_tests "$@"
