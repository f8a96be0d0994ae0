#!/bin/bash
# record.sh [counters|redis|array]...: makes the recordings of the demo again, in the lab.
# docs/guide.md and the picture must then follow.
set -euo pipefail
cd "$(dirname "$0")/../.."

declare -A MODELS=([counters]=zen4 [redis]=nopmu [array]=zen4)

(($#)) || set -- "${!MODELS[@]}"
test/lab/setup.sh
test/lab/build.sh x86_64
for story; do test/lab/guest.sh -m "${MODELS[$story]}" -o dist "test/demo/$story.sh"; done
rm -f dist/*.old
