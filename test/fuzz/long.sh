#!/bin/bash
# long.sh DIRECTORY SECONDS NAME...: runs each fuzzer for so long, on the corpus that it has kept.
set -euo pipefail

directory=$1 seconds=$2 status=0
for name in "${@:3}"; do
	log=$directory/$name.log
	if "$(dirname "$0")/run_fuzzer.sh" "$directory/fuzzers/$name" "$directory/corpus/$name" \
		-max_total_time="$seconds" >"$log" 2>&1; then
		awk -v name="$name" -v seconds="$seconds" '$2 == "DONE" {
			printf "ok    %s: %s runs in %s s, %s edges\n", name, substr($1, 2), seconds, $4 }' "$log"
	else
		echo "FAIL  $name: see $log"
		grep -aE '^SUMMARY|Test unit written' "$log" || true
		status=1
	fi
done
exit "$status"
