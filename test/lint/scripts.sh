#!/bin/bash
# scripts.sh FILE...: runs shellcheck on each script that has not yet passed as it is now. The
# files that the scripts source must be among the arguments, or have an absolute path.
set -euo pipefail
# shellcheck source=support/passes.sh
. "$(dirname "$0")/support/passes.sh"

TOOL=$(identify shellcheck)
unset SHELLCHECK_OPTS
declare -A PATHS_BY_NAME
for path; do PATHS_BY_NAME[/${path##*/}]+=" $path"; done

# Prints the words that could name a file to source: all that follow `source` or a lone dot.
sourced_words() {
	sed -e ':join' -e '/\\$/ { N; s/\\\n//; b join }' "$1" |
		sed -nE 's/(\bsource\b|(^|[^[:alnum:]_./])\.[[:space:]])/\n/; T; s/.*\n//p' |
		tr -cs '[:alnum:]_./+-' '\n'
}

# A sourced file may be looked for in several directories, so every script of that name counts.
describe() {
	local inputs=("$SCRIPT") next word script

	echo "$TOOL"
	for ((next = 0; next < ${#inputs[@]}; next++)); do
		for word in $(sourced_words "${inputs[next]}"); do
			[[ $word != /* || ! -f $word ]] || add_input "$word"
			for script in ${PATHS_BY_NAME[/${word##*/}]:-}; do add_input "$script"; done
		done
	done
	sha256sum "${inputs[@]}"
}

add_input() {
	[[ " ${inputs[*]} " = *" $1 "* ]] || inputs+=("$1")
}

check_script() {
	SCRIPT=$1
	check_once describe shellcheck --norc -x -P SCRIPTDIR "$SCRIPT"
}

check_each check_script "$@"
