#!/bin/bash
# How fast a replay seeks in a day-long recording of this machine.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_a_day() {
	numatop record -o second.rec --interval 1 -n 1
	bench-seek second.rec day.rec | sed 's/^/measured: /'
}

run_tests "$@"
