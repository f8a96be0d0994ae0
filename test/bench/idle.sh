#!/bin/bash
# What the screen costs on a machine with 10,000 idle tasks, beside Debian's numatop and top.
# shellcheck disable=SC2016
# shellcheck source=support/paired.sh
. "$(dirname "$0")/support/paired.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

REFRESHES=4
TASKS=${TASKS:-10000}
declare -A COMMANDS=([ours]=numatop [peer]=$PEER_NUMATOP [top]='top -d 5')

# All threads together, over whole default intervals, so what happens between refreshes counts.
# Prints the milliseconds of CPU for a refresh, and the MiB.
run_once() {
	local pid before

	screen_open 120 50 "echo \$\$ >pid; exec ${COMMANDS[$1]}"
	screen_expect "[0-9]{${#TASKS}} (processes|threads)|^Tasks"
	pid=$(cat pid)
	sleep 8.5
	before=$(cpu_ns "$pid")
	sleep $((REFRESHES * 5))
	echo "$((($(cpu_ns "$pid") - before) / REFRESHES))e-6 $(resident_mib_without_rings "$pid")"
	kill -KILL "$pid"
	wait_for is_gone "$pid"
	sleep 0.5
}

test_idle_processes() {
	start_load idlers "$TASKS"
	run_in_turns ours peer top
	compare 1 ours peer 'ms of CPU a refresh' 'under 10 ms, and 1/30'
	compare 1 ours top 'ms of CPU a refresh' none
	compare 2 ours peer 'MiB resident, rings aside' 'under 16 MiB, and 1/3'
}

test_idle_threads() {
	start_load idlers "$TASKS" threads
	run_in_turns ours peer
	compare 1 ours peer 'ms of CPU a refresh' 1/4
}

# grow_from_a_tenth [threads]
grow_from_a_tenth() {
	local TASKS=$((TASKS / 10)) ROUNDS=1

	COMMANDS=([tenth]=numatop [whole]=numatop)
	start_load idlers "$TASKS" "$@"
	run_in_turns tenth
	start_load idlers $((TASKS * 9)) "$@"
	TASKS=$((TASKS * 10))
	run_in_turns whole
	compare 1 tenth whole 'ms of CPU a refresh' 'at least 1/10'
	compare 2 tenth whole 'MiB resident, rings aside' 'at least 1/10'
}

test_growth_of_processes() {
	grow_from_a_tenth
}

test_growth_of_threads() {
	grow_from_a_tenth threads
}

run_tests "$@"
