/* Maps, sets, text and shell words. */
#include "support/fixture.h"

#include "base/idmap.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/util.h"
#include <limits.h>

static void idmap_agrees_with_an_array(void **state)
{
	static char values[500], *expected[COUNT_OF(values)];
	unsigned short seed[3] = { 1, 2, 3 };
	struct idmap map = { 0 };

	(void)state;
	for (int step = 0; step < 50000; step++) {
		size_t id = (size_t)nrand48(seed) % COUNT_OF(values);

		assert_ptr_equal(idmap_get(&map, id), expected[id]);
		if (nrand48(seed) % 2) {
			idmap_put(&map, id, &values[id]);
			expected[id] = &values[id];
		} else {
			assert_ptr_equal(idmap_remove(&map, id), expected[id]);
			expected[id] = NULL;
		}
	}
	idmap_free(&map);
}

/* Each value counts how often it was asked about. The odd ones go. */
static bool release_odd(void *value, void *first)
{
	++*(int *)value;
	return ((int *)value - (int *)first) % 2;
}

static void a_sweep_asks_about_each_value_once(void **state)
{
	unsigned short seed[3] = { 4, 5, 6 };

	(void)state;
	for (size_t count = 0; count < 400; count++) {
		uint64_t ids[400];
		int asked[400] = { 0 };
		struct idmap map = { 0 };

		for (size_t i = 0; i < count; i++) {
			ids[i] = (uint64_t)nrand48(seed) << 16 | i;
			idmap_put(&map, ids[i], &asked[i]);
		}
		idmap_sweep(&map, release_odd, asked);
		assert_int_equal(map.count, (count + 1) / 2);
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(asked[i], 1);
			assert_ptr_equal(idmap_get(&map, ids[i]), i % 2 ? NULL : &asked[i]);
		}
		idmap_free(&map);
	}
}

static void expect_set(int (*parse)(struct idset *, const char *), const char *text,
		       const char *members)
{
	struct idset set = { 0 };
	char *formatted;

	assert_int_equal(parse(&set, text), members ? 0 : -EINVAL);
	formatted = idset_format(&set);
	if (members)
		assert_string_equal(formatted, members);
	free(formatted);
	array_free(&set);
}

static void idset_reads_the_kernels_notations(void **state)
{
	(void)state;
	expect_set(idset_parse_list, "0-3,8,63-64,4095\n", "0-3,8,63-64,4095");
	expect_set(idset_parse_list, "\n", "");
	expect_set(idset_parse_mask, "00000001,8000010f\n", "0-3,8,31-32");
	expect_set(idset_parse_list, "(null)", NULL);
	expect_set(idset_parse_list, "3-1", NULL);
	expect_set(idset_parse_list, "0-65535", "0-65535");
	assert_int_equal(idset_parse_list(&(struct idset){ 0 }, "0-99999999999"), -E2BIG);
	expect_set(idset_parse_mask, "0g", NULL);
}

static void expect_clean(const char *raw, enum text_style style, int max_width, const char *clean,
			 int width)
{
	char out[64];

	assert_int_equal(text_clean(out, sizeof(out), raw, style, max_width), width);
	assert_string_equal(out, clean);
}

static void untrusted_text_loses_its_controls(void **state)
{
	(void)state;
	expect_clean("a\nb\033[2J\x7f", TEXT_PRINTABLE, INT_MAX, "a?b?[2J?", 8);
	/* The one-byte CSI, and the mark that turns a line around. */
	expect_clean("\xc2\x9b"
		     "1m\xe2\x80\xae",
		     TEXT_PRINTABLE, INT_MAX, "?1m?", 4);
	expect_clean("\xff\xc0\xaf\xed\xa0\x80", TEXT_PRINTABLE, INT_MAX, "??????", 6);
	expect_clean("a\n\xff", TEXT_UNICODE, INT_MAX, "a\n\xef\xbf\xbd", 3);
	expect_clean("\xf4\x90\x80\x80", TEXT_ASCII, INT_MAX, "????", 4);
	/* The ends of each length are one character; overlong or cut forms are none. */
	expect_clean("\xc2\x80\xdf\xbf\xe0\xa0\x80\xef\xbf\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf",
		     TEXT_ASCII, INT_MAX, "??????", 6);
	expect_clean("\xc1\xbf\xe0\x9f\xbf\xf0\x8f\xbf\xbf\xe2\x82", TEXT_ASCII, INT_MAX,
		     "???????????", 11);
}

static void wide_characters_are_never_split(void **state)
{
	char out[6];

	(void)state;
	expect_clean("\u6570\u636e\u5e93", TEXT_PRINTABLE, 5, "\u6570\u636e", 4);
	expect_clean("\u6570\u636e\u5e93", TEXT_ASCII, 5, "???", 3);
	text_clean(out, sizeof(out), "\u6570\u636e", TEXT_PRINTABLE, INT_MAX);
	assert_string_equal(out, "\u6570");
}

static void words_are_quoted_for_the_shell(void **state)
{
	static const char *const words[] = { "a-b", "", "$(x) y", "it's", "\033'\n" };
	static const char *const unsafe[] = { "a;b", "$(x)", "'open", "$'\\'';x'", "a\nb" };
	char line[80] = "";

	(void)state;
	for (size_t i = 0; i < COUNT_OF(words); i++)
		assert_true(shell_append(line, sizeof(line), words[i]));
	assert_string_equal(line, "a-b '' '$(x) y' 'it'\\''s' $'\\033\\047\\012'");
	assert_true(shell_is_quoted(line));
	for (size_t i = 0; i < COUNT_OF(unsafe); i++)
		assert_false(shell_is_quoted(unsafe[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(idmap_agrees_with_an_array),
		cmocka_unit_test(a_sweep_asks_about_each_value_once),
		cmocka_unit_test(idset_reads_the_kernels_notations),
		cmocka_unit_test(untrusted_text_loses_its_controls),
		cmocka_unit_test(wide_characters_are_never_split),
		cmocka_unit_test(words_are_quoted_for_the_shell),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
