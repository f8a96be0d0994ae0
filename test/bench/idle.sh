#!/bin/bash
# What the screen costs on a machine with 10,000 idle processes.
# shellcheck disable=SC2016
# shellcheck source=../cli/support/support.sh
. "$(dirname "$0")/../cli/support/support.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

REFRESHES=4

cpu_ns() {
	cat "/proc/$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

resident_mib_without_rings() {
	awk '/^[0-9a-f]+-/ { is_ring = /perf_event/ } $1 == "Rss:" && !is_ring { kib += $2 }
		END { printf "%.1f", kib / 1024 }' "/proc/$1/smaps"
}

# All threads together, over whole default intervals, so what happens between refreshes counts.
test_ten_thousand_idle_processes() {
	local pid before

	start_load idlers 10000
	screen_open 120 50 'echo $$ >pid; exec numatop'
	screen_expect 'interval: 5'
	pid=$(cat pid)
	sleep 7.5
	before=$(cpu_ns "$pid")
	sleep $((REFRESHES * 5))
	echo "measured: $((($(cpu_ns "$pid") - before) / REFRESHES / 1000)) us of CPU a refresh (target: under 10000)"
	echo "measured: $(resident_mib_without_rings "$pid") MiB resident, rings aside (target: under 16)"
	screen_expect 'Monitoring 1[0-9]{4} processes'
}

run_tests "$@"
