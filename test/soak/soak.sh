#!/bin/bash
# The screen under random keys, record with and without objects, and serve, side by side for SOAK_S
# seconds while tasks, mappings and cgroups come and go. Recordings and serve follow balancing and
# devices. The cgroups are made below this script's own, so it needs root.
# shellcheck disable=SC2016
# shellcheck source=../lib/serve.sh
. "$(dirname "$0")/../lib/serve.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

SOAK_S=${SOAK_S:-3000}
ROUND_S=100 REST_S=35 ROUNDS_IN_A_THIRD=10
# All but Q; and O, which would make a resctrl group for some other process.
KEYS=(Enter Enter Enter b h h Escape Up Down Down NPage PPage Home End 1 2 3 4 5 '<' '>' f r '?' Space
	'/ e Enter' n i l d c u v e y m s w x a g z j k 'h Enter f' '~' + '*')
WATCHERS=(screen record objects serve)
MAX_WAIT_US=20000
# That leaves out the highest look, which may fall in the moment in which a table is sorted.
PEAK_PERCENT=99
declare -A PIDS

start_upheaval() {
	local cgroup

	cgroup=$(findmnt -n -t cgroup2 -o TARGET | head -n 1)$(sed -n 's/^0:://p' /proc/self/cgroup)/numatop-soak-$SRANDOM
	mkdir "$cgroup" || skip "cannot make a cgroup"
	at_end "sleep 1; find '$cgroup' -depth -type d -delete"
	start upheaval "$cgroup"
	PIDS[load]=$STARTED
}

# Only in this mount namespace. numatop then reads each thread's and each cgroup's migrations.
pretend_balancing() {
	echo 1 >balancing
	mount --bind balancing /proc/sys/kernel/numa_balancing || skip "the kernel has no NUMA balancing"
	at_end 'umount /proc/sys/kernel/numa_balancing'
}

start_all() {
	pretend_balancing
	start_upheaval
	start_load waiter
	PIDS[waiter]=$STARTED
	screen_open 120 40 'sh -c "echo \$\$ >pid; exec numatop --interval 1"; echo $? >status'
	screen_expect Monitoring
	PIDS[screen]=$(cat pid)
	start numatop record -o soak.rec --interval 1 --keep 20M 2>record.log
	PIDS[record]=$STARTED
	start numatop record -o objects.rec --objects --interval 1 --keep 20M -- upheaval 2>objects.log
	PIDS[objects]=$STARTED
	start_exporter --interval 1 --processes 20 --expire 30
	PIDS[serve]=$STARTED
}

# Adds a line to NAME.use: KiB of anonymous memory, and descriptors.
note_use() {
	echo "$(awk '$1 == "RssAnon:" { print $2 }' "/proc/${PIDS[$1]}/status")" \
		"$(find "/proc/${PIDS[$1]}/fd" -mindepth 1 2>/dev/null | wc -l)" >>"$1.use"
}

look_at_all() {
	local name

	! screen_shows PAUSED || screen_keys Space
	scrape_shows build_info
	for name in "${WATCHERS[@]}"; do note_use "$name"; done
	kill -0 "${PIDS[load]}"
}

# Each round ends on the home screen, where the caches of other windows empty. The rounds of
# each third of a full run start with the same keys, so that the thirds can be compared.
stir() {
	local began=$SECONDS round=-1 turn

	for ((turn = 0; SECONDS < began + SOAK_S; turn++)); do
		if (((SECONDS - began) / ROUND_S != round)); then
			round=$(((SECONDS - began) / ROUND_S))
			RANDOM=$((round % ROUNDS_IN_A_THIRD))
		fi
		if (((SECONDS - began) % ROUND_S < ROUND_S - REST_S)); then
			# shellcheck disable=SC2086
			screen_keys ${KEYS[RANDOM % ${#KEYS[@]}]}
		else
			screen_keys h
		fi
		sleep 0.4
		((turn % 10)) || look_at_all
	done
}

expect_all_was_watched() {
	numatop report -i objects.rec --total --format json --view objects >found
	expect_json found 'any(.objects[]; .allocated_at | length > 0)'
	numatop report -i soak.rec --total --format json --view placement,balancing,devices >machine
	expect_json machine '(.balancing | length > 0) and (.devices | length > 0)'
	expect_json machine 'any(.placement[]; .name == "waiter" and .resident_bytes > 0)'
}

stop_all() {
	local name

	for name in "${WATCHERS[@]}" waiter; do
		kill -TERM "${PIDS[$name]}"
		wait_for is_gone "${PIDS[$name]}"
	done
	! cat race.* 2>/dev/null || fail "ThreadSanitizer has complaints"
	expect_exit "${PIDS[record]}" 0
	expect_exit "${PIDS[serve]}" 0
	expect_exit "${PIDS[objects]}" 143
	wait_for test -s status
	expect_equal "$(cat status)" 0
	numatop report -i soak.rec --total --view groups --top 1 >/dev/null
	expect_all_was_watched
}

# rank_in NAME THIRD COLUMN PERCENT: the figure that so much of that third of the run stays within.
rank_in() {
	local size=$(($(wc -l <"$1.use") / 3))

	sed -n "$((size * ($2 - 1) + 1)),$((size * $2))p" "$1.use" | cut -d ' ' -f "$3" | sort -n |
		sed -n "$(((size * $4 + 99) / 100))p"
}

# expect_level NAME COLUMN PERCENT WHAT MOST_RISE_PERCENT MOST_RISE
expect_level() {
	local third figures=() before

	for third in 1 2 3; do figures+=("$(rank_in "$1" $third "$2" "$3")"); done
	echo "measured: $1, $4 of each third: ${figures[*]}"
	before=${figures[1]}
	# A table that is seldom needed makes a peak in some thirds and not in others.
	(($3 < PEAK_PERCENT || figures[0] < before)) || before=${figures[0]}
	((figures[2] <= before * (100 + $5) / 100 + $6))
}

# The first third is for caches to fill. A slow leak lifts the floor. Symbol tables are held about
# half of the time, and exited processes' files until they are read: those move the peak.
expect_flat() {
	local status=0

	expect_level "$1" 1 10 'floor KiB' 1 128 || status=1
	expect_level "$1" 1 $PEAK_PERCENT 'most KiB' 5 512 || status=1
	expect_level "$1" 2 50 'median descriptors' 0 4 || status=1
	expect_level "$1" 2 $PEAK_PERCENT 'most descriptors' 0 16 || status=1
	return $status
}

expect_short_waits() {
	local worst_us

	worst_us=$(tail -n 1 "load.${PIDS[waiter]}")
	echo "measured: the longest wait for the mmap lock was $worst_us us"
	((worst_us <= MAX_WAIT_US))
}

test_memory_and_descriptors_stay_flat() {
	local name status=0

	start_all
	stir
	stop_all
	for name in "${WATCHERS[@]}"; do expect_flat "$name" || status=1; done
	expect_short_waits || status=1
	return $status
}

# A second thread helps to list many processes.
list_many_processes() {
	start_load idlers 1200
	numatop report -n 1 --interval 0.1 >/dev/null
	kill "$STARTED"
}

# For a numatop that is built with ThreadSanitizer.
test_no_race() {
	grep -q __tsan_init "$(command -v numatop)" || fail "this numatop has no ThreadSanitizer"
	export TSAN_OPTIONS="log_path=$PWD/race die_after_fork=0"
	list_many_processes
	start_all
	stir
	stop_all
}

# Where it sees no other tasks, whose coming and going would move the peaks.
[ $$ = 1 ] || exec unshare --pid --fork --kill-child --mount-proc "$0" "$@"
run_tests "$@"
