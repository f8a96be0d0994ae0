#!/bin/bash
# tidy.sh FILE... -- FLAG...: runs clang-tidy on each file that has not yet passed as it is now.
# The only configuration is the .clang-tidy of the current directory.
set -euo pipefail
# shellcheck source=support/passes.sh
. "$(dirname "$0")/support/passes.sh"

FILES=()
while [ "$1" != -- ]; do
	FILES+=("$1")
	shift
done
FLAGS=("${@:2}")
TOOL=$(identify clang-tidy)

# The preprocessor is asked every time, because a new header can hide the one that was read before.
describe() {
	local rule inputs

	echo "$TOOL"
	rule=$(clang "${FLAGS[@]}" -D__clang_analyzer__ -w -M -MT '' "$SOURCE") || return
	read -ra inputs <<<"${rule//[$':\\\n']/ }"
	sha256sum .clang-tidy "${inputs[@]}"
}

tidy() {
	SOURCE=$1
	check_once describe clang-tidy --quiet --config-file=.clang-tidy "$SOURCE" -- "${FLAGS[@]}"
}

check_each tidy "${FILES[@]}"
