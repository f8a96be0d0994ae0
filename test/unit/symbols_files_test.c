/* Which file gives the names, when files are replaced or deleted or lie in other roots. */
#include "support/stage.h"

#include "symbols/bounds.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

static void a_debug_file_in_a_chroot_serves_only_that_root(void **state)
{
	struct stage *stage = *state;
	struct path program = sample_path("target-pie"),
		    plugin = stage_copy(stage, "stripped.so", "lib/plugin.so");
	struct place ours = stage_load(stage, plugin.text), theirs;
	uint64_t distance = (uintptr_t)dlsym(stage->plugin, "plugin_entry") - ours.address;

	stage_copy(stage, "first.debug", DEBUG_FILE);
	stage_start(stage, (struct launch){ program.text, plugin.text, stage->fixture->directory });
	theirs = place_by_name(stage_place(stage, "plugin"));
	theirs.address -= distance;
	assert_string_equal(code_at(stage, theirs), "first_hidden");
	assert_string_equal(code_at(stage, ours), "-");
	/* As perf would name it. */
	strcpy(theirs.mapping.name.text, "/lib/plugin.so"); /* NOLINT(*strcpy) */
	assert_string_equal(code_at(stage, theirs), "first_hidden");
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

static bool bind_over_lib(const struct stage *stage)
{
	return enter_mount_namespace() && !chdir(stage->fixture->directory) &&
	       !mount("inner", "lib", NULL, MS_BIND, NULL);
}

/* With layers on two file systems, stat() and maps disagree about the device. */
static bool overlay_over_lib(const struct stage *stage)
{
	return enter_mount_namespace() && !chdir(stage->fixture->directory) &&
	       !mkdir("empty", 0700) && !mount("none", "empty", "tmpfs", 0, NULL) &&
	       !mount("none", "lib", "overlay", 0, "lowerdir=empty:inner,xino=off");
}

static void check_namespace(struct stage *stage, bool (*prepare)(const struct stage *stage))
{
	struct path program = sample_path("target-pie"),
		    plugin = stage_path(stage, "lib/plugin.so");
	struct place place;

	stage_copy(stage, "target-pie", "lib/plugin.so");
	stage_copy(stage, "first.so", "inner/plugin.so");
	stage_start(stage, (struct launch){ program.text, plugin.text, .prepare = prepare });
	place = place_by_name(stage_place(stage, "plugin"));
	assert_string_equal(code_at(stage, place), "plugin_entry");
	stage_reopen(stage, &stage->host);
	stage_retain(stage, place);
	stage_stop(stage);
	assert_string_equal(code_at(stage, place), "plugin_entry");
	/* Our file of that name is another one. */
	stage_reopen(stage, &stage->host);
	assert_string_equal(code_at(stage, place), "-");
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
	struct stage *stage = *state;
	struct path first = sample_path("first.so"), other = sample_path("other.so");
	struct place before = stage_load(stage, first.text), after = stage_load(stage, other.text);

	assert_string_equal(code_at(stage, after), "other_hidden");
	/* A late sample from the old mapping. */
	before.mapping.entry.start = after.mapping.entry.start;
	before.mapping.entry.end = after.mapping.entry.end;
	before.address = after.address;
	assert_string_equal(code_at(stage, before), "first_hidden");
}

static void a_rebuilt_file_gives_the_new_names(void **state)
{
	struct stage *stage = *state;
	struct path path = stage_copy(stage, "first.so", "plugin.so");
	const struct timespec long_ago[2] = { { 1 }, { 1 } };

	assert_int_equal(utimensat(AT_FDCWD, path.text, long_ago, 0), 0);
	assert_string_equal(code_at(stage, stage_load(stage, path.text)), "first_hidden");
	stage_unload(stage);
	stage_copy(stage, "other.so", "plugin.so");
	assert_string_equal(code_at(stage, stage_load(stage, path.text)), "other_hidden");
	stage_unload(stage);
	stage_vacate(stage, "plugin.so");
	stage_copy(stage, "first.so", "plugin.so");
	assert_string_equal(code_at(stage, stage_load(stage, path.text)), "first_hidden");
}

static void a_deleted_program(void **state)
{
	struct stage *stage = *state;
	struct path program = stage_copy(stage, "target-pie", "program");
	struct place place;

	stage_start(stage, (struct launch){ program.text });
	stage_vacate(stage, "program");
	stage_copy(stage, "mangled", "program");
	place = place_by_name(stage_place(stage, "function"));
	assert_non_null(strstr(place.mapping.name.text, " (deleted)"));
	assert_string_equal(code_at(stage, place), "target_function");
}

static void a_deleted_library_needs_root(void **state)
{
	struct stage *stage = *state;
	struct path plugin = stage_copy(stage, "first.so", "plugin.so");
	struct place place = stage_load(stage, plugin.text);
	struct stat status;
	bool is_allowed = !sysroot_stat(&stage->host, &status, "proc/self/map_files/%lx-%lx",
					place.mapping.entry.start, place.mapping.entry.end);

	stage_vacate(stage, "plugin.so");
	stage_copy(stage, "other.so", "plugin.so");
	assert_string_equal(code_at(stage, place), is_allowed ? "first_hidden" : "-");
}

static void a_process_that_has_exited(void **state)
{
	struct stage *stage = *state;
	struct path program = stage_copy(stage, "target-pie", "program");
	struct place place;

	stage_start(stage, (struct launch){ program.text });
	place = stage_place(stage, "function");
	stage_stop(stage);
	assert_string_equal(code_at(stage, place), "target_function");
	stage_copy(stage, "target-dwarf4", "program");
	assert_string_equal(code_at(stage, place), "-");
	symbols_trim(stage->symbols);
	assert_string_equal(code_at(stage, place), "-");
}

static void a_retained_file_lasts_until_it_is_trimmed(void **state)
{
	struct stage *stage = *state;
	struct path program = stage_copy(stage, "target-pie", "program");
	struct place place;

	stage_start(stage, (struct launch){ program.text });
	place = stage_place(stage, "function");
	stage_retain(stage, place);
	stage_stop(stage);
	stage_vacate(stage, "program");
	symbols_trim(stage->symbols);
	assert_string_equal(code_at(stage, place), "target_function");
	symbols_trim(stage->symbols);
	symbols_trim(stage->symbols);
	assert_string_equal(code_at(stage, place), "-");
}

static size_t open_descriptors(const struct stage *stage)
{
	struct ids fds = { 0 };
	size_t count;

	assert_int_equal(sysroot_list_ids(&stage->host, &fds, "", "proc/self/fd"), 0);
	count = fds.count;
	array_free(&fds);
	return count;
}

static void descriptors_are_bounded(void **state)
{
	struct stage *stage = *state;
	struct path path = stage_copy(stage, "first.so", "plugin.so");
	struct place place = stage_load(stage, path.text);
	size_t before = open_descriptors(stage);

	assert_string_equal(code_at(stage, place), "first_hidden");
	for (int i = 0; i < 2 * MAX_HELD_FILES; i++) {
		char name[16];

		snprintf(name, sizeof(name), "%d.so", i);
		path = stage_copy(stage, "other.so", name);
		stage_retain(stage, place_in_file(place, path.text));
	}
	assert_int_equal(open_descriptors(stage), before + MAX_HELD_FILES);
	assert_string_equal(code_at(stage, place), "first_hidden");
	symbols_trim(stage->symbols);
	symbols_trim(stage->symbols);
	assert_int_equal(open_descriptors(stage), before);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		stage_test(a_debug_file_in_a_chroot_serves_only_that_root),
		stage_test(another_mount_namespace),
		stage_test(an_overlay_file_system),
		stage_test(a_range_that_is_mapped_again),
		stage_test(a_rebuilt_file_gives_the_new_names),
		stage_test(a_deleted_program),
		stage_test(a_deleted_library_needs_root),
		stage_test(a_process_that_has_exited),
		stage_test(a_retained_file_lasts_until_it_is_trimmed),
		stage_test(descriptors_are_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
