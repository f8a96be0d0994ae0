/* Names from text files: perf-PID.map and kallsyms. */
#include "support/stage.h"

#include "symbols/bounds.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The made-up process 70 is 7 in its own namespace. */
#define MAP "proc/70/root/tmp/perf-7.map"

static void describe_process(const struct stage *stage, uid_t uid, int start_ticks)
{
	fixture_task(stage->fixture,
		     (struct fake_task){ .pid = 70, .name = "java", .start_ticks = start_ticks });
	fixture_write(stage->fixture, "proc/70/status", "Name:\tjava\nTgid:\t70\nUid:\t%u\t%u\n%s",
		      uid, uid, "NSpid:\t70\t7\n");
}

static int set_up(void **state)
{
	struct stage *stage;

	if (stage_set_up(state))
		return -1;
	stage = *state;
	/* All of /proc but our own entry is made up. */
	if (unlinkat(stage->fixture->root.fd, "proc", 0))
		return -1;
	describe_process(stage, geteuid(), 0);
	stage_reopen(stage, &stage->fixture->root);
	return symlinkat("/proc/self", stage->fixture->root.fd, "proc/self");
}
#define text_test(test) cmocka_unit_test_setup_teardown(test, set_up, stage_tear_down)

static struct place anonymous(uint64_t address)
{
	return (struct place){ 70, address, { .entry = { .end = GIB, .is_executable = true } } };
}

static const char *jit_at(const struct stage *stage, uint64_t address)
{
	return code_at(stage, anonymous(address));
}

static const char *afresh(struct stage *stage, uint64_t address)
{
	stage_reopen(stage, &stage->fixture->root);
	return jit_at(stage, address);
}

static void append(const struct stage *stage, const char *text)
{
	int fd = openat(stage->fixture->root.fd, MAP, O_WRONLY | O_APPEND);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
}

static void a_map_grows_and_later_entries_win(void **state)
{
	struct stage *stage = *state;

	fixture_write(stage->fixture, MAP, "1000 100 int Old.run()\n0x2000 0x10 kept\n3000 10 ha");
	assert_string_equal(jit_at(stage, 0x10ff), "int Old.run()");
	assert_string_equal(jit_at(stage, 0x1100), "-");
	assert_string_equal(jit_at(stage, 0x3000), "ha");
	append(stage, "lf\nnonsense\n-1 5 x\nffffffffffffffff 9 wraps\n2000 0 empty\nff0 20 new\n");
	assert_string_equal(jit_at(stage, 0x3000), "half");
	assert_string_equal(jit_at(stage, 0x1000), "new");
	assert_string_equal(jit_at(stage, 0x10ff), "-");
	assert_string_equal(jit_at(stage, 0x2000), "kept");
}

static void a_map_reads_the_same_however_it_is_laid_out(void **state)
{
	static const char *const maps[] = {
		"1000 10 one two\r\n2000 10 three\r\n",
		"1000\t10\tone two\n2000\t10\tthree\n",
		"\357\273\2771000 10 one two\n2000 10 three\n",
		"1000 10 one two\n\n2000 10 three",
	};
	struct stage *stage = *state;

	for (size_t i = 0; i < COUNT_OF(maps); i++) {
		fixture_write(stage->fixture, MAP, "%s", maps[i]);
		assert_string_equal(afresh(stage, 0x1000), "one two");
		assert_string_equal(jit_at(stage, 0x200f), "three");
	}
}

static void a_map_may_come_late_and_be_rewritten(void **state)
{
	struct stage *stage = *state;

	assert_string_equal(jit_at(stage, 0x1000), "-");
	fixture_write(stage->fixture, MAP, "1000 10 first\n");
	symbols_trim(stage->symbols);
	assert_string_equal(jit_at(stage, 0x1000), "first");
	fixture_write(stage->fixture, MAP, "2000 10 second, and longer\n");
	assert_string_equal(jit_at(stage, 0x1000), "-");
	assert_string_equal(jit_at(stage, 0x2000), "second, and longer");
}

static void a_retained_map_outlives_its_process(void **state)
{
	struct stage *stage = *state;

	fixture_write(stage->fixture, MAP, "1000 10 compiled\n");
	stage_retain(stage, anonymous(0));
	fixture_remove(stage->fixture, "proc/70");
	symbols_trim(stage->symbols);
	assert_string_equal(jit_at(stage, 0x1000), "compiled");
}

static void the_map_of_an_earlier_process_is_ignored(void **state)
{
	struct stage *stage = *state;
	const struct timespec long_ago[2] = { { 1 }, { 1 } };

	fixture_write(stage->fixture, MAP, "1000 10 compiled\n");
	assert_string_equal(jit_at(stage, 0x1000), "compiled");
	assert_int_equal(utimensat(stage->fixture->root.fd, MAP, long_ago, 0), 0);
	describe_process(stage, geteuid(), 1);
	symbols_trim(stage->symbols);
	assert_string_equal(jit_at(stage, 0x1000), "-");
}

static void the_map_of_another_user_is_ignored(void **state)
{
	struct stage *stage = *state;

	fixture_write(stage->fixture, MAP, "1000 10 compiled\n");
	describe_process(stage, geteuid() + 1, 0);
	if (!geteuid()) {
		assert_string_equal(afresh(stage, 0x1000), "compiled");
		if (fchownat(stage->fixture->root.fd, MAP, 2, 2, 0))
			skip();
	}
	assert_string_equal(afresh(stage, 0x1000), "-");
}

static void odd_files_in_place_of_a_map(void **state)
{
	struct stage *stage = *state;
	struct path real = stage_path(stage, "proc/70/root/tmp/real"),
		    map = stage_vacate(stage, MAP);

	fixture_write(stage->fixture, "proc/70/root/tmp/real", "1000 10 linked\n");
	assert_int_equal(mkfifo(map.text, 0600), 0);
	assert_string_equal(afresh(stage, 0x1000), "-");
	stage_vacate(stage, MAP);
	assert_int_equal(symlink("real", map.text), 0);
	assert_string_equal(afresh(stage, 0x1000), "-");
	stage_vacate(stage, MAP);
	assert_int_equal(link(real.text, map.text), 0);
	assert_string_equal(afresh(stage, 0x1000), "-");
	assert_int_equal(unlink(real.text), 0);
	assert_string_equal(afresh(stage, 0x1000), "linked");
	assert_int_equal(truncate(map.text, MAX_JIT_FILE_BYTES), 0);
	assert_string_equal(afresh(stage, 0x1000), "-");
	assert_int_equal(truncate(map.text, 1024 * GIB), 0);
	assert_string_equal(afresh(stage, 0x1000), "-");
}

static void a_link_does_not_lead_out_of_the_root(void **state)
{
	struct stage *stage = *state;
	struct path tmp = stage_vacate(stage, "proc/70/root/tmp"), out = stage_path(stage, "out");

	fixture_write(stage->fixture, "out/perf-7.map", "1000 10 outside\n");
	assert_int_equal(symlink(out.text, tmp.text), 0);
	assert_string_equal(afresh(stage, 0x1000), "-");
	stage_vacate(stage, "proc/70/root/tmp");
	assert_int_equal(symlink("../../../out", tmp.text), 0);
	assert_string_equal(afresh(stage, 0x1000), "-");
}

static const char *kernel_at(const struct stage *stage, uint64_t address)
{
	struct symbol symbol;

	return symbols_find_kernel(stage->symbols, address, &symbol) ? symbol.name : "-";
}

static void kernel_functions_end_at_the_next_symbol(void **state)
{
	struct stage *stage = *state;

	fixture_write(stage->fixture, "proc/kallsyms",
		      "0000000000000000 A fixed_percpu_data\n"
		      "ffffffff81000000 T _stext\n"
		      "ffffffff81000000 T startup_64\n"
		      "ffffffff81000100 t clear_page\n"
		      "ffffffff81000200 T _etext\n"
		      "ffffffff81000300 D jiffies\n"
		      "ffffffffc0001040 t last\t[kvm]\n"
		      "ffffffffc0001000 t vcpu_run\t[kvm]\n");
	assert_string_equal(kernel_at(stage, 0xffffffff80ffffff), "-");
	assert_string_equal(kernel_at(stage, 0xffffffff810000ff), "startup_64");
	assert_string_equal(kernel_at(stage, 0xffffffff81000100), "clear_page");
	assert_string_equal(kernel_at(stage, 0xffffffff81000200), "-");
	assert_string_equal(kernel_at(stage, 0xffffffff81000300), "-");
	assert_string_equal(kernel_at(stage, 0xffffffffc000103f), "vcpu_run");
	assert_string_equal(kernel_at(stage, 0xffffffffc0001fff), "last");
	assert_string_equal(kernel_at(stage, 0xffffffffc0002000), "-");
}

static void hidden_kernel_addresses_give_no_names(void **state)
{
	struct stage *stage = *state;

	fixture_write(stage->fixture, "proc/kallsyms",
		      "0000000000000000 T _stext\n0000000000000000 t clear_page\n");
	assert_string_equal(kernel_at(stage, 0), "-");
	assert_string_equal(kernel_at(stage, 0xffffffff81000100), "-");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		text_test(a_map_grows_and_later_entries_win),
		text_test(a_map_reads_the_same_however_it_is_laid_out),
		text_test(a_map_may_come_late_and_be_rewritten),
		text_test(a_retained_map_outlives_its_process),
		text_test(the_map_of_an_earlier_process_is_ignored),
		text_test(the_map_of_another_user_is_ignored),
		text_test(odd_files_in_place_of_a_map),
		text_test(a_link_does_not_lead_out_of_the_root),
		text_test(kernel_functions_end_at_the_next_symbol),
		text_test(hidden_kernel_addresses_give_no_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
