#!/bin/bash
# Each fuzzer on its seeds, and then for a fixed number of runs from a fixed random seed.
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

FUZZERS=$(dirname "$(command -v numatop)")/../fuzz/fuzzers

# fuzz NAME RUNS FUNCTION...: the functions are deep ones, which the run must have reached.
fuzz() {
	local here=$PWD function

	command -v llvm-symbolizer >/dev/null || fail "libFuzzer needs llvm-symbolizer to name functions"
	mkdir corpus
	(cd "$REPO" && test/fuzz/run_fuzzer.sh "$FUZZERS/$1" "$here/corpus" -seed=1 -runs="$2" \
		-print_coverage=1) >log 2>&1 || fail "$(grep -av COVERED_ log | tail -n 60)"
	for function in "${@:3}"; do
		grep -aq "^COVERED_FUNC: .* $function " log || fail "$function was not reached"
	done
}

test_host() { fuzz host 3000 uncore_plan_read residency_count cgroup_name_of; }
test_instructions() { fuzz instructions 30000 stall_resolve; }
test_objects() { fuzz objects 5000 touch_map_add address_space_unmap small_site_read unwind; }
test_perf_data() { fuzz perf_data 1500 spe_decode aggregate html_write_report; }
test_recording() { fuzz recording 1000 advice_find draw_page html_flame comparison_build recording_seek_back; }
test_records() { fuzz records 10000 attribution_settle attribution_tick tasks_others_of; }
test_samplers() { fuzz samplers 30000 spe_restart decode_ibs; }
test_screen() { fuzz screen 150 draw_help draw_timeline browser_sort_by timeline_moment_typed; }
test_symbols() { fuzz symbols 20000 jit_map_find jit_dump_read symbol_table_order line_program_run; }

run_tests "$@"
