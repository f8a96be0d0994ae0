/* Names from the ELF files of real processes. */
#include "support/stage.h"

#include "base/util.h"
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static void start_sample(struct stage *stage, const char *sample)
{
	struct path program = sample_path(sample);

	if (!strcmp(sample, "target-lld") && access(program.text, X_OK))
		skip();
	stage_start(stage, (struct launch){ program.text });
}

static void assert_variable(const struct stage *stage, const char *key, uint64_t offset,
			    const char *name)
{
	struct place place = place_of(stage, stage->target, stage_told(stage, key) + offset);
	uint64_t found = UINT64_MAX;

	assert_string_equal(variable_at(stage, place, &found), name);
	assert_int_equal(found, offset);
	assert_string_equal(code_at(stage, place), "-");
}

/* The lines of the 16-byte parts of sequences.s, with 0 for none. */
static void assert_sequences(const struct stage *stage)
{
	static const uint64_t lines[] = { 10, 0, 20, 30, 40 };
	struct place place = stage_place(stage, "sequences");

	for (size_t i = 0; i < 16 * COUNT_OF(lines); i++, place.address++) {
		assert_string_equal(code_at(stage, place), "sequences");
		if (lines[i / 16])
			assert_source(stage, place, "parts.c", lines[i / 16]);
		else
			assert_string_equal(source_at(stage, place), "-");
	}
}

static void check_target(struct stage *stage, const char *sample)
{
	struct place place;

	start_sample(stage, sample);
	place = stage_place(stage, "function");
	assert_string_equal(code_at(stage, place), "target_function");
	assert_source(stage, place, "target.c", stage_told(stage, "line"));
	assert_sequences(stage);
	assert_variable(stage, "data", 8, "target_data");
	assert_variable(stage, "rodata", 31, "target_rodata");
	assert_variable(stage, "bss", 0, "target_bss");
	assert_variable(stage, "bss", 8 * MIB - 1, "target_bss");
}

static void a_position_independent_program(void **state)
{
	check_target(*state, "target-pie");
}

static void a_program_at_a_fixed_address(void **state)
{
	check_target(*state, "target-fixed");
}

static void segments_that_share_a_page_of_the_file(void **state)
{
	check_target(*state, "target-lld");
}

static void compressed_dwarf_4(void **state)
{
	check_target(*state, "target-dwarf4");
}

static void split_dwarf(void **state)
{
	check_target(*state, "target-split");
}

static void an_address_past_a_symbol_has_no_name(void **state)
{
	struct stage *stage = *state;
	struct place place;
	uint64_t offset;

	start_sample(stage, "target-pie");
	place = stage_place(stage, "sized");
	place.address += 15;
	assert_string_equal(code_at(stage, place), "sized");
	assert_int_equal(offset_at(stage, place), 15);
	place.address++;
	assert_string_equal(code_at(stage, place), "-");
	place = place_of(stage, stage->target, stage_told(stage, "bss") + 8 * MIB);
	assert_string_equal(variable_at(stage, place, &offset), "-");
}

static void cpp_names_are_demangled(void **state)
{
	struct stage *stage = *state;

	if (!symbols_have_demangling())
		skip();
	start_sample(stage, "mangled");
	assert_string_equal(code_at(stage, stage_place(stage, "function")), "shop::Cart<int>::add");
	assert_variable(stage, "bss", 0, "shop::Cart<int>::total");
}

static void rust_names_are_demangled(void **state)
{
	struct stage *stage = *state;

	if (!symbols_have_demangling())
		skip();
	start_sample(stage, "target-pie");
	assert_string_equal(code_at(stage, stage_place(stage, "rust_legacy")),
			    "core::ptr::drop_in_place");
	assert_string_equal(code_at(stage, stage_place(stage, "rust_v0")), "mycrate::inner::run");
}

static void the_c_library_and_the_vdso(void **state)
{
	struct stage *stage = *state;
	void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
	void *function = vdso ? dlsym(vdso, "__vdso_clock_getres") : NULL;

	assert_string_equal(code_at(stage, place_of(stage, getpid(), (uintptr_t)getppid)),
			    "getppid");
	if (!function)
		skip();
	assert_string_equal(code_at(stage, place_of(stage, getpid(), (uintptr_t)function)),
			    "clock_getres");
}

static void a_stripped_file_names_only_what_it_exports(void **state)
{
	struct stage *stage = *state;
	struct path plugin = sample_path("stripped.so");
	struct place place = stage_load(stage, plugin.text);

	assert_string_equal(code_at(stage, place), "-");
	place.address = (uintptr_t)dlsym(stage->plugin, "plugin_entry");
	assert_string_equal(code_at(stage, place), "plugin_entry");
	assert_string_equal(source_at(stage, place), "-");
}

static void a_debug_file_in_our_root_counts_if_its_id_matches(void **state)
{
	struct stage *stage = *state;
	struct path plugin = stage_copy(stage, "stripped.so", "plugin.so");
	struct place place = stage_adopt(stage, stage_load(stage, plugin.text), "");

	stage_copy(stage, "other.debug", DEBUG_FILE);
	assert_string_equal(code_at(stage, place), "-");
	stage_copy(stage, "first.debug", DEBUG_FILE);
	stage_reopen(stage, &stage->fixture->root);
	assert_string_equal(code_at(stage, place), "first_hidden");
	assert_source(stage, place, "plugin.c", stage->plugin_line);
}

static void a_stripped_program_and_its_debug_file(void **state)
{
	struct stage *stage = *state;
	struct path program = stage_copy(stage, "stripped", "program");
	struct place place;

	stage_start(stage, (struct launch){ program.text });
	place = stage_adopt(stage, stage_place(stage, "function"), "");
	assert_string_equal(code_at(stage, place), "-");
	stage_copy(stage, "target.debug", "usr/lib/debug/.build-id/33/33333333333333.debug");
	stage_reopen(stage, &stage->fixture->root);
	assert_string_equal(code_at(stage, place), "target_function");
	assert_source(stage, place, "target.c", stage_told(stage, "line"));
}

static void a_library_that_is_loaded_after_the_first_lookup(void **state)
{
	struct stage *stage = *state;
	struct path plugin = sample_path("first.so");
	struct place place = place_of(stage, getpid(), (uintptr_t)stage_load);
	uint64_t offset = 0;

	assert_string_equal(code_at(stage, place), "stage_load");
	place = stage_load(stage, plugin.text);
	assert_string_equal(code_at(stage, place), "first_hidden");
	assert_source(stage, place, "plugin.c", stage->plugin_line);
	place = place_of(stage, getpid(), (uintptr_t)dlsym(stage->plugin, "plugin_variable") + 24);
	assert_string_equal(variable_at(stage, place, &offset), "plugin_variable");
	assert_int_equal(offset, 24);
}

struct tally {
	char tag;
	struct {
		long hits, misses;
	} slots[3];
	struct {
		int whole;
	};
} tally = { 1 };

static void members_are_named(void **state)
{
	const struct {
		const void *address;
		const char *name;
	} members[] = { { &tally.tag, ".tag" },
			{ &tally.slots[2].misses, ".slots[2].misses" },
			{ &tally.whole, ".whole" } };
	struct stage *stage = *state;

	if (!symbols_have_source_lines())
		skip();
	for (size_t i = 0; i < COUNT_OF(members); i++) {
		struct place place = place_of(stage, getpid(), (uintptr_t)members[i].address);

		place.mapping.entry.name = place.mapping.name.text;
		assert_string_equal(
			symbols_find_member(stage->symbols,
					    &(struct mapped_address){ getpid(), NULL,
								      &place.mapping.entry,
								      place.address })
				?: "-",
			members[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		stage_test(members_are_named),
		stage_test(a_position_independent_program),
		stage_test(a_program_at_a_fixed_address),
		stage_test(segments_that_share_a_page_of_the_file),
		stage_test(compressed_dwarf_4),
		stage_test(split_dwarf),
		stage_test(an_address_past_a_symbol_has_no_name),
		stage_test(cpp_names_are_demangled),
		stage_test(rust_names_are_demangled),
		stage_test(the_c_library_and_the_vdso),
		stage_test(a_stripped_file_names_only_what_it_exports),
		stage_test(a_debug_file_in_our_root_counts_if_its_id_matches),
		stage_test(a_stripped_program_and_its_debug_file),
		stage_test(a_library_that_is_loaded_after_the_first_lookup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
