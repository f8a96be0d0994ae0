#!/bin/bash
# How soon the first table shows, and how soon a signal ends the run.
# shellcheck disable=SC2016
# shellcheck source=support/paired.sh
. "$(dirname "$0")/support/paired.sh"

ROUNDS=5
declare -A COMMANDS=([ours]=numatop [peer]=$PEER_NUMATOP)

# ms_since EPOCHREALTIME
ms_since() {
	echo $(((${EPOCHREALTIME/./} - ${1/./}) / 1000))
}

worst_of_five() {
	for _ in 1 2 3 4 5; do "$@"; done | sort -n | tail -n 1
}

# The time to the first table. script(1) lends it a terminal, and passes on what it draws.
run_once() {
	local began=$EPOCHREALTIME

	TERM=xterm script -qfec "echo \$\$ >pid; exec ${COMMANDS[$1]}" /dev/null | {
		while read -r -d '%' text && [[ $text != *PID* ]]; do :; done
		ms_since "$began"
		kill -KILL "$(cat pid)"
		cat >/dev/null
	} || :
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
	run_in_turns ours peer
	compare 1 ours peer 'ms to the first table' 'under 200 ms, and 1/3'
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
