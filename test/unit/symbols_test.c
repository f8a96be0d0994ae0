/* Names from the ELF files of real processes. */
#include "scene.h"

#include "symbols/bounds.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

static void start_sample(struct scene *scene, const char *sample)
{
	struct path program = sample_path(sample);

	if (!strcmp(sample, "target-lld") && access(program.text, X_OK))
		skip();
	scene_start(scene, (struct launch){ program.text });
}

static void assert_variable(const struct scene *scene, const char *key, uint64_t offset,
			    const char *name)
{
	struct place place = place_of(scene, scene->target, scene_told(scene, key) + offset);
	uint64_t found = UINT64_MAX;

	assert_string_equal(variable_at(scene, place, &found), name);
	assert_int_equal(found, offset);
	assert_string_equal(code_at(scene, place), "-");
}

static void check_target(struct scene *scene, const char *sample)
{
	struct place place;

	start_sample(scene, sample);
	place = scene_place(scene, "function");
	assert_string_equal(code_at(scene, place), "target_function");
	assert_source(scene, place, "target.c", scene_told(scene, "line"));
	assert_variable(scene, "data", 8, "target_data");
	assert_variable(scene, "rodata", 31, "target_rodata");
	assert_variable(scene, "bss", 0, "target_bss");
	assert_variable(scene, "bss", 8 * MIB - 1, "target_bss");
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
	struct scene *scene = *state;
	struct place place;
	uint64_t offset;

	start_sample(scene, "target-pie");
	place = scene_place(scene, "sized");
	place.address += 15;
	assert_string_equal(code_at(scene, place), "sized");
	assert_int_equal(offset_at(scene, place), 15);
	place.address++;
	assert_string_equal(code_at(scene, place), "-");
	place = place_of(scene, scene->target, scene_told(scene, "bss") + 8 * MIB);
	assert_string_equal(variable_at(scene, place, &offset), "-");
}

static void cpp_names_are_demangled(void **state)
{
	struct scene *scene = *state;

	if (!symbols_have_demangling())
		skip();
	start_sample(scene, "mangled");
	assert_string_equal(code_at(scene, scene_place(scene, "function")), "shop::Cart<int>::add");
	assert_variable(scene, "bss", 0, "shop::Cart<int>::total");
}

static void rust_names_are_demangled(void **state)
{
	struct scene *scene = *state;

	if (!symbols_have_demangling())
		skip();
	start_sample(scene, "target-pie");
	assert_string_equal(code_at(scene, scene_place(scene, "rust_legacy")),
			    "core::ptr::drop_in_place");
	assert_string_equal(code_at(scene, scene_place(scene, "rust_v0")), "mycrate::inner::run");
}

static void the_c_library_and_the_vdso(void **state)
{
	struct scene *scene = *state;
	void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
	void *function = vdso ? dlsym(vdso, "__vdso_clock_getres") : NULL;

	assert_string_equal(code_at(scene, place_of(scene, getpid(), (uintptr_t)getppid)),
			    "getppid");
	if (!function)
		skip();
	assert_string_equal(code_at(scene, place_of(scene, getpid(), (uintptr_t)function)),
			    "clock_getres");
}

static void a_stripped_file_names_only_what_it_exports(void **state)
{
	struct scene *scene = *state;
	struct path plugin = sample_path("stripped.so");
	struct place place = scene_load(scene, plugin.text);

	assert_string_equal(code_at(scene, place), "-");
	place.address = (uintptr_t)dlsym(scene->plugin, "plugin_entry");
	assert_string_equal(code_at(scene, place), "plugin_entry");
	assert_string_equal(source_at(scene, place), "-");
}

static void a_debug_file_in_our_root_counts_if_its_id_matches(void **state)
{
	struct scene *scene = *state;
	struct path plugin = scene_copy(scene, "stripped.so", "plugin.so");
	struct place place = scene_adopt(scene, scene_load(scene, plugin.text), "");

	scene_copy(scene, "other.debug", DEBUG_FILE);
	assert_string_equal(code_at(scene, place), "-");
	scene_copy(scene, "first.debug", DEBUG_FILE);
	scene_reopen(scene, &scene->fixture->root);
	assert_string_equal(code_at(scene, place), "first_hidden");
	assert_source(scene, place, "plugin.c", scene->plugin_line);
}

static void a_stripped_program_and_its_debug_file(void **state)
{
	struct scene *scene = *state;
	struct path program = scene_copy(scene, "stripped", "program");
	struct place place;

	scene_start(scene, (struct launch){ program.text });
	place = scene_adopt(scene, scene_place(scene, "function"), "");
	assert_string_equal(code_at(scene, place), "-");
	scene_copy(scene, "target.debug", "usr/lib/debug/.build-id/33/33333333333333.debug");
	scene_reopen(scene, &scene->fixture->root);
	assert_string_equal(code_at(scene, place), "target_function");
	assert_source(scene, place, "target.c", scene_told(scene, "line"));
}

static void a_library_that_is_loaded_after_the_first_lookup(void **state)
{
	struct scene *scene = *state;
	struct path plugin = sample_path("first.so");
	struct place place = place_of(scene, getpid(), (uintptr_t)scene_load);
	uint64_t offset = 0;

	assert_string_equal(code_at(scene, place), "scene_load");
	place = scene_load(scene, plugin.text);
	assert_string_equal(code_at(scene, place), "first_hidden");
	assert_source(scene, place, "plugin.c", scene->plugin_line);
	place = place_of(scene, getpid(), (uintptr_t)dlsym(scene->plugin, "plugin_variable") + 24);
	assert_string_equal(variable_at(scene, place, &offset), "plugin_variable");
	assert_int_equal(offset, 24);
}

static void a_debug_file_in_a_chroot_serves_only_that_root(void **state)
{
	struct scene *scene = *state;
	struct path program = sample_path("target-pie"),
		    plugin = scene_copy(scene, "stripped.so", "lib/plugin.so");
	struct place ours = scene_load(scene, plugin.text), theirs;
	uint64_t distance = (uintptr_t)dlsym(scene->plugin, "plugin_entry") - ours.address;

	scene_copy(scene, "first.debug", DEBUG_FILE);
	scene_start(scene, (struct launch){ program.text, plugin.text, scene->fixture->directory });
	theirs = place_by_name(scene_place(scene, "plugin"));
	theirs.address -= distance;
	assert_string_equal(code_at(scene, theirs), "first_hidden");
	assert_string_equal(code_at(scene, ours), "-");
	/* As perf would name it. */
	strcpy(theirs.mapping.name.text, "/lib/plugin.so"); /* NOLINT(*strcpy) */
	assert_string_equal(code_at(scene, theirs), "first_hidden");
}

static bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool is_written = fd >= 0 && write(fd, text, strlen(text)) > 0;

	close(fd);
	return is_written;
}

static bool enter_mount_namespace(void)
{
	char users[32], groups[32];

	snprintf(users, sizeof(users), "0 %u 1", geteuid());
	snprintf(groups, sizeof(groups), "0 %u 1", getegid());
	if (geteuid() && (unshare(CLONE_NEWUSER) || !write_text("/proc/self/uid_map", users) ||
			  !write_text("/proc/self/setgroups", "deny") ||
			  !write_text("/proc/self/gid_map", groups)))
		return false;
	return !unshare(CLONE_NEWNS) && !mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

static bool bind_over_lib(const struct scene *scene)
{
	return enter_mount_namespace() && !chdir(scene->fixture->directory) &&
	       !mount("inner", "lib", NULL, MS_BIND, NULL);
}

/* With layers on two file systems, stat() and maps disagree about the device. */
static bool overlay_over_lib(const struct scene *scene)
{
	return enter_mount_namespace() && !chdir(scene->fixture->directory) &&
	       !mkdir("empty", 0700) && !mount("none", "empty", "tmpfs", 0, NULL) &&
	       !mount("none", "lib", "overlay", 0, "lowerdir=empty:inner,xino=off");
}

static void check_namespace(struct scene *scene, bool (*prepare)(const struct scene *scene))
{
	struct path program = sample_path("target-pie"),
		    plugin = scene_path(scene, "lib/plugin.so");
	struct place place;

	scene_copy(scene, "target-pie", "lib/plugin.so");
	scene_copy(scene, "first.so", "inner/plugin.so");
	scene_start(scene, (struct launch){ program.text, plugin.text, .prepare = prepare });
	place = place_by_name(scene_place(scene, "plugin"));
	assert_string_equal(code_at(scene, place), "plugin_entry");
	scene_reopen(scene, &scene->host);
	scene_retain(scene, place);
	scene_stop(scene);
	assert_string_equal(code_at(scene, place), "plugin_entry");
	/* Our file of that name is another one. */
	scene_reopen(scene, &scene->host);
	assert_string_equal(code_at(scene, place), "-");
}

static void another_mount_namespace(void **state)
{
	check_namespace(*state, bind_over_lib);
}

static void an_overlay_file_system(void **state)
{
	check_namespace(*state, overlay_over_lib);
}

static void a_range_that_is_mapped_again(void **state)
{
	struct scene *scene = *state;
	struct path first = sample_path("first.so"), other = sample_path("other.so");
	struct place before = scene_load(scene, first.text), after = scene_load(scene, other.text);

	assert_string_equal(code_at(scene, after), "other_hidden");
	/* A late sample from the old mapping. */
	before.mapping.entry.start = after.mapping.entry.start;
	before.mapping.entry.end = after.mapping.entry.end;
	before.address = after.address;
	assert_string_equal(code_at(scene, before), "first_hidden");
}

static void a_rebuilt_file_gives_the_new_names(void **state)
{
	struct scene *scene = *state;
	struct path path = scene_copy(scene, "first.so", "plugin.so");
	const struct timespec long_ago[2] = { { 1 }, { 1 } };

	assert_int_equal(utimensat(AT_FDCWD, path.text, long_ago, 0), 0);
	assert_string_equal(code_at(scene, scene_load(scene, path.text)), "first_hidden");
	scene_unload(scene);
	scene_copy(scene, "other.so", "plugin.so");
	assert_string_equal(code_at(scene, scene_load(scene, path.text)), "other_hidden");
	scene_unload(scene);
	scene_vacate(scene, "plugin.so");
	scene_copy(scene, "first.so", "plugin.so");
	assert_string_equal(code_at(scene, scene_load(scene, path.text)), "first_hidden");
}

static void a_deleted_program(void **state)
{
	struct scene *scene = *state;
	struct path program = scene_copy(scene, "target-pie", "program");
	struct place place;

	scene_start(scene, (struct launch){ program.text });
	scene_vacate(scene, "program");
	scene_copy(scene, "mangled", "program");
	place = place_by_name(scene_place(scene, "function"));
	assert_non_null(strstr(place.mapping.name.text, " (deleted)"));
	assert_string_equal(code_at(scene, place), "target_function");
}

static void a_deleted_library_needs_root(void **state)
{
	struct scene *scene = *state;
	struct path plugin = scene_copy(scene, "first.so", "plugin.so");
	struct place place = scene_load(scene, plugin.text);
	struct stat status;
	bool is_allowed = !sysroot_stat(&scene->host, &status, "proc/self/map_files/%lx-%lx",
					place.mapping.entry.start, place.mapping.entry.end);

	scene_vacate(scene, "plugin.so");
	scene_copy(scene, "other.so", "plugin.so");
	assert_string_equal(code_at(scene, place), is_allowed ? "first_hidden" : "-");
}

static void a_process_that_has_exited(void **state)
{
	struct scene *scene = *state;
	struct path program = scene_copy(scene, "target-pie", "program");
	struct place place;

	scene_start(scene, (struct launch){ program.text });
	place = scene_place(scene, "function");
	scene_stop(scene);
	assert_string_equal(code_at(scene, place), "target_function");
	scene_copy(scene, "target-dwarf4", "program");
	assert_string_equal(code_at(scene, place), "-");
	symbols_trim(scene->symbols);
	assert_string_equal(code_at(scene, place), "-");
}

static void a_retained_file_lasts_until_it_is_trimmed(void **state)
{
	struct scene *scene = *state;
	struct path program = scene_copy(scene, "target-pie", "program");
	struct place place;

	scene_start(scene, (struct launch){ program.text });
	place = scene_place(scene, "function");
	scene_retain(scene, place);
	scene_stop(scene);
	scene_vacate(scene, "program");
	symbols_trim(scene->symbols);
	assert_string_equal(code_at(scene, place), "target_function");
	symbols_trim(scene->symbols);
	symbols_trim(scene->symbols);
	assert_string_equal(code_at(scene, place), "-");
}

static size_t open_descriptors(const struct scene *scene)
{
	struct ids fds = { 0 };
	size_t count;

	assert_int_equal(sysroot_list_ids(&scene->host, &fds, "", "proc/self/fd"), 0);
	count = fds.count;
	array_free(&fds);
	return count;
}

static void descriptors_are_bounded(void **state)
{
	struct scene *scene = *state;
	struct path path = scene_copy(scene, "first.so", "plugin.so");
	struct place place = scene_load(scene, path.text);
	size_t before = open_descriptors(scene);

	assert_string_equal(code_at(scene, place), "first_hidden");
	for (int i = 0; i < 2 * MAX_HELD_FILES; i++) {
		char name[16];

		snprintf(name, sizeof(name), "%d.so", i);
		path = scene_copy(scene, "other.so", name);
		scene_retain(scene, place_in_file(place, path.text));
	}
	assert_int_equal(open_descriptors(scene), before + MAX_HELD_FILES);
	assert_string_equal(code_at(scene, place), "first_hidden");
	symbols_trim(scene->symbols);
	symbols_trim(scene->symbols);
	assert_int_equal(open_descriptors(scene), before);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(a_position_independent_program),
		scene_test(a_program_at_a_fixed_address),
		scene_test(segments_that_share_a_page_of_the_file),
		scene_test(compressed_dwarf_4),
		scene_test(split_dwarf),
		scene_test(an_address_past_a_symbol_has_no_name),
		scene_test(cpp_names_are_demangled),
		scene_test(rust_names_are_demangled),
		scene_test(the_c_library_and_the_vdso),
		scene_test(a_stripped_file_names_only_what_it_exports),
		scene_test(a_debug_file_in_our_root_counts_if_its_id_matches),
		scene_test(a_stripped_program_and_its_debug_file),
		scene_test(a_library_that_is_loaded_after_the_first_lookup),
		scene_test(a_debug_file_in_a_chroot_serves_only_that_root),
		scene_test(another_mount_namespace),
		scene_test(an_overlay_file_system),
		scene_test(a_range_that_is_mapped_again),
		scene_test(a_rebuilt_file_gives_the_new_names),
		scene_test(a_deleted_program),
		scene_test(a_deleted_library_needs_root),
		scene_test(a_process_that_has_exited),
		scene_test(a_retained_file_lasts_until_it_is_trimmed),
		scene_test(descriptors_are_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
