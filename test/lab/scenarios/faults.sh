#!/bin/bash
# Faults that need a guest. Each gives right figures or a stated gap. docs/faults.md lists them.
# They are for the Zen models.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"
source "$REPO/test/lib/screen.sh"

# watch_one_interval NUMATOP_ARGUMENT...: it lasts until stop_watching.
watch_one_interval() {
	start numatop report --format json --interval 600 -o report -l 1 -f log "$@"
	WATCHER=$STARTED
	wait_for grep -q ' processes$' log
}

# set_node_1 0|1: takes its CPUs offline, or brings them back.
set_node_1() {
	echo "$1" | tee /sys/devices/system/cpu/cpu[23]/online >/dev/null
}

test_a_node_that_goes_offline_keeps_what_ran_on_it() {
	at_end 'set_node_1 1'
	watch_one_interval --view processes,nodes
	labload -c 2 -b 400 -r 25 -n before >/dev/null
	set_node_1 0
	stop_watching
	expect_loads before 300000 100000 0
	# Each batch waits for a tick of 1 ms. The node had two CPUs for at most the whole interval.
	expect_json report '.interval_s as $whole | .nodes[1] |
		.cpu_s > 0.39 and .cpu_pct >= 49.9 * .cpu_s / $whole and (.rma == null or .rma == 300000)'
	expect_json report 'any(.notes[]; test("went offline"))'
}

test_a_node_that_comes_back_is_counted_and_sampled() {
	at_end 'set_node_1 1'
	watch_from_now --view processes,matrix
	set_node_1 0
	wait_intervals 2
	set_node_1 1
	wait_for grep -q 'CPU 3 came online: Success' log
	wait_intervals 2
	labload -c 3 -b 500 -s 100000 -r 0 -n after >/dev/null
	stop_watching
	expect_loads after 50000000 0 0
	expect_json report '[.matrix[] | select(.samples > 20) | [.cpu_node, .mem_node]] == [[1, 0]]'
}

# At this rate the kernel stops an event at each sample, until the next tick.
test_throttled_counts_are_right_or_withheld() {
	set_kernel /proc/sys/kernel/perf_event_max_sample_rate 1
	report_json -s low --view processes,nodes -- labload -c 0 -b 1000 -r 25 -n throttled
	show_measured throttled
	expect_json report 'any(.notes[]; test("kernel throttled"))'
	expect_json report '.nodes[0] | (.rma | . == null or within_pct(250000; 8)) and
		(.lma | . == null or within_pct(750000; 8))'
	expect_process throttled '.cpu_s > 0.99'
	report_json --view processes,matrix -- labload -c 0 -b 300 -r 25 -n exact
	expect_loads exact 75000 225000 0
	expect_json report 'any(.notes[]; test("throttled the sampler"))'
}

# Both want four of six counters, and the one IBS unit.
test_two_instances_are_right_or_say_what_they_lack() {
	local file

	watch_one_interval --view processes,matrix
	numatop report --format json --view processes,matrix -o other -l 1 -f other.log -- sh -c '
		# Each finds out at a context switch. The time slice in which it does is a gap.
		until grep -q "CPU 0: exact time" log && grep -q "CPU 0: exact time" other.log; do
			taskset -c 0 sleep 0.1
		done
		labload -c 0 -b 1000 -r 25 -n shared' >/dev/null
	stop_watching
	mv report first
	for file in first other; do
		cp $file report
		show_measured shared
		expect_process shared '.cpu_s > 0.99 and (.rma | . == null or within_pct(250000; 8)) and
			(.remote_pct | . == null or near(25; 12))'
		expect_json report 'any(.processes[]; .name == "shared" and .rma) or
			any(.notes[]; test("Other users hold"))'
	done
	expect_json other 'any(.notes[]; test("sampler lacked its counters"))'
}

test_a_sampler_without_counters_says_so() {
	report_json --view chains --event rma -- labload -c 0 -b 100 -r 25
	expect_json report 'all(.notes[]; test("sampler lacked") | not)'
	set_kernel /proc/sys/kernel/nmi_watchdog 0
	start counterhog 0 6 >hog.out
	wait_for grep -q ready hog.out
	report_json --view chains --event rma -- labload -c 0 -b 100 -r 25
	expect_json report 'any(.notes[]; test("sampler lacked its counters"))'
}

test_a_low_limit_on_call_chains_only_shortens_them() {
	# The kernel refuses the change while anybody, even an event that is being closed, has chains.
	at_end 'wait_for sh -c "echo 127 >/proc/sys/kernel/perf_event_max_stack"'
	wait_for sh -c 'echo 32 >/proc/sys/kernel/perf_event_max_stack'
	numatop report --format folded -o chains -- labload -c 0 -b 500 -r 100 >/dev/null
	expect_text chains 'main;run;run_round;run_batches;load_remote'
}

# hours_in FILE OPTION...: the hour at which each interval ends.
hours_in() {
	numatop report --format csv --view nodes -i "$@" 2>/dev/null |
		awk -F, 'NR > 1 && $1 != last { printf "%s ", substr(last = $1, 12, 2) }'
}

# The clock reads 05:00, is set back to 03:00, on to 07:00, and back to 01:00.
test_steps_of_the_wall_clock_change_only_the_time_of_day() {
	local hour all day=2031-01-01T

	at_end "date -s @$(date +%s)"
	export TZ=UTC
	date -s "${day}05:00:10Z"
	watch_from_now --sampler off --record stepped.rec
	for hour in 03 07 01; do
		date -s "$day$hour:00:10Z"
		labload -c 0 -b 100 -r 25 -n "at$hour" >/dev/null
		wait_intervals 2
	done
	stop_watching
	expect_loads at07 25000 75000 0
	expect_json report '.interval_s < 3000 and any(.notes[]; test("wall clock was set"))'
	all=$(hours_in stepped.rec)
	expect_equal "$(xargs -n 1 <<<"$all" | uniq | xargs)" '05 03 07 01'
	expect_equal "$(hours_in stepped.rec --from "${day}04:00:00Z")" "07${all#*07}"
	expect_equal "$(hours_in stepped.rec --from "${day}03:00:00Z" --to "${day}06:00:00Z")" "${all%%07*}"
	expect_equal "$(hours_in - --from "${day}04:00:00Z" < <(cat stepped.rec))" "$all"
	screen_open 100 24 'numatop replay stepped.rec'
	screen_expect 'REPLAY|PAUSED'
	screen_press '[' t "${day}06:00:00Z" Enter 'PAUSED 2031-01-01 07:'
	screen_press Left 'PAUSED 2031-01-01 03:'
}

test_no_locked_memory_leaves_the_time_and_says_so() {
	set_paranoid 0
	set_kernel /proc/sys/kernel/perf_event_mlock_kb 0
	ulimit -l 0
	$AS_NOBODY numatop report --format json -o report --view processes,matrix -- \
		sh -c 'labload -c 0 -b 300 -r 25; :' >/dev/null
	expect_json report '([.processes[].cpu_s] | add > 0.29) and all(.processes[]; .rma == null)'
	expect_json report '.matrix == [] and any(.notes[]; test("no locked memory is left"))'
}

test_too_few_descriptors_leave_the_time_and_say_so() {
	set_paranoid 0
	$AS_NOBODY prlimit --nofile=40 numatop report --format json -o report -- \
		sh -c 'labload -c 0 -b 300 -r 25; :' >/dev/null
	expect_json report '([.processes[].cpu_s] | add > 0.29) and all(.processes[]; .rma == null)'
	expect_json report 'any(.notes[]; test("limit on open files"))'
}

run_tests "$@"
