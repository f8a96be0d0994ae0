#!/bin/bash
# record.sh [counters|programs]: makes the recordings of the demo again, in the lab. docs/guide.md
# and the picture must then follow.
set -euo pipefail
cd "$(dirname "$0")/../.."

test/lab/setup.sh
test/lab/build.sh x86_64
[ "${1:-}" = programs ] || test/lab/guest.sh -m zen4 -o dist test/demo/counters.sh
[ "${1:-}" = counters ] || test/lab/guest.sh -m nopmu -k 6.12 -t interleaved -o dist test/demo/programs.sh
rm -f dist/*.old
