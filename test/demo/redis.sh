#!/bin/bash
# What record.sh runs in a guest without a PMU. Redis fills its memory on node 1. Later it is moved
# to node 0, and then the command that numatop advised is run.
# shellcheck disable=SC2016
set -euo pipefail

# So that the recording names no path of the host.
mkdir -p /usr/local/bin
cp "$(command -v numatop)" /usr/local/bin
export PATH=/usr/local/bin:/usr/bin:/bin
cd /tmp
echo 0 >/proc/sys/kernel/numa_balancing
hostname lab
cgroup=/sys/fs/cgroup/system.slice/redis-server.service

# after_intervals COUNT
after_intervals() {
	until (($(grep -c 'interval of' log) >= $1)); do sleep 1; done
}

mkdir -p $cgroup
sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' $cgroup taskset -c 2,3 redis-server --port 0 \
	--unixsocket /tmp/socket --save '' --enable-debug-command yes >/dev/null &
redis=$!
until redis-cli -s socket ping >/dev/null 2>&1; do sleep 0.2; done
redis-cli -s socket debug populate 100000 key 400 >/dev/null
taskset -c 2,3 redis-benchmark -s socket -n 100000000 -P 32 -c 2 -r 100000 -q \
	eval "for i=1,20 do redis.call('strlen','key:'..math.random(99999)) end" 0 >/dev/null &
: >log
numatop record -o whole.rec --interval 5 -n 15 --cgroup /system.slice -f log -l 2 &
recorder=$!
after_intervals 7
taskset -acp 0,1 $redis >/dev/null
after_intervals 10
numatop report -i whole.rec --view advice --format json 2>/dev/null |
	jq -rs '[.[].advice[].command // empty] | last' | tee fix
after_intervals 11
bash fix
wait $recorder
# Emulated, the first intervals go on reading symbols.
numatop report -i whole.rec --from 20.5 --record /out/demo-redis.rec >/dev/null
chmod 644 /out/demo-redis.rec
