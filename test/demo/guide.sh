#!/bin/bash
# guide.sh: prints docs/guide.md with what each command after a `$` shows on a terminal of 120
# columns, in place of the lines that follow it. Empty lines of the output are left out.
set -euo pipefail
repo=$(readlink -f "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
ln -s "$repo/dist" dist
export PATH=$repo/build:$PATH TZ=UTC SHELL=/bin/bash

is_output=false
while IFS= read -r line; do
	if [[ $line = '    $ '* ]]; then
		is_output=true
		printf '%s\n' "$line"
		script -qec "stty cols 120; set -o pipefail; ${line#*\$ }" /dev/null </dev/null |
			sed 's/[ \r]*$//; /^$/d; s/^/    /'
	elif [[ $is_output = false || ! $line ]]; then
		is_output=false
		printf '%s\n' "$line"
	fi
done <"$repo/docs/guide.md"
