#!/bin/bash
# What following its objects costs a command.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# under VIEW WORK
under() {
	taskset -c 0 numatop report --view "$1" -o /dev/null -- taskset -c 1 bench-objects "$2"
}

# summarise LABEL [UNIT]: of pairs of times, without and with objects.
summarise() {
	jq -rs --arg what "$1" --arg unit "${2:-ns a step}" 'def at($part): sort[length * $part | floor] * 10 | round / 10;
		map(100 * (.[1] / .[0] - 1)) as $slower |
		"measured: \($what): \(map(.[0]) | at(0.5)) \($unit), \($slower | at(0.5))% slower; " +
		"the middle half is from \($slower | at(0.25)) to \($slower | at(0.75))"'
}

# in_turns COUNT WORK: each goes first in half of the pairs.
in_turns() {
	local with

	for _ in $(seq $(($1 / 2))); do
		echo "[$(under areas "$2"), $(under objects "$2")]"
		with=$(under objects "$2")
		echo "[$(under areas "$2"), $with]"
	done
}

# Only the first touch has work for objects, and on its own it shows through a machine's noise.
test_the_triad() {
	in_turns 100 touch | summarise 'its first touch' ms
	in_turns "${PAIRS:-24}" triad | summarise 'all of it (target: under 1%)' ms
}

# Whole runs differ by more than objects cost, and turns of 20 ms do not.
test_the_triad_once_it_is_touched() {
	local view

	for view in areas objects; do
		echo "measured: with $view: $(bench-slowdown triad 1500 sh -c "exec numatop report -p \$PPID --view $view >/dev/null")"
	done
}

test_loops_that_only_allocate() {
	for _ in {1..9}; do under objects pairs; done | summarise 'one block (target: under 10%)'
	for _ in {1..9}; do LD_PRELOAD=$(command -v pass_through.so) taskset -c 1 bench-objects pairs; done |
		summarise 'the same under a library that only passes calls on'
	for _ in {1..9}; do under objects mixed; done | summarise 'mixed sizes (target: under 10%)'
	for _ in {1..3}; do under objects large; done | summarise 'one block of 64 KiB (target: under 10%)'
	for _ in {1..3}; do under objects growth; done | summarise 'new memory, never freed'
}

run_tests "$@"
