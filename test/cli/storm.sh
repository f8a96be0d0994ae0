#!/bin/bash
# More tasks than one interval keeps apart.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_a_storm_of_threads_is_folded_with_all_of_its_time() {
	need_feature system_wide
	numatop report -s high --sampler off --interval 86400 --view processes,threads --format json \
		-o out -- spinner -t 110000 0 >used
	expect_json out '.lost > 0 or (.threads | length < 100000) and any(.notes[]; test("exited ones are summed"))'
	# The kernel's own account leaves out the last moments of each thread.
	expect_json out '.lost > 0 or .processes[0].cpu_s > 0.9 * $used' \
		--argjson used "$(sed -n 's/^used //p' used)"
}

run_tests "$@"
