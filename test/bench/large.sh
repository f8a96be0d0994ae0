#!/bin/bash
# The screen on a machine of 1,024 CPUs, 64 nodes and 102,400 threads; on a tenth of that; and
# with ten times the threads.
# shellcheck disable=SC2016
# shellcheck source=support/paired.sh
. "$(dirname "$0")/support/paired.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

SECONDS_MEASURED=15
declare -A CPUS_OF=([tenth]=102 [whole]=1024 [tenfold]=1024)
declare -A THREADS_OF=([tenth]=100 [whole]=100 [tenfold]=1000)

# Prints the percent of a core, the MiB, and the milliseconds of the slowest refresh and key.
run_once() {
	local cpus=${CPUS_OF[$1]} pid before key

	screen_open 160 50 "echo \$\$ >pid; CPUS=$cpus THREADS=${THREADS_OF[$1]} exec bench-large 2>waits"
	screen_expect 'interval: 5'
	pid=$(cat pid)
	sleep 2.5
	before=$(cpu_ns "$pid")
	sleep $SECONDS_MEASURED
	echo -n "$((($(cpu_ns "$pid") - before) / SECONDS_MEASURED))e-7 $(resident_mib_without_rings "$pid") "
	screen_shows '^ +[56][0-9]{6} job[0-9]+ .* 25\.0 ' || fail "$(cat screen)"
	expect_no_text screen statistical
	for key in End Home 3 '<' '<' '<' '<' 5 i f f Enter Enter h n h g g g h a h / 7 Escape '?' Escape; do
		screen_keys "$key"
		sleep 0.2
	done
	screen_keys q
	wait_for is_gone "$pid"
	cat waits
	sleep 0.5
}

test_a_large_machine() {
	run_in_turns tenth whole tenfold
	compare 1 tenth whole '% of a core' 'whole under 2, and at least 1/10'
	compare 2 tenth whole 'MiB resident, rings aside' 'whole under 256, and at least 1/10'
	compare 3 tenth whole 'ms for the slowest refresh, which a key may have to wait for' 'with the key, under 50'
	compare 4 tenth whole 'ms for the slowest key' 'whole under 50'
	compare 1 whole tenfold '% of a core' 'at least 1/10'
	compare 2 whole tenfold 'MiB resident, rings aside' 'at least 1/10'
}

run_tests "$@"
