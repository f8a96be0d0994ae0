#!/bin/bash
# Call chains without frame pointers, and names for code as distributions ship it.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

export JSON_DEFINITIONS='def noted($text): any(.notes[]; test($text));'
WHOLE_CHAIN='.chains[0].frames[:5] == ["chase_steps", "chase_for", "inner", "outer", "main"]'

# Makes `program`, which is stripped, from `full`. Its debug file is `program.debug`.
build() {
	cc -O2 -g -fomit-frame-pointer -Wl,--build-id -o full "$REPO/test/load/stacks.c"
	objcopy --only-keep-debug full program.debug
	objcopy --strip-all full program
	export HOME=$PWD DEBUGINFOD_URLS=
}

# profile COMMAND...: into the file `report`, with its output in `out`.
profile() {
	need_feature software_sampler
	need_feature system_wide
	numatop report -s high --sampler software --view functions,chains --format json -o report -- "$@" >out
}

# perf_record PERF_OPTION... -- COMMAND...: its chains, into the file `report`.
perf_record() {
	need_feature system_wide
	perf record -q -e cpu-clock -o perf.data "$@" >out || skip "perf cannot record here"
	numatop report -i perf.data --total --view chains --format json -o report
}

# The label of a function of `full` that has lost its name.
label_of() {
	printf 'program+0x%x' "0x$(nm full | sed -n "s/ t $1\$//p")"
}

test_chains_are_whole_and_have_inlined_functions() {
	build
	profile ./full calls
	expect_json report "$WHOLE_CHAIN"
	expect_json report '.chains[0].share_pct > 90 and .functions[0].symbol == "inner"'
}

test_stripped_code_is_grouped_by_function() {
	build
	profile ./program calls
	expect_json report ".functions[0] | .symbol == \"$(label_of inner)\" and .access_pct > 90"
	expect_json report ".chains[0].frames[1] == \"$(label_of outer)\""
	expect_json report 'noted("in program has no names; install its debug package")'
}

test_a_debug_link() {
	build
	mkdir .debug
	objcopy --add-gnu-debuglink=program.debug program
	mv program.debug .debug
	profile ./program calls
	expect_json report "$WHOLE_CHAIN"
}

test_the_debug_file_of_another_build_is_not_used() {
	build
	objcopy --add-gnu-debuglink=program.debug program
	cc -O0 -g -o program.debug "$REPO/test/load/stacks.c"
	profile ./program calls
	expect_json report ".functions[0].symbol == \"$(label_of inner)\""
}

# As the GDB manual makes it.
test_mini_debug_info() {
	build
	objcopy -S --keep-symbol inner --keep-symbol outer program.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz program
	profile ./program calls
	expect_json report '.chains[0].frames[:2] == ["inner", "outer"]'
}

test_perfs_cache() {
	build
	perf buildid-cache --add full
	rm full program.debug
	profile ./program calls
	expect_json report "$WHOLE_CHAIN"
}

serves() {
	curl -sf -o /dev/null "$DEBUGINFOD_URLS/buildid/$(readelf -n program | sed -n 's/.*Build ID: //p')/debuginfo"
}

test_debuginfod() {
	local port=$((20000 + BASHPID % 10000))

	build
	mkdir served
	mv program.debug served
	unshare --net true 2>/dev/null || skip "debuginfod listens on every address, and cannot be given a network of its own"
	need_feature software_sampler
	export -f serves
	DEBUGINFOD_CACHE_PATH=$PWD/cache unshare --net bash -ec '
		ip link set lo up
		debuginfod -p "$0" -d :memory: -F served 2>log &
		trap "kill $!" EXIT
		export DEBUGINFOD_URLS=http://127.0.0.1:$0
		for _ in {1..300}; do serves && break; sleep 0.1; done
		numatop report -s high --sampler software --view chains --format json -o report -- ./program calls
		DEBUGINFOD_URLS= numatop report --sampler software --view chains --format json -o without -- ./program calls' "$port"
	expect_json report "$WHOLE_CHAIN"
	expect_json without '.chains[0].frames[0] | startswith("program+0x")'
}

test_a_jitdump() {
	build
	profile ./full dump
	expect_json report '.functions[0].symbol == "generated loop"'
	perf_record -g -- ./full dump
	expect_json report '.chains[0].frames[0] == "generated loop"'
}

test_a_perf_map_names_perf_data() {
	build
	perf_record -g -- ./full map
	rm "$(cat out)"
	expect_json report '.chains[0].frames[0] == "generated loop"'
}

test_a_runtime_without_a_map_gets_its_own_remedy() {
	build
	cp full java
	profile ./java bare
	expect_json report 'noted("run jcmd [0-9]+ Compiler.perfmap")'
	cp full node
	profile ./node bare
	expect_json report 'noted("node --perf-basic-prof")'
}

test_perf_data_with_copies_of_the_stack() {
	build
	perf_record --call-graph dwarf -- ./full calls
	expect_json report "$WHOLE_CHAIN"
}

test_perf_data_without_its_program() {
	build
	perf_record -N -g -- ./program calls
	rm program
	expect_json report '.chains[0].frames[0] | startswith("program+0x")'
}

test_perf_data_has_the_kernels_names() {
	build
	perf_record -g -- ./full kernel
	perf report -i perf.data --stdio --no-children -g none -s sym 2>/dev/null | awk '$2 == "[k]" && !seen++ { print $3 }' >hottest
	grep -q '^[a-z_]' hottest || skip "perf has no names for this kernel"
	expect_json report ".chains[0].frames[0] == \"$(cat hottest)\""
}

run_tests "$@"
