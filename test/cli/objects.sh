#!/bin/bash
# The view objects, on programs whose objects and times are known.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

export JSON_DEFINITIONS='
def object($name): [.objects[] | select(.name == $name)] | max_by(.samples) // {};
def mib: .size_bytes / 1048576;
def noted($text): any(.notes[]; test($text));'

# follow COMMAND...: into the file `report`, with its output in `out`.
follow() {
	need_feature software_sampler
	need_feature system_wide
	numatop report -s high --sampler software --view "${VIEWS:-objects}" --format json -o report -- "$@" >out
}

need_first_touch() {
	! grep -q 'Linux 5.11' report || skip "this kernel cannot tell first touches"
}

jemalloc() {
	ldconfig -p | sed -n 's/.*libjemalloc.so.2 .*=> //p' | grep -m 1 . || fail "jemalloc is missing"
}

expect_every_kind() {
	expect_json report '[object("make_plain", "make_cleared", "make_grown", "make_aligned", "make_mapping", "make_break") |
		[.kind, mib, .allocated_at[.name as $name | .allocated_at | index($name) + 1], .samples > 50]] == ([16, 8, 4, 32, 2, 1] | map(["allocation", ., "every_kind", true]))'
	expect_json report 'object("make_segment") | .kind == "shared" and mib == 8 and .first_touch == null'
	expect_json report 'object("global_table") | .kind == "variable" and mib == 4'
	expect_json report 'object("make_plain") | (.source | test("^objects.c:[0-9]+$")) and (.allocated_at | index("main"))'
	expect_json report 'noted("only by their first touch") | not'
	need_first_touch
	expect_json report '[object("make_plain", "make_mapping", "global_table").first_toucher] == ["link_block", "link_block", "link_block"]'
	expect_json report '[object("make_plain", "global_table").first_touch[1]] == ["fill", "fill_other"]'
}

test_every_way_to_allocate() {
	follow objects kinds
	expect_every_kind
}

test_jemalloc() {
	LD_PRELOAD=$(jemalloc) follow objects kinds
	expect_every_kind
}

test_an_exec_after_the_descriptors_are_closed() {
	follow bash -c 'exec 200>&-; exec objects kinds'
	expect_every_kind
}

test_reused_memory_gets_its_new_name() {
	follow objects reuse
	expect_text out same
	expect_json report '[object("make_plain", "make_successor") | mib] == [16, 16]'
	expect_json report 'object("make_successor").access_pct | near(75; 8)'
}

test_forks_and_threads() {
	follow objects family
	expect_json report '[object("make_plain", "make_cleared") | [.process, mib, .samples > 100]] == [["child", 16, true], ["child", 8, true]]'
	need_first_touch
	expect_json report '[object("make_plain", "make_cleared").first_touch[1]] == ["fill", "fill_other"]'
}

test_a_named_mapping_keeps_its_name() {
	VIEWS=objects,areas follow objects named
	grep -q named out || skip "this kernel cannot name anonymous memory"
	expect_json report '[.objects[0], .areas[0] | .name] == ["[anon:arena]", "[anon:arena]"]'
}

test_the_heap_of_a_command_is_named() {
	VIEWS=areas follow objects reuse
	expect_json report '.areas[0] | .name == "[heap]" and .access_pct > 90'
}

test_huge_pages_have_a_first_touch() {
	follow objects huge
	need_first_touch
	expect_json report 'object("make_aligned").first_touch[1] == "fill_other"'
	cc -O2 -g -static -pthread -o static "$REPO/test/load/objects.c"
	follow ./static huge
	expect_json report '.objects[0] | .first_touch[1] == "fill_other" and .access_pct > 80'
}

test_a_static_program_has_first_touches_and_a_note() {
	cc -O2 -g -static -pthread -o static "$REPO/test/load/objects.c"
	follow ./static family
	expect_json report 'noted("static or setuid")'
	need_first_touch
	expect_json report '[.objects[] | select(.kind == "first_touch" and .samples > 100) | [.first_touch[1], .allocated_at, (mib / 8 | round)]] |
		sort == [["fill", null, 2], ["fill_other", null, 1]]'
}

test_a_running_process_has_only_its_new_touches() {
	need_feature software_sampler
	need_feature system_wide
	mkfifo go
	exec 3<>go
	start sh -c 'exec objects late <go >out'
	local load=$STARTED

	wait_for grep -q ready out
	start_counting numatop report -s high --sampler software --total --interval 0.2 --view objects --format json -o report -p "$load"
	echo >&3
	expect_exit "$STARTED" 0
	expect_json report 'noted("never enters a running process")'
	need_first_touch
	expect_json report '[.objects[] | select(.access_pct > 25) | [.kind, .first_touch[1]]] | sort == [["first_touch", "fill_other"], ["mapping", null]]'
}

test_cpp_without_frame_pointers() {
	local preload

	c++ -O2 -g -fomit-frame-pointer -o containers "$REPO/test/load/containers.cpp"
	for preload in '' "$(jemalloc)"; do
		LD_PRELOAD=$preload VIEWS=objects,chains follow ./containers
		jq -r '"measured: \([.objects[:3][] | [.name, .access_pct, .size_bytes]])"' report
		expect_json report '[.objects[:3][] | .name | sub(".*::"; "")] == ["make_vector", "make_array", "make_node"]'
		expect_json report '[.objects[:3][].access_pct] as [$a, $b, $c] | ($a | near(50; 5)) and ($b | near(30; 5)) and ($c | near(20; 5))'
		expect_json report '[.objects[:2][] | mib] == [64, 32] and (.objects[2].size_bytes | within_pct(24 * 2000000; 1))'
		expect_json report '([.chains[] | select(.frames | index("main")).samples] | add) >= 0.9 * ([.chains[].samples] | add)'
		LD_PRELOAD=$preload follow ./containers fail
	done
}

test_a_change_of_habit_is_noticed() {
	follow objects habit
	# The list has 100,000 blocks of 40 bytes. The loop before it takes a time that depends on the CPU.
	expect_json report 'object("make_link") | .size_bytes > 0.85 * 4000000 and .samples > 400'
}

test_bursts_spare_the_huge_blocks_and_sizes_are_of_one_moment() {
	follow objects bursts
	expect_json report '[object("make_plain", "make_cleared") | [mib, .samples > 400]] == [[16, true], [8, true]]'
	expect_json report '[.objects[] | select(.name == "preallocate_table") | mib] == [16, 16]'
}

test_a_threads_stack_is_one_row() {
	follow objects stack
	expect_json report '.objects[0] | .kind == "stack" and .access_pct > 90 and (mib | near(4; 0.1))'
}

test_a_stack_that_ends_in_garbage_does_no_harm() {
	follow objects garbage
	expect_json report 'has("objects")'
}

test_cpp_that_is_loaded_later_keeps_its_own_operators() {
	c++ -O2 -shared -fPIC -o plugin.so -x c++ - <<-'END'
		#include <cstdio>
		#include <cstdlib>
		void *operator new(size_t bytes) { std::puts("own new"); return std::malloc(bytes); }
		int *volatile kept = new int;
	END
	cc -o host -x c - -ldl <<-'END'
		#include <dlfcn.h>
		int main(void) { return !dlopen("./plugin.so", RTLD_NOW); }
	END
	follow ./host
	expect_text out 'own new'
}

test_what_exceeds_a_bound_is_counted() {
	follow objects flood
	# A process can have 131,072 large blocks.
	expect_json report '.notes[] | capture("^(?<count>[0-9]+) allocations").count | tonumber >= 140000 - 131072'
}

test_the_tracker_is_there_only_when_asked_for() {
	numatop report --view areas,chains -o report -- env >out
	expect_no_text out 'LD_PRELOAD|NUMATOP'
	numatop record -o file -- env >out 2>/dev/null
	expect_no_text out 'LD_PRELOAD|NUMATOP'
	numatop report --objects -o report -- env >out
	expect_text out '^LD_PRELOAD=/.*/libnumatop-tracker.so$'
	expect_text report '^processes:'
	expect_text report '^objects:'
}

test_a_recording_needs_none_of_the_files() {
	need_feature software_sampler
	need_feature system_wide
	cp "$(command -v objects)" program
	numatop record -s high --sampler software --objects -o before -- ./program kinds 2>/dev/null
	numatop record -s high --sampler software --objects -o after -- ./program reuse >/dev/null 2>&1
	rm program
	numatop diff before after --format json >changes
	expect_json changes '.objects[] | select(.name == "make_plain") | (.access_pct_before | near(12.5; 6)) and (.access_pct_after | near(25; 8))'
	expect_json changes '.objects[] | select(.name == "make_successor") | .access_pct_before == null'
	numatop report -i before --format html >page
	expect_text page 'id="objects"'
	expect_text page make_aligned
	numatop report -i before --total --view objects --format json -o report
	expect_every_kind
}

run_tests "$@"
