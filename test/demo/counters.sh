#!/bin/bash
# What record.sh runs in a guest. `db` makes 90% of its loads from the other node and `cache` 5%.
# After 16 seconds the command that numatop advised is run, and after 26 some false sharing begins.
# shellcheck disable=SC2016
set -euo pipefail

# So that the recording names no path of the host.
mkdir -p /usr/local/bin
for program in numatop labload labshare; do cp "$(command -v $program)" /usr/local/bin; done
export PATH=/usr/local/bin:/usr/bin:/bin
cd /
echo 0 >/proc/sys/kernel/numa_balancing

# service NAME COMMAND...
service() {
	mkdir -p "/sys/fs/cgroup/system.slice/$1.service"
	sh -c 'echo $$ >"/sys/fs/cgroup/system.slice/$0.service/cgroup.procs"; exec "$@"' "$@" >/dev/null &
}

# after_intervals COUNT
after_intervals() {
	until (($(grep -c 'interval of' /tmp/log) >= $1)); do sleep 0.5; done
}

service db labload -c 1 -b 0 -r 90 -n db
service cache labload -c 3 -b 0 -r 95 -n cache
sleep 3
fix=$(numatop report -n 2 --total --interval 3 --view advice --format json |
	jq -r '.advice[] | select(.process == "db").command')
: >/tmp/log
numatop record -o /tmp/whole.rec --interval 2 -n 26 --cgroup /system.slice -f /tmp/log -l 2 &
recorder=$!
after_intervals 16
echo "$fix"
bash -c "$fix"
after_intervals 21
service stats labshare false -b 0
wait "$recorder"
# Emulated, the first intervals go on reading symbols.
start=$(numatop report -i /tmp/whole.rec --format json | jq -rs '[.[:8][].interval_s] | add + 0.5')
numatop report -i /tmp/whole.rec --from "$start" --record /out/demo.rec >/dev/null
chmod 644 /out/demo.rec
