#!/bin/bash
# What record.sh runs in a guest without a PMU, whose node 0 has CPUs 0 and 2.
# shellcheck disable=SC2016
set -euo pipefail

# So that the recordings name no path of the host.
mkdir -p /usr/local/bin
cp "$(dirname "$(command -v numatop)")"/{numatop,libnumatop-tracker.so,triad} /usr/local/bin
export PATH=/usr/local/bin:/usr/bin:/bin
cd /tmp
echo 0 >/proc/sys/kernel/numa_balancing
hostname lab

# after_intervals COUNT
after_intervals() {
	until (($(grep -c 'interval of' log) >= $1)); do sleep 0.5; done
}

# Redis fills its memory on node 1. Later it is moved to node 0, and then numatop's command is run.
record_redis() {
	local cgroup=/sys/fs/cgroup/system.slice/redis-server.service redis client recorder

	mkdir -p $cgroup
	sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' $cgroup taskset -c 1,3 redis-server --port 0 \
		--unixsocket /tmp/socket --save '' --enable-debug-command yes >/dev/null &
	redis=$!
	until redis-cli -s socket ping >/dev/null 2>&1; do sleep 0.2; done
	redis-cli -s socket debug populate 100000 key 400 >/dev/null
	redis-benchmark -s socket -n 100000000 -P 32 -c 2 -r 100000 -q \
		eval "for i=1,20 do redis.call('strlen','key:'..math.random(99999)) end" 0 >/dev/null &
	client=$!
	: >log
	numatop record -o /out/demo-redis.rec --interval 4 -n 14 -p $redis -f log -l 2 &
	recorder=$!
	after_intervals 4
	taskset -acp 0,2 $redis >/dev/null
	after_intervals 8
	numatop report -i /out/demo-redis.rec --view advice --format json 2>/dev/null |
		jq -rs '[.[].advice[].command // empty] | last' | tee fix
	after_intervals 9
	bash fix
	wait $recorder
	kill $client $redis
}

record_redis
numatop record -o /out/demo-array.rec --objects --interval 3 -n 5 -- timeout 20 triad 32 >/dev/null || :
chmod 644 /out/demo-*.rec
