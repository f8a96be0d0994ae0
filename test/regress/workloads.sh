#!/bin/bash
# What record.sh runs in a guest. The truths in cases.sh are those of these workloads.
set -euo pipefail

# So that the recordings name no path of the host.
mkdir -p /usr/local/bin
for program in numatop labload labobjects labshare; do cp "$(command -v $program)" /usr/local/bin; done
[ "$LAB_MODEL" != nopmu ] || cp "$(command -v pattern)" /usr/local/bin
cp "$(dirname "$(command -v numatop)")/libnumatop-tracker.so" /usr/local/bin
export PATH=/usr/local/bin:/usr/bin:/bin
cd /
echo 0 >/proc/sys/kernel/numa_balancing

# record NAME READER OTHER [OPTION...]
record() {
	numatop record "${@:4}" -o "/out/$1.rec" --interval 1 -- sh -c "$2 & $3; wait" >/dev/null
	chmod 644 "/out/$1.rec"
}

if [ -d /sys/devices/system/node/node2 ]; then
	record tier 'labload -c 1 -b 1500 -r 90 -N 2 -n reader' 'labload -c 0 -b 1500 -r 0 -n near'
	exit
fi
if [ "$LAB_MODEL" = nopmu ]; then
	record nopmu 'taskset -c 1 pattern -n reader -N 0,1 -m 1,1 -r 25 chase 10 >/out/nopmu.share' \
		'taskset -c 2 pattern -n other -m 1,1 stack 10'
	exit
fi
if [ "$LAB_MODEL" = power10 ]; then
	# Its sampler has no filter, so it needs a larger share of misses.
	record power10 'labload -c 1 -b 4000 -s 100000 -r 25 -n reader' 'labshare false -b 3000 -s 100000'
	exit
fi
record "$LAB_MODEL" 'labload -c 1 -b 4000 -r 25 -n reader' 'labshare false -b 3000'
[ "$LAB_MODEL" != zen4 ] || record zen4-worse 'labload -c 1 -b 4000 -r 75 -n reader' 'labshare false -b 3000'
[ "$LAB_MODEL" != zen4 ] || record zen4-objects 'labobjects 3' true --objects
if [ "$LAB_MODEL" = spr ]; then
	perf mem record -t load --sample-cpu --phys-data -c 1009 --no-buildid -z -o /out/spr.perf.data -- \
		labload -c 1 -b 1200 -r 25 -n reader >/dev/null
	chmod 644 /out/spr.perf.data
	rm -f /out/spr.perf.data.old
fi
