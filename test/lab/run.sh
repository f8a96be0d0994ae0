#!/bin/bash
# run.sh [--full] [PATTERN]: prepares the lab, and boots each guest whose line in `guests` matches
# PATTERN. With --full, it goes on to the lines of `more_guests`.
set -euo pipefail
cd "$(dirname "$0")/../.."

# boot MODEL KERNEL TOPOLOGY KERNEL_ARGUMENT SCENARIO...
boot() {
	local model=$1 kernel=$2 topology=$3 argument=${4#-} output status=0 began=$SECONDS

	output=$(test/lab/guest.sh -m "$model" -k "$kernel" -t "$topology" -a "$argument" -T 1800 \
		test/lab/guest/run-scenarios "${@:5}" 2>&1) || status=$?
	if ((status)) && ! grep -aq '^FAIL ' <<<"$output"; then
		output+=$'\n'"FAIL  $model $kernel: the guest ended with status $status"
	fi
	# In one piece, because two guests run at once.
	echo "$output"$'\n'"time  $((SECONDS - began)) s: the guest $model $kernel $topology"
	return $((status > 0))
}
export -f boot

tables=(test/lab/guests)
if [ "${1:-}" = --full ]; then
	tables+=(test/lab/more_guests)
	shift
fi
test/lab/setup.sh
for arch in x86_64 arm64 ppc64le; do test/lab/build.sh $arch; done
# A line that starts with a blank goes on from the one before.
awk '!/^#/ && NF { printf "%s%s", /^[ \t]/ ? " " : "\n", $0 } END { print "" }' "${tables[@]}" |
	grep -E "${1:-.}" | xargs -P "$(nproc)" -L 1 bash -c 'boot "$@"' boot
