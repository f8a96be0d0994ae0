#!/bin/bash
# The software sampler on this machine's CPU. The bounds are wide: test/bench has the accuracy.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

OPTIONS=(report --sampler software -s high --format json -o result --view 'processes,threads,areas,functions')

# estimate PATTERN_ARGUMENT...: a quarter of its work is in the second mapping.
estimate() {
	need_feature software_sampler "${AS_USER[@]}"
	"${AS_USER[@]}" numatop "${OPTIONS[@]}" -- pattern -r 25 -m 4,4 "$@" >timed
}

expect_a_quarter() {
	expect_json result '[.areas[] | select(.start == "0x200000000") | .access_pct] | .[0] | near($timed; 15)' \
		--argjson timed "$(awk '/second/ { print $2 }' timed)"
}

test_threads_and_a_shared_object() {
	estimate -t 8 memcpy 0.6
	expect_a_quarter
	expect_json result '.functions[0].object | test("libc")'
	expect_json result '[.threads[] | select(.samples > 0)] | length >= 6'
	expect_json result '.processes[0] | .coverage_pct > 55 and .samples > 100'
}

test_the_figure_says_what_it_is() {
	estimate chase 0.8
	expect_a_quarter
	expect_json result '.areas[0] | .latency_cycles == null and .loads == null'
	expect_json result '.functions[0].symbol == "run_chase"'
	jq -e '.processes[0].lma == null' result >/dev/null || skip "this machine counts"
	expect_json result '.processes[0] | .method == "estimated" and (.margin_pct > 0) == $has_nodes and
		(.remote_pct, .pages_remote_pct | type == "number") and .withheld == null' \
		--argjson has_nodes "$([ "$(cat /sys/devices/system/node/online)" = 0 ] && echo false || echo true)"
}

test_generated_code_that_changes() {
	[ "$(uname -m)" = x86_64 ] || skip "x86-64 only"
	estimate jit 2.1
	expect_a_quarter
	expect_json result '.sampling.unresolved_pct < 20'
}

test_what_cannot_be_known_is_withheld() {
	[ "$(uname -m)" = x86_64 ] || skip "x86-64 only"
	estimate -m 64,64 hidden-slot 0.5
	expect_json result '.areas | all(.access_pct == null) and .[0].name == "[unresolved]"'
	jq -e '.processes[0].lma == null' result >/dev/null || skip "this machine counts"
	expect_json result '.processes[0] | .remote_pct == null and .withheld == "unresolved"'
	estimate stack 0.3
	expect_json result '.processes[0] | .remote_pct == null and .withheld == "low coverage"'
}

test_an_ordinary_user() {
	prepare_ordinary_user
	((EUID)) || install -m 755 "$(command -v pattern)" bin
	estimate -t 3 sum 0.6
	expect_a_quarter
}

test_views_that_need_hardware_say_so() {
	need_feature software_sampler
	numatop report --sampler software --view levels,latency,lines --format json -- pattern -m 4,4 sum 0.1 >result
	expect_json result '.levels + .latency + .lines == [] and any(.notes[]; test("No latencies, data sources"))'
	expect_refusal 'needs a hardware sampler' numatop report --sampler software --min-latency 50
}

AS_USER=(env)
run_tests "$@"
