#!/bin/bash
# CPU time and placement against the kernel's own account, at each level of access.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# expect_cpu_s FILTER OUTPUT_OF_SPINNER STOLEN_TICKS_BEFORE
expect_cpu_s() {
	expect_json report.json "$1"' | near($used; $used * 0.02 + $stolen / 100)' \
		--argjson used "$(sed -n 's/^used //p' "$2")" --argjson stolen $(($(stolen_ticks) - $3))
}

# measure_spinner named|unnamed [PREFIX...]: all of its burning falls within the run.
measure_spinner() {
	local spinner stolen only=()

	start_load "${@:2}" spinner -w -m 32 0.6
	spinner=$STARTED
	[ "$1" = unnamed ] || only=(-p "$spinner")
	stolen=$(stolen_ticks)
	start_counting "${@:2}" numatop report -s high --interval 600 --format json \
		--view processes,placement "${only[@]}" >report.json
	kill -USR1 "$spinner"
	wait_for grep -q used "load.$spinner"
	kill -INT "$STARTED"
	expect_exit "$STARTED" 0
	expect_cpu_s ".processes[] | select(.pid == $spinner and .name == \"spinner\") | .cpu_s" \
		"load.$spinner" "$stolen"
	if [ "$1" = named ] && [ -e /proc/self/numa_maps ]; then
		expect_json report.json '[.placement[] | select(.resident_bytes > 0) |
			{ (.node | tostring): .resident_bytes }] | add == $truth' \
			--argjson truth "$(resident_by_node "$spinner")"
	fi
}

# measure_command COMMAND...: the rows add up to what the spinner says that it used.
measure_command() {
	local stolen

	stolen=$(stolen_ticks)
	"$@" >report.json 2>used
	expect_cpu_s '[.processes[].cpu_s] | add' used "$stolen"
}

test_spinner_and_its_placement() {
	measure_spinner named
}

test_spinner_among_all_processes() {
	measure_spinner unnamed
}

test_ordinary_user_with_pid() {
	prepare_ordinary_user
	measure_spinner named "${AS_USER[@]}"
}

test_ordinary_user_without_pid() {
	prepare_ordinary_user
	measure_spinner unnamed "${AS_USER[@]}"
}

test_perf_events_denied() {
	measure_spinner named denyperf
	expect_json report.json '.notes | any(test("seccomp"))'
	expect_json report.json '.processes[] | [.rma, .lma, .cpi, .attribution] == [null, null, null, "proc"]'
}

# measure_without_main_thread [PREFIX...]
measure_without_main_thread() {
	local spinner heir

	[ -e /proc/self/numa_maps ] || skip "no numa_maps"
	start_load "$@" spinner -x -w -m 32 0
	spinner=$STARTED
	wait_for grep -q '^State:.Z' "/proc/$spinner/status"
	heir=$(find "/proc/$spinner/task" -mindepth 1 -maxdepth 1 ! -name "$spinner" -printf %f)
	"$@" numatop report -n 1 --interval 0.2 --format json --view placement -p "$spinner" >report.json
	expect_json report.json '[.placement[] | select(.resident_bytes > 0) |
		{ (.node | tostring): .resident_bytes }] | add | . == $truth and add > 32 * 1048576' \
		--argjson truth "$(resident_by_node "$spinner/task/$heir")"
}

test_placement_without_a_main_thread() {
	measure_without_main_thread
}

test_ordinary_users_placement_without_a_main_thread() {
	prepare_ordinary_user
	measure_without_main_thread "${AS_USER[@]}"
}

test_command_with_short_lived_tasks() {
	need_feature system_wide
	measure_command numatop report -s high --format json -- spinner -c 20 -t 20 0.02
	expect_json report.json '.processes | length == 21'
}

test_ordinary_users_command_with_short_lived_tasks() {
	prepare_ordinary_user
	need_feature own_tasks "${AS_USER[@]}"
	measure_command "${AS_USER[@]}" numatop report -s high --format json -- spinner -c 20 -t 20 0.02
}

# Each child frees the page tables of 256 MiB after its counters have closed.
test_ordinary_users_command_that_does_little_but_fork() {
	prepare_ordinary_user
	need_feature own_tasks "${AS_USER[@]}"
	"${AS_USER[@]}" numatop report --format json -- spinner -m 256 -c 400 0 >report.json 2>used
	expect_json report.json '([.processes[].cpu_s] | add) > 0.95 * $used - 0.03' \
		--argjson used "$(sed -n 's/^used //p' used)"
}

test_command_with_perf_events_denied() {
	measure_command denyperf numatop report --format json -- spinner 0.6
}

run_tests "$@"
