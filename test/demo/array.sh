#!/bin/bash
# What record.sh runs in a guest. Of three arrays, the second is first touched on the other node.
set -euo pipefail

# So that the recording names no path of the host.
mkdir -p /usr/local/bin
cp "$(dirname "$(command -v numatop)")"/{numatop,libnumatop-tracker.so,labobjects} /usr/local/bin
export PATH=/usr/local/bin:/usr/bin:/bin
cd /
echo 0 >/proc/sys/kernel/numa_balancing
hostname lab
# The first run fetches the debug files from the host, which would starve the sampler.
numatop record -o /tmp/first.rec --objects -- labobjects 2 2>/dev/null
numatop record -o /out/demo-array.rec --objects -- labobjects 2
chmod 644 /out/demo-array.rec
