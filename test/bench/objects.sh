#!/bin/bash
# What following its objects costs a command.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# under VIEW WORK
under() {
	numatop report --view "$1" -o /dev/null -- taskset -c 1 bench-objects "$2"
}

# summarise LABEL: of pairs of times, without and with objects.
summarise() {
	jq -rs --arg what "$1" 'def at($part): sort[length * $part | floor] * 10 | round / 10;
		map(100 * (.[1] / .[0] - 1)) as $slower |
		"measured: \($what): \(map(.[0]) | at(0.5)) ns a step, \($slower | at(0.5))% slower; " +
		"the middle half is from \($slower | at(0.25)) to \($slower | at(0.75))"'
}

test_the_triad() {
	for _ in $(seq "${PAIRS:-41}"); do
		echo "[$(under areas triad), $(under objects triad)]"
	done | summarise 'triad (target: under 1%)'
}

test_loops_that_only_allocate() {
	for _ in {1..9}; do under objects pairs; done | summarise 'one block (target: under 10%)'
	for _ in {1..9}; do under objects mixed; done | summarise 'mixed sizes (target: under 10%)'
	for _ in {1..3}; do under objects growth; done | summarise 'new memory, never freed'
}

run_tests "$@"
