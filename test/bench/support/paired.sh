# shellcheck shell=bash
# Runs programs in turns, so that other work on the machine slows all alike, and compares medians.
# A benchmark defines `run_once NAME`, which prints one line of figures.
# shellcheck source=../../lib/host.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lib/host.sh"

ROUNDS=${ROUNDS:-3}
# shellcheck disable=SC2034
PEER_NUMATOP="env LD_PRELOAD=$(command -v peer_events.so) /usr/bin/numatop"

run_in_turns() {
	local round name

	for ((round = 0; round < ROUNDS; round++)); do
		for name in "$@"; do run_once "$name" >>"$name.runs"; done
	done
}

# median COLUMN NAME
median() {
	cut -d ' ' -f "$1" "$2.runs" | sort -g | sed -n "$((ROUNDS / 2 + 1))p"
}

# compare COLUMN NAME OTHER UNIT TARGET
compare() {
	echo "$(median "$1" "$2") $(median "$1" "$3")" |
		awk -v name="$2" -v other="$3" -v unit="$4" -v target="$5" '{
		printf "measured: %s %.4g, %s %.4g %s: 1/%.1f (target: %s)\n",
			name, $1, other, $2, unit, $2 / $1, target }'
}

# Of all threads, but for one that stands in for the kernel.
cpu_ns() {
	local task

	for task in "/proc/$1"/task/*; do
		[ "$(<"$task/comm")" = kernel ] || echo "$(<"$task/schedstat")"
	done | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

resident_mib_without_rings() {
	awk '/^[0-9a-f]+-/ { is_ring = /perf_event/ } $1 == "Rss:" && !is_ring { kib += $2 }
		END { printf "%.1f", kib / 1024 }' "/proc/$1/smaps"
}
