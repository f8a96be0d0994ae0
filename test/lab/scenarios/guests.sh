#!/bin/bash
# KVM's mediated PMU: numatop counts beside a VM that has one, and never keeps one from starting.
source "$(dirname "$0")/../lib/scenario.sh"

MEDIATED=/sys/module/kvm_intel/parameters/enable_mediated_pmu
VM=/sys/module/fakepmu/parameters/mediated_vm

start_vm() {
	echo Y >$VM
}

test_counts_and_samples_come_beside_a_running_vm() {
	set_kernel $MEDIATED Y
	set_module mediated_vm Y
	report_json --view processes,levels,chains --event rma -- labload -c 0 -b 400 -r 25 -n beside
	expect_loads beside 100000 300000 0
	expect_json report '.sampling.sampler == "PEBS" and loads.samples > 50 and .chains != []'
}

test_a_vm_starts_beside_numatop() {
	set_kernel $MEDIATED Y
	at_end "echo N >$VM"
	watch_from_now --view processes,levels,chains --event cycles
	start_vm
}

test_a_vm_starts_after_kvm_is_loaded_anew() {
	at_end "echo N >$VM"
	watch_from_now --view processes,levels
	# Until then, guests are counted.
	(! start_vm) 2>/dev/null || fail "numatop leaves guests out without need"
	set_kernel $MEDIATED Y
	wait_intervals 4
	start_vm
	labload -c 0 -b 200 -r 25 -n after >/dev/null
	stop_watching
	expect_loads after 50000 150000 0
	expect_json report 'any(.notes[]; test("KVM was loaded")) and all(.notes[]; test("offline") | not)'
}

run_tests "$@"
