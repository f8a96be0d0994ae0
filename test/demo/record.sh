#!/bin/bash
# Makes dist/demo.rec again, in the lab. docs/example.md and the picture must then follow.
set -euo pipefail
cd "$(dirname "$0")/../.."

test/lab/setup.sh
test/lab/build.sh x86_64
test/lab/guest.sh -m zen4 -o dist test/demo/workloads.sh
