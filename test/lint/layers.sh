#!/bin/bash
# Checks that a layer includes only the layers before it, and that curses, perf_event_open and
# the paths of /proc and /sys each stay in the one place that owns them.
set -euo pipefail
shopt -s extglob
cd "$(dirname "$0")/../.."

declare -A RANK=([base]=1 [host]=2 [perf]=3 [symbols]=4 [platform]=5 [x86]=5 [arm64]=5 [frame]=6
	[recording]=7 [engine]=8 [live]=9 [perfdata]=9 [session]=10 [model]=11 [advice]=12 [view]=13
	[tui]=14 [output]=14 [selftest]=15 [cli]=16)
status=0

complain() {
	echo "$*" >&2
	status=1
}

while IFS=: read -r file line; do
	layer=${file#@(include|common)/}
	layer=${layer%%/*}
	target=${line#*\"}
	target=${target%%/*}
	if [ "$target" = .. ]; then
		complain "$file reaches into another directory: $line"
	elif [ "$target" != "$layer" ] && [ -d "include/$target" ] &&
		((${RANK[$target]} >= ${RANK[$layer]})) && [ "${RANK[$layer]}$target" != 5platform ]; then
		complain "$file may not include the layer $target: $line"
	fi
done < <(grep -rE '^#include "[^"]*/' include common x86 arm64)

# only_in REGEX PATH_PREFIX
only_in() {
	local file

	for file in $(grep -rlE "$1" include common x86 arm64 | grep -v "^$2" || true); do
		complain "$file has /$1/, which belongs in $2"
	done
}

only_in '<n?curses.h>' common/tui/
only_in 'SYS_perf_event_open' common/perf/event.c
only_in '(open|opendir|stat|readlink)\("/(proc|sys)' common/base/sysroot.c
only_in 'process_vm_readv\(|fakepmu|lab_guest' nowhere
exit "$status"
