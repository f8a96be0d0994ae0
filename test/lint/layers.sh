#!/bin/bash
# Checks the shape that docs/dev/architecture.md describes: who may include whom, where frames are
# const, and that curses, perf_event_open and the paths of /proc and /sys each stay in one place.
set -euo pipefail
shopt -s extglob
cd "$(dirname "$0")/../.."

declare -A RANK=([base]=1 [tracker]=1 [host]=2 [perf]=3 [symbols]=4 [platform]=5 [frame]=6 [recording]=7
	[engine]=8 [live]=9 [perfdata]=9 [session]=10 [model]=11 [advice]=12 [view]=13 [tui]=14
	[output]=14 [selftest]=15 [cli]=16)
# An architecture's folder belongs to the layer `platform`.
mapfile -t PRODUCT < <(dirname -- */arch.c; printf '%s\n' common include)
# What makes frames. After the session, only these layers may include these headers of it.
SOURCES='@(engine|live|perfdata|session)'
declare -A ALLOWED=([cli]='session/*' [selftest]='@(session/*|live/probe/machine.h)')
status=0

complain() {
	echo "$*" >&2
	status=1
}

layer_of() {
	local path=${1#@(include|common)/}

	if [ "$path" = "$1" ]; then echo platform; else echo "${path%%/*}"; fi
}

# check_include FILE HEADER
check_include() {
	local layer target=${2%%/*}

	layer=$(layer_of "$1")
	# shellcheck disable=SC2053 # the right sides are patterns
	if [ "$target" = .. ]; then
		complain "$1 reaches into another directory: $2"
	elif [ "$target" = "$layer" ] || [ ! -d "include/$target" ]; then
		return
	elif ((${RANK[$target]} >= ${RANK[$layer]})); then
		complain "$1 may not include the layer $target: $2"
	elif ((${RANK[$layer]} > RANK[session])) && [[ $target = $SOURCES && $2 != ${ALLOWED[$layer]:-} ]]; then
		complain "$1 may not include a source: $2"
	fi
}

while IFS=: read -r file line; do
	line=${line#*\"}
	check_include "$file" "${line%\"*}"
done < <(grep -rE '^#include "[^"]*/' "${PRODUCT[@]}")

while IFS=: read -r file line _; do
	((${RANK[$(layer_of "$file")]} <= RANK[session])) ||
		complain "$file:$line has a frame that is not const"
done < <(grep -rnP '(?<!const )struct (frame|profile)(_(process|thread|node|area|location))? \*' "${PRODUCT[@]}")

for tag in $(grep -rhoP '^struct \K\w+(?= \{)' "${PRODUCT[@]}" | sort | uniq -d); do
	complain "struct $tag has more than one meaning"
done

# only_in REGEX PATH_PREFIX
only_in() {
	local file

	for file in $(grep -rlE "$1" "${PRODUCT[@]}" | grep -v "^$2" || true); do
		complain "$file has /$1/, which belongs in $2"
	done
}

only_in '<n?curses.h>' common/tui/
only_in 'SYS_perf_event_open' common/perf/event.c
only_in '(open|opendir|stat|readlink)\("/(proc|sys)' common/base/sysroot.c
only_in '\b(malloc|calloc|realloc|reallocarray|strdup|strndup|v?asprintf)\(' common/base/memory.c
only_in 'process_vm_readv\(|fakepmu|lab_guest' nowhere
exit "$status"
