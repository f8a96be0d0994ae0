#!/bin/bash
# A refresh of 24 memory channels and 24 L3 caches. Software events stand in for theirs.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/sysroot.sh
. "$REPO/test/lib/sysroot.sh"

test_a_refresh() {
	local number fields=()

	need_feature system_wide
	make_sysroot
	# In config2, which a software event ignores.
	for number in event umask rdwrmask enallslices enallcores sliceid threadmask; do fields+=("$number=config2:0-7"); done
	for number in $(seq 0 23); do put_pmu "amd_umc_$number" 1 0 "${fields[@]}"; done
	put_pmu amd_l3 1 0 "${fields[@]}"
	bench-uncore root | sed 's/^/measured: /'
}

run_tests "$@"
