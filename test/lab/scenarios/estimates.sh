#!/bin/bash
# The software sampler on two nodes. An emulator is interrupted only at the head of a loop, so this
# proves the page lookups, and not the search for the stalled instruction.
# shellcheck disable=SC2016,SC2086
source "$(dirname "$0")/../lib/scenario.sh"
source "$REPO/test/lib/screen.sh"

# begin PATTERN_ARGUMENT...: a chase on node 0, with its second mapping on node 1.
begin() {
	: >out
	start ${AS:-} taskset -c 0 pattern -N 0,1 "$@" chase 0 >out
	LOAD=$STARTED
	wait_for grep -q ready out
}

estimate() {
	${AS:-} numatop report --format json -o report -p "$LOAD" --total --interval 1 -n 5 \
		--view processes,placement,matrix,functions,chains
	jq -r '"measured: \(.processes[0] | "\(.remote_pct) +/- \(.margin_pct), \(.samples) samples")"' report
}

# The used parts are small, or else the emulator is slower on the rarer one and the split is not 9 to 1.
remote_resident='100 * .placement[1].resident_bytes / ([.placement[].resident_bytes] | add)'

test_a_small_hot_remote_set() {
	begin -m 76,4 -a 0.0078125 -r 90
	estimate
	expect_json report "$remote_resident < 10"
	expect_process pattern '.method == "estimated" and (.remote_pct | near(90; 5)) and .rma == null'
	expect_json report '.matrix[0] | .cpu_node == 0 and .mem_node == 1 and (.share_pct | near(90; 5))'
	expect_json report '.functions[0] | .symbol == "run_chase" and (.remote_pct | near(90; 5))'
	expect_json report '.chains[0] | .event == "rma" and .frames[0] == "run_chase"'
}

test_a_large_cold_remote_set_for_an_ordinary_user() {
	set_paranoid 2
	AS=$AS_NOBODY
	begin -m 4,76 -a 0.0078125 -r 10
	estimate
	expect_json report "$remote_resident > 90"
	expect_process pattern '.method == "estimated" and (.remote_pct | near(10; 5))'
}

test_arm64_is_decoded_live() {
	[ "$LAB_MODEL" = kunpeng ] || skip "not arm64"
	# Emulated, the rarer mapping is the slower, so the truth is the time that the workload measures.
	numatop report --format json -o report --total --interval 1 -s high --sampler software -- \
		taskset -c 0 pattern -N 0,1 -m 1,1 -r 75 chase 6 >out
	expect_process pattern ".method == \"estimated\" and (.remote_pct | near($(sed -n 's/^second //p' out); 8))"
}

# A short interval may have too few samples of one of them.
has_both_estimates() {
	screen_shows 'near +~[0-9]' && grep -aqE 'far +~[0-9]' screen
}

test_the_home_screen_ranks_by_it_unasked() {
	begin -m 4,4 -r 0 -n near -t 2
	begin -m 4,4 -r 100 -n far
	screen_open 100 24 'numatop --interval 8'
	screen_expect '\*REMOTE%'
	wait_for has_both_estimates
	expect_text screen 'near +~0\.0 '
	grep -A 1 'REMOTE%' screen >first
	expect_text first 'far +~100\.0 '
	screen_press l 'memory areas'
	screen_expect '200000000 +4\.0M +~100\.0 +~100\.0'
	screen_press Enter ' 200000000 +4\.0M +1 +~100\.0'
	screen_press c ' run_chase'
}

test_pages_that_keep_moving_give_no_estimate() {
	begin -m 1,1 -r 100 -f
	estimate
	expect_process pattern '.remote_pct == null and .withheld == "migrating"'
	expect_json report '.sampling.pages_migrated and all(.matrix[]; .share_pct == null or .mem_node == null)'
}

test_numa_balancing_is_flagged() {
	begin -m 4,16 -r 100 -s -u -w
	watch_from_now -p "$LOAD"
	kill -USR1 "$LOAD"
	wait_for sh -c "grep '^200000000 .* N0=' /proc/$LOAD/numa_maps"
	wait_intervals 3
	stop_watching
	expect_json report '.sampling.pages_migrated and any(.notes[]; test("Pages migrated"))'
}

timer_interrupts() {
	awk '/LOC:|arch_timer/ { print $4 }' /proc/interrupts
}

# At this level a timer that ran would fire 991 times a second.
test_an_idle_cpu_is_left_asleep() {
	local before began

	taskset -pc 0 $BASHPID >/dev/null
	watch_from_now -s high
	wait_intervals 3
	before=$(timer_interrupts) began=$SECONDS
	wait_intervals 4
	(($(timer_interrupts) - before < 300 * (SECONDS - began + 1))) || fail "$(($(timer_interrupts) - before)) interrupts"
	# And it notices work.
	taskset -c 2 pattern -m 4,4 -N 0,0 chase 5 >/dev/null
	stop_watching
	expect_process pattern '.remote_pct | near(100; 5)'
}

run_tests "$@"
