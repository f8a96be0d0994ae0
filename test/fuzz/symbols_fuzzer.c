/* The sources of names that we parse ourselves: JIT maps and dumps, kallsyms and DWARF line
 * programs. */
#include "fuzzer.h"

#include "../unit/support/line_program_example.h"
#include "symbols/bounds.h"
#include "symbols/jit_map.h"
#include "symbols/kallsyms.h"
#include "symbols/line_program.h"
#include <search.h>
#include <unistd.h>

enum {
	CHOICE_JIT_MAP,
	CHOICE_KALLSYMS,
	CHOICE_LINE_PROGRAM,
	CHOICES
};

static void update_map(struct jit_map *map, struct fuzz_input text)
{
	int fd;

	fuzz_put("perf.map", text);
	fd = sysroot_descriptor(fuzz_root(), "perf.map");
	jit_map_update(map, fd, MAX_JIT_MAP_BYTES);
	close(fd);
}

static void find_in_other(const void *node, VISIT visit, void *other)
{
	const struct jit_entry *entry = *(struct jit_entry *const *)node,
			       *found = jit_map_find(other, entry->end - 1);

	(void)visit;
	REQUIRE(entry->start < entry->end && strlen(entry->name) < MAX_NAME_BYTES);
	REQUIRE(found && found->start == entry->start && !strcmp(found->name, entry->name));
}

/* A map that is read as it grows must end up as one that is read at once. */
static void fuzz_jit_map(struct fuzz_input text)
{
	struct jit_map grown = { 0 }, whole = { 0 };

	update_map(&grown, (struct fuzz_input){ text.at, text.size / 2 });
	update_map(&grown, text);
	update_map(&whole, text);
	REQUIRE(grown.bytes == whole.bytes);
	twalk_r(whole.entries, find_in_other, &grown);
	jit_map_clear(&grown);
	jit_map_clear(&whole);
}

static void fuzz_kallsyms(struct fuzz_input text)
{
	struct symbol_table functions = { 0 };

	fuzz_put("proc/kallsyms", text);
	kallsyms_read(&functions, sysroot_stream(fuzz_root(), "proc/kallsyms"), NULL);
	array_for_each(span, &functions) {
		REQUIRE(symbol_table_find(&functions, span->start) == span);
		REQUIRE(symbol_table_find(&functions, span->end - 1) == span);
		REQUIRE(span->name + strlen(symbol_table_name(&functions, span)) <
			functions.names.count);
	}
	symbol_table_free(&functions);
}

/* Each range costs at least a byte of the program. */
static int check_range(const struct line_range *range, void *context)
{
	size_t *bytes_left = context;

	REQUIRE(range->start < range->end && *bytes_left);
	--*bytes_left;
	return 0;
}

void fuzz_one(struct fuzz_input input)
{
	uint64_t choice = fuzz_number(&input, 1) % CHOICES;
	size_t bytes_left = input.size;

	if (choice == CHOICE_JIT_MAP)
		fuzz_jit_map(input);
	else if (choice == CHOICE_KALLSYMS)
		fuzz_kallsyms(input);
	else
		REQUIRE(!line_program_run(input.at, input.size, check_range, &bytes_left));
}

void fuzz_make_seeds(void)
{
	static const char map[] =
		"1000 40 first\n0x1040 0x20 second one\n1030 18 over both\n2000 8 cut";
	/* A header, code that is loaded at 0x1000 as "f", and its move to 0x2000. */
	static const uint64_t dump[] = {
		0x14a695444,	 40, 0, 0, 0,	   64ULL << 32, 0,  0, 0, 0x1000, 16, 0, 'f',
		64ULL << 32 | 1, 0,  0, 0, 0x1000, 0x2000,	16, 0
	};
	static const char kallsyms[] = "ffffffff81000000 T _text\n"
				       "ffffffff81000000 t startup\n"
				       "ffffffff81000030 t __pfx_copy\n"
				       "ffffffff81000040 W copy\n"
				       "ffffffff81000100 T _etext\n"
				       "ffffffff82000000 D jiffies\n"
				       "ffffffffc0000000 t probe\t[module]\n";

	fuzz_seed(CHOICE_JIT_MAP, map, strlen(map));
	fuzz_seed(CHOICE_JIT_MAP, dump, sizeof(dump));
	fuzz_seed(CHOICE_KALLSYMS, kallsyms, strlen(kallsyms));
	fuzz_seed(CHOICE_LINE_PROGRAM, UNIT, sizeof(UNIT));
}
