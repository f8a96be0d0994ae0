# shellcheck shell=bash
# What the tests on this machine and those in the lab's guests ask of numatop and of the kernel.
# shellcheck source=test/lib/harness.sh
. "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

all_views() {
	numatop --help | sed -n '/^Views:/,/^$/{/^ /p}' | xargs
}

# start_logging COMMAND...: numatop, up to the end of its first interval. It logs to the file `log`.
start_logging() {
	rm -f log
	start "$@" -l 2 -f log
	wait_for grep -q 'interval of' log
}

# wait_intervals COUNT: so many more, after start_logging.
wait_intervals() {
	wait_for has_matches $(($(grep -c 'interval of' log) + $1)) 'interval of' log
}

# resident_by_node PID[/task/TID]: a JSON object of bytes, by the kernel's own account.
resident_by_node() {
	awk '{
		for (i = 1; i <= NF; i++) if (sub(/^kernelpagesize_kB=/, "", $i)) size = $i * 1024
		for (i = 1; i <= NF; i++) if ($i ~ /^N[0-9]+=/) { split(substr($i, 2), f, "="); sum[f[1]] += f[2] * size }
	} END { for (node in sum) printf "{\"%s\": %.0f}\n", node, sum[node] }' "/proc/$1/numa_maps" | jq -s add
}
