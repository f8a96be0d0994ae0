#!/bin/bash
# What record.sh runs in a guest. `db` makes 90% of its loads from the other node and `cache` 5%,
# until the command that numatop advises is run, after 20 of the 36 seconds.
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
	pids+=${pids:+,}$!
}

pids=
service db labload -c 1 -b 0 -r 90 -n db
service cache labload -c 3 -b 0 -r 95 -n cache
service stats labshare false -b 0
sleep 3
# This also has the guest read its libraries, which takes long enough to show in a recording.
fix=$(numatop report -n 2 --total --interval 3 -p $pids --view advice --format json |
	jq -r '.advice[] | select(.process == "db").command')
numatop record -o /tmp/whole.rec --interval 2 -n 23 -p $pids -f /tmp/log -l 2 &
recorder=$!
sleep 10
grep -m 15 "interval of" <(tail -n +1 -f /tmp/log) >/dev/null
echo "$fix"
bash -c "$fix"
wait "$recorder"
# Emulated, the first intervals go on reading symbols.
numatop report -i /tmp/whole.rec --from 10.5 --record /out/demo.rec >/dev/null
chmod 644 /out/demo.rec
