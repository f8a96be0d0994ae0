#!/bin/bash
# What being watched costs a busy thread, and what watching it costs. numatop runs on another CPU.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# measure LABEL SHELL_COMMAND WORK...
measure() {
	local work

	for work in "${@:3}"; do
		echo "measured: $1, $work: $(bench-slowdown "$work" "${PAIRS:-600}" sh -c "exec $2 >/dev/null")"
	done
}

test_system_wide() {
	measure 'by default (target: under 0.25%)' 'numatop report' compute chase
	measure 'with -s low' 'numatop report -s low' compute
}

test_storms() {
	measure 'by default (target: under 3%)' 'numatop report' pipe fork
}

# What is left is the records of switches, forks and exits.
test_without_the_sampler() {
	measure 'with --sampler off' 'numatop report --sampler off' compute fork
}

test_a_chosen_process() {
	measure 'with -p (target: under 1%)' 'numatop report -p $PPID --view processes,areas' compute chase
	measure 'with -p and objects' 'numatop report -p $PPID --view processes,objects' chase
}

run_tests "$@"
