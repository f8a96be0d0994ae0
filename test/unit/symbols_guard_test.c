/* Odd and damaged files in place of ELF files. */
#include "support/stage.h"

#include "symbols/elf_file.h"
#include "symbols/elf_symbols.h"
#include "symbols/function_bounds.h"
#include "symbols/safe_open.h"
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MUTATIONS = 300
};

/* A copy of first.so to damage, and a place in it that nothing has really mapped. */
struct victim {
	struct path path;
	struct place place;
	int fd;
};

static struct victim make_victim(struct stage *stage)
{
	struct path intact = stage_copy(stage, "first.so", "intact.so");
	struct victim victim = { .path = stage_copy(stage, "first.so", "victim.so") };

	victim.place = place_in_file(stage_load(stage, intact.text), victim.path.text);
	victim.fd = open(victim.path.text, O_RDWR);
	assert_string_equal(code_at(stage, victim.place), "first_hidden");
	return victim;
}

static const char *afresh(struct stage *stage, struct place place)
{
	stage_reopen(stage, &stage->host);
	return code_at(stage, place);
}

/* Returns the header, and its offset in the file. */
static GElf_Shdr find_section(int fd, GElf_Word type, const char *name, off_t *at)
{
	Elf *elf = elf_file_begin(fd);
	Elf_Scn *section = elf_file_section(elf, type, name);
	GElf_Shdr header;
	GElf_Ehdr file;

	assert_non_null(gelf_getshdr(section, &header));
	assert_non_null(gelf_getehdr(elf, &file));
	*at = (off_t)(file.e_shoff + elf_ndxscn(section) * sizeof(header));
	elf_end(elf);
	return header;
}

static void patch(int fd, off_t at, const void *data, size_t size)
{
	assert_int_equal(pwrite(fd, data, size, at), size);
}

static void a_fifo_is_not_even_opened(void **state)
{
	struct stage *stage = *state;
	struct victim victim = make_victim(stage);
	int watch = inotify_init1(IN_NONBLOCK);
	char event[256];

	stage_vacate(stage, "victim.so");
	assert_int_equal(mkfifo(victim.path.text, 0600), 0);
	assert_true(inotify_add_watch(watch, victim.path.text, IN_CLOSE_NOWRITE) >= 0);
	assert_string_equal(afresh(stage, victim.place), "-");
	assert_string_equal(afresh(stage, place_in_file(victim.place, victim.path.text)), "-");
	assert_int_equal(read(watch, event, sizeof(event)), -1);
	close(watch);
	close(victim.fd);
}

static void a_device_or_a_kernel_file_is_refused(void **state)
{
	struct stage *stage = *state;
	const char *const paths[] = { "/dev/zero", "/proc/self/status", "/proc/self/exe", "/" };

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		assert_true(open_in_root(&stage->host, stage->host.fd, paths[i], LINK_FOLLOW) < 0);
}

static void a_link_to_another_file_is_refused(void **state)
{
	struct stage *stage = *state;
	struct victim victim = make_victim(stage);

	stage_vacate(stage, "victim.so");
	assert_int_equal(symlink("intact.so", victim.path.text), 0);
	assert_string_equal(afresh(stage, victim.place), "-");
	assert_string_equal(afresh(stage, place_in_file(victim.place, victim.path.text)), "-");
	close(victim.fd);
}

static void odd_files_in_place_of_a_debug_file(void **state)
{
	struct stage *stage = *state;
	struct path plugin = stage_copy(stage, "stripped.so", "plugin.so");
	struct path debug = stage_vacate(stage, DEBUG_FILE), outside = sample_path("first.debug");
	struct place place = stage_adopt(stage, stage_load(stage, plugin.text), "");
	const off_t sizes[] = { 100, MAX_ELF_BYTES + 1 };

	assert_int_equal(mkfifo(debug.text, 0600), 0);
	assert_string_equal(code_at(stage, place), "-");
	stage_vacate(stage, DEBUG_FILE);
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		stage_copy(stage, "first.debug", DEBUG_FILE);
		assert_int_equal(truncate(debug.text, sizes[i]), 0);
		stage_reopen(stage, &stage->fixture->root);
		assert_string_equal(code_at(stage, place), "-");
	}
	stage_vacate(stage, DEBUG_FILE);
	assert_int_equal(symlink(outside.text, debug.text), 0);
	stage_reopen(stage, &stage->fixture->root);
	assert_string_equal(code_at(stage, place), "-");
	/* The same link is good once its target is inside. */
	stage_copy(stage, "first.debug", outside.text + 1);
	stage_reopen(stage, &stage->fixture->root);
	assert_string_equal(code_at(stage, place), "first_hidden");
}

static void a_debug_file_outside_the_root_is_not_read(void **state)
{
	struct stage *stage = *state;
	struct path plugin = stage_copy(stage, "stripped.so", "jail/plugin.so");
	struct place place = stage_adopt(stage, stage_load(stage, plugin.text), "/jail");

	stage_copy(stage, "first.debug", DEBUG_FILE);
	assert_string_equal(code_at(stage, place), "-");
	stage_copy(stage, "first.debug", "jail/" DEBUG_FILE);
	stage_reopen(stage, &stage->fixture->root);
	assert_string_equal(code_at(stage, place), "first_hidden");
}

/* The file out there is the mapped one, so only the root stands in the way. */
static void no_path_leads_out_of_the_root(void **state)
{
	struct stage *stage = *state;
	struct path plugin = stage_copy(stage, "first.so", "jail/lib/plugin.so");
	struct path lib = stage_path(stage, "jail/lib"), outside = stage_path(stage, "out");
	struct place place = stage_adopt(stage, stage_load(stage, plugin.text), "/jail");
	const char *const links[] = { outside.text, "../out" };

	assert_string_equal(code_at(stage, place), "first_hidden");
	assert_int_equal(rename(lib.text, outside.text), 0);
	for (size_t i = 0; i < COUNT_OF(links); i++) {
		stage_vacate(stage, "jail/lib");
		assert_int_equal(symlink(links[i], lib.text), 0);
		stage_reopen(stage, &stage->fixture->root);
		assert_string_equal(code_at(stage, place), "-");
	}
	place.mapping.name = (struct path){ "/../out/plugin.so" };
	assert_string_equal(code_at(stage, place), "-");
}

static void a_huge_file_or_section_gives_no_name(void **state)
{
	struct stage *stage = *state;
	struct victim victim = make_victim(stage);
	off_t at;
	GElf_Shdr table = find_section(victim.fd, SHT_SYMTAB, NULL, &at);

	assert_int_equal(ftruncate(victim.fd, MAX_ELF_BYTES + 1), 0);
	assert_string_equal(afresh(stage, victim.place), "-");
	assert_int_equal(ftruncate(victim.fd, MAX_ELF_BYTES), 0);
	assert_string_equal(afresh(stage, victim.place), "first_hidden");
	table.sh_size = 100000000 * table.sh_entsize;
	patch(victim.fd, at, &table, sizeof(table));
	assert_string_equal(afresh(stage, victim.place), "-");
	close(victim.fd);
}

static void a_compression_bomb_costs_only_the_lines(void **state)
{
	struct stage *stage = *state;
	struct victim victim = make_victim(stage);
	const GElf_Chdr claim = { .ch_type = ELFCOMPRESS_ZLIB, .ch_size = 4 * GIB };
	off_t at;
	GElf_Shdr lines = find_section(victim.fd, SHT_PROGBITS, ".debug_line", &at);
	Elf *elf;

	lines.sh_flags |= SHF_COMPRESSED;
	patch(victim.fd, at, &lines, sizeof(lines));
	patch(victim.fd, (off_t)lines.sh_offset, &claim, sizeof(claim));
	elf = elf_file_begin(victim.fd);
	assert_null(elf_file_section(elf, SHT_PROGBITS, ".debug_line"));
	elf_end(elf);
	assert_string_equal(afresh(stage, victim.place), "first_hidden");
	assert_string_equal(source_at(stage, victim.place), "-");
	close(victim.fd);
}

static void a_file_that_shrinks_between_two_reads(void **state)
{
	struct stage *stage = *state;
	struct victim victim = make_victim(stage);
	struct symbol_table functions = { 0 }, variables = { 0 };
	Elf *elf = elf_file_begin(victim.fd);

	assert_non_null(elf_file_section(elf, SHT_SYMTAB, NULL));
	assert_int_equal(ftruncate(victim.fd, 100), 0);
	assert_int_equal(elf_symbols_read(elf, &functions, &variables), -ENODATA);
	elf_end(elf);
	assert_string_equal(code_at(stage, victim.place), "-");
	close(victim.fd);
}

static long faults_of_children(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return usage.ru_minflt;
}

static void a_failed_load_is_remembered(void **state)
{
	struct stage *stage = *state;
	struct victim victim = make_victim(stage);
	long faults = faults_of_children();

	assert_int_equal(ftruncate(victim.fd, 100), 0);
	assert_string_equal(code_at(stage, victim.place), "-");
	assert_true(faults_of_children() > faults);
	faults = faults_of_children();
	symbols_trim(stage->symbols);
	assert_string_equal(code_at(stage, victim.place), "-");
	assert_int_equal(faults_of_children(), faults);
	close(victim.fd);
}

/* In this process, where the sanitizers can report. */
static void parse_here(int fd)
{
	struct symbol_table functions = { 0 }, variables = { 0 }, bounds = { 0 };
	Elf *elf = elf_file_begin(fd);
	struct segments segments;

	if (elf && elf_file_read_segments(elf, &segments))
		elf_symbols_read(elf, &functions, &variables);
	if (elf)
		function_bounds_read(elf, &functions, &bounds);
	symbol_table_free(&bounds);
	symbol_table_free(&functions);
	symbol_table_free(&variables);
	elf_end(elf);
}

/* The headers are at the start, and the tables in the last part. The rest is mostly padding. */
static void mutate(int fd, size_t size, unsigned int *seed)
{
	for (int left = 1 + rand_r(seed) % 24; left; left--) {
		size_t distance = (size_t)rand_r(seed);
		uint8_t byte = rand_r(seed) % 4 ? (uint8_t)rand_r(seed) : 0xff;

		patch(fd, rand_r(seed) % 6 ? size - 1 - distance % 4096 : distance % 700, &byte, 1);
	}
}

static void mutated_files_do_no_harm(void **state)
{
	struct stage *stage = *state;
	struct victim victim = make_victim(stage);
	char original[256 * KIB];
	size_t size = (size_t)read(victim.fd, original, sizeof(original));
	unsigned int seed = 1, named = 0;

	for (int i = 0; i < MUTATIONS; i++) {
		uint64_t offset;

		patch(victim.fd, 0, original, size);
		mutate(victim.fd, size, &seed);
		parse_here(victim.fd);
		named += !strcmp(afresh(stage, victim.place), "first_hidden");
		assert_true(strlen(source_at(stage, victim.place)) > 0);
		assert_true(strlen(variable_at(stage, victim.place, &offset)) < MAX_NAME_BYTES);
	}
	/* Neither all harmless nor all refused at the door. */
	assert_in_range(named, MUTATIONS / 10, MUTATIONS - MUTATIONS / 20);
	close(victim.fd);
}

/* As before Linux 5.6, for the rest of this process's life. */
static bool lose_openat2(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat2, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { COUNT_OF(steps), steps };

	return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static void no_path_leads_out_without_openat2(void **state)
{
	if (!lose_openat2())
		skip();
	no_path_leads_out_of_the_root(state);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		stage_test(a_fifo_is_not_even_opened),
		stage_test(a_device_or_a_kernel_file_is_refused),
		stage_test(a_link_to_another_file_is_refused),
		stage_test(odd_files_in_place_of_a_debug_file),
		stage_test(a_debug_file_outside_the_root_is_not_read),
		stage_test(no_path_leads_out_of_the_root),
		stage_test(a_huge_file_or_section_gives_no_name),
		stage_test(a_compression_bomb_costs_only_the_lines),
		stage_test(a_file_that_shrinks_between_two_reads),
		stage_test(a_failed_load_is_remembered),
		stage_test(mutated_files_do_no_harm),
		stage_test(no_path_leads_out_without_openat2), /* must be the last */
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
