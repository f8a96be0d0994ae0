#!/bin/bash
# How soon the first table shows, and how soon a signal ends the run.
# shellcheck disable=SC2016
# shellcheck source=../cli/support/support.sh
. "$(dirname "$0")/../cli/support/support.sh"

# ms_since EPOCHREALTIME
ms_since() {
	echo $(((${EPOCHREALTIME/./} - ${1/./}) / 1000))
}

worst_of_five() {
	for _ in 1 2 3 4 5; do "$@"; done | sort -n | tail -n 1
}

# script(1) lends it a terminal, and passes on what it draws.
ms_to_first_table() {
	local began=$EPOCHREALTIME

	TERM=xterm script -qfec 'numatop -n 1' /dev/null | {
		while read -r -d '%' text && [[ $text != *PID* ]]; do :; done
		ms_since "$began"
		cat >/dev/null
	}
}

ms_to_end() {
	local began

	start_counting numatop report --interval 600 --view processes,placement >out
	sleep 0.2
	began=$EPOCHREALTIME
	kill -TERM "$STARTED"
	wait "$STARTED"
	ms_since "$began"
}

measure() {
	echo "measured: first table after $(worst_of_five ms_to_first_table) ms, worst of 5 (target: under 500)"
	echo "measured: ended $(worst_of_five ms_to_end) ms after TERM, worst of 5 (target: under 1000)"
}

test_this_machine() {
	measure
}

test_with_ten_thousand_idle_processes() {
	start_load idlers 10000
	measure
}

run_tests "$@"
