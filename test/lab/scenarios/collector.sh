#!/bin/bash
# The collector against what kernels do: storms, hotplug, limits, namespaces, lost records.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

test_a_switch_storm_turns_statistical_and_back() {
	watch_from_now
	start pingpong 1
	wait_for grep -q 'CPU 1: statistical' log
	labload -c 1 -b 2000 -r 25 -n caught >/dev/null
	kill "$STARTED"
	wait_for sh -c 'grep "CPU 1:" log | tail -n 1 | grep -q "exact,"'
	labload -c 1 -b 200 -r 50 -n after >/dev/null
	stop_watching
	show_measured caught after
	# On a busy host the storm can fall below the limit again.
	expect_process caught '(if .attribution == "exact" then 0 else 20 end) as $pct | .rma | within_pct(500000; $pct)'
	expect_loads after 100000 100000 0
}

test_lost_records_are_shown_and_charged_to_nobody() {
	watch_from_now -s low --view processes,nodes
	kill -STOP "$WATCHER"
	# Enough FORK and EXIT records to fill the ring.
	labload -c 1 -b 3000 -r 50 -t 1500 -n flood >/dev/null
	kill -CONT "$WATCHER"
	labload -c 1 -b 500 -r 0 -n bystander >/dev/null
	stop_watching
	expect_json report '.lost > 0 and any(.notes[]; test("kernel lost records"))'
	expect_json report '.nodes[0].unattributed_cpu_s > 0.2'
	expect_process bystander '.rma == null or .rma == 0'
}

test_counting_follows_a_cpu_offline_and_back() {
	at_end 'echo 1 >/sys/devices/system/cpu/cpu3/online'
	echo 0 >/sys/devices/system/cpu/cpu3/online
	watch_from_now --view processes,nodes
	echo 1 >/sys/devices/system/cpu/cpu3/online
	wait_for grep -q 'CPU 3 came online' log
	labload -c 3 -b 200 -r 25 -n first >/dev/null
	wait_intervals 2
	# Unseen, so that only the broken group can tell.
	kill -STOP "$WATCHER"
	echo 0 >/sys/devices/system/cpu/cpu3/online
	echo 1 >/sys/devices/system/cpu/cpu3/online
	kill -CONT "$WATCHER"
	wait_intervals 2
	labload -c 3 -b 200 -r 75 -n second >/dev/null
	stop_watching
	expect_loads first 150000 50000 0
	expect_loads second 50000 150000 0
	expect_json report 'any(.notes[]; test("went offline"))'
}

test_sampling_follows_a_cpu_that_is_back_before_it_is_missed() {
	at_end 'echo 1 >/sys/devices/system/cpu/cpu3/online'
	watch_from_now --view matrix
	kill -STOP "$WATCHER"
	echo 0 >/sys/devices/system/cpu/cpu3/online
	echo 1 >/sys/devices/system/cpu/cpu3/online
	kill -CONT "$WATCHER"
	wait_for grep -q 'CPU 3 came online' log
	wait_intervals 1
	labload -c 3 -b 2000 -r 25 >/dev/null
	stop_watching
	expect_json report '[.matrix[] | select(.cpu_node == 1)] | map(.mem_node) == [0, 1] and
		(map(.samples) | add >= 500) and (.[1].share_pct | near(25; 6))'
}

test_descriptor_limit_rises_only_as_needed() {
	local open limit

	ulimit -Sn 16
	watch_from_now
	open=$(find "/proc/$WATCHER/fd" -mindepth 1 | wc -l)
	limit=$(awk '/open files/ { print $4 }' "/proc/$WATCHER/limits")
	((open > 24 && limit <= open + 20)) || fail "$open are open, and the limit is $limit"
}

test_rings_shrink_to_the_mlock_limit() {
	set_paranoid 0
	set_kernel /proc/sys/kernel/perf_event_mlock_kb 68
	ulimit -l 0
	$AS_NOBODY numatop report --format json -o report -l 1 -f log -- labload -c 0 -b 200 -r 25 -n small
	expect_text log 'watching 4 CPUs, with rings of 64 KiB'
	expect_loads small 50000 150000 0
}

test_tasks_of_another_namespace_are_charged_to_nobody() {
	start labload -c 0 -b 0 -r 100 -n outside
	unshare --pid --fork --mount-proc numatop report --format json --view processes,nodes -o report \
		-- labload -c 0 -b 300 -r 0 -n inside
	expect_loads inside 0 300000 0
	expect_json report '.nodes[0] | .unattributed_rma > 50000 and .unattributed_cpu_s > 0.1'
	expect_json report 'any(.notes[]; test("outside this PID namespace"))'
}

test_a_reused_pid_is_another_process() {
	local name

	watch_from_now
	for name in older newer; do
		start sh -c "echo 1234566 >/proc/sys/kernel/ns_last_pid; labload -c 1 -b 100 -r \$0 -n $name; :" \
			"$([ $name = older ] && echo 100 || echo 0)"
		wait "$STARTED"
	done
	stop_watching
	expect_process older '.pid == 1234567'
	expect_process newer '.pid == 1234567'
	expect_loads older 100000 0 0
	expect_loads newer 0 100000 0
}

expect_a_whole_profile() {
	expect_json report '[.functions[] | select(.loads > 0) | [.symbol, .remote_pct]] | sort == [["load_local", 0], ["load_remote", 100]]'
	expect_json report '.sampling | .unmapped_pct == 0 and .unnamed_pct == 0 and .unlocated_pct == 0'
}

test_samples_are_placed_and_named_after_the_main_thread_has_exited() {
	report_json --view functions -- labload -x -c 0 -b 3000 -r 50
	expect_a_whole_profile
	# Nothing but /proc tells of this one's mappings, and nothing else leads to its file.
	cp "$(command -v labload)" deleted
	start ./deleted -x -c 0 -b 0 -r 50
	wait_for grep -q '^State:.Z' "/proc/$STARTED/status"
	rm deleted
	report_json --view functions --total -n 6 -p "$STARTED"
	expect_a_whole_profile
	start labload -x -j -c 1 -b 0
	wait_for test -s "/tmp/perf-$STARTED.map"
	report_json --view functions --total -n 6 -p "$STARTED"
	expect_json report '[.functions[] | select(.loads > 0).symbol] == ["jitted loop"]'
}

# An ordinary user gets no physical addresses, so each page is looked up.
test_pages_are_looked_up_after_the_main_thread_has_exited() {
	[ -e /sys/bus/event_source/devices/cpu/events/mem-loads ] || skip "this needs PEBS"
	set_paranoid 2
	# shellcheck disable=SC2086
	start $AS_NOBODY labload -x -c 0 -b 0 -r 50
	wait_for grep -q '^State:.Z' "/proc/$STARTED/status"
	$AS_NOBODY numatop report --format json -o report --view functions -n 1 --interval 2 -p "$STARTED"
	expect_a_whole_profile
}

# A timer on each of the four CPUs would make 4 * 199 records a second.
test_an_idle_cpu_gets_no_timer() {
	taskset -c 0 numatop report --format json -s low -n 1 --interval 3 -o report -l 1 -f log
	# Timers on the three idle CPUs alone would give half as many again.
	expect_json report '.samples < 3 * 199 * 2'
}

echo 4194304 >/proc/sys/kernel/pid_max
run_tests "$@"
