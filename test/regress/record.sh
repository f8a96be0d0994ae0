#!/bin/bash
# record.sh [MODEL...]: makes the recordings again, in the lab. They are from modelled PMUs.
set -euo pipefail
cd "$(dirname "$0")/../.."

(($#)) || set -- zen3 zen4 zen5 spr nehalem kunpeng power10 nopmu
test/lab/setup.sh
for arch in x86_64 arm64 ppc64le; do test/lab/build.sh $arch; done
printf '%s\n' "$@" | xargs -P "$(nproc)" -I MODEL \
	test/lab/guest.sh -m MODEL -o test/regress/recordings test/regress/workloads.sh
[[ " $* " != *" zen4 "* ]] ||
	test/lab/guest.sh -m zen4 -t cpuless -o test/regress/recordings test/regress/workloads.sh
# numatop keeps what it replaces, and git has that already.
rm -f test/regress/recordings/*.old
