#!/bin/bash
# run.sh [PATTERN]: prepares the lab, and boots each guest below whose line matches PATTERN.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Model, kernel, topology, kernel arguments, scenarios. The longest come first.
GUESTS='
zen4     6.1   2node    -           counting collector competitors own_tasks placement sampling recording perf_data bandwidth self_test:a_sound_machine_passes self_test:swapped_nodes_fail
spr      6.12  2node    -           counting collector competitors own_tasks placement sampling perf_data bandwidth self_test
nopmu    6.12  2node    -           advice
kunpeng  6.12  2node    -           counting collector own_tasks sampling recording perf_data
kunpeng  6.1   2node    -           counting estimates:arm64_is_decoded_live bandwidth self_test:a_sound_machine_passes self_test:swapped_nodes_fail
zen3     6.1   2node    -           faults counting sampling:what_the_kernel_leaves_out_is_made_up_for bandwidth
zen5     6.12  2node    -           service groups counting sampling:min_latency_keeps_the_slow_loads sampling:an_ordinary_user_samples_a_command bandwidth
gnr      6.12  2node    -           bandwidth
spr      6.1   4node    -           sub_numa bandwidth
kunpeng  6.12  4node    -           bandwidth
nehalem  6.1   2node    -           nehalem
zen4     6.12  cpuless  isolcpus=3  odd_machine
nopmu    6.1   2node    -           estimates service:the_units_capabilities_suffice
nopmu    6.12  2node    -           estimates
nopmu    6.1   memless  -           no_pmu
'

boot() {
	local model=$1 kernel=$2 topology=$3 arguments=${4#-} output status=0

	shift 4
	# A guest's kernel can die of a corrupt flags register on an overloaded host, so it gets a second try.
	for _ in first second; do
		status=0
		output=$(test/lab/guest.sh -m "$model" -k "$kernel" -t "$topology" -a "$arguments" -T 1800 \
			test/lab/guest/run-scenarios "$@" 2>&1) || status=$?
		grep -aq 'PANIC: double fault' <<<"$output" || break
		echo "$model $kernel: the guest's kernel died of a double fault"
	done
	# In one piece, because two guests run at once.
	if ((status)) && ! grep -aq '^FAIL ' <<<"$output"; then
		output+=$'\n'"FAIL  $model $kernel: the guest ended with status $status"
	fi
	echo "$output"
	return $((status > 0))
}
export -f boot

test/lab/setup.sh
test/lab/build.sh x86_64
test/lab/build.sh arm64
grep -E "${1:-.}" <<<"$GUESTS" | xargs -P "$(nproc)" -L 1 bash -c 'boot "$@"' boot
