/* A jitdump file that is read while its program still writes it. */
#include "support/fixture.h"

#include "symbols/bounds.h"
#include "symbols/jit_map.h"
#include <sys/mman.h>
#include <unistd.h>

/* A record of 64 bytes that loads 16 bytes of code. */
#define LOAD(start, name) 64ULL << 32, 0, 0, 0, start, 16, 0, name
/* Eight letters leave no room for the end of the name. */
#define LONG_NAME 0x6161616161616161

/* Its header is long, and has in it what looks like a record. */
static const uint64_t dump[] = { 0x14a695444, 128, 0, 0, 0, 0, 0, 0, LOAD(0x3000, 'h'),
				 LOAD(0x1000, LONG_NAME),
				 /* A kind that numatop has no use for. */
				 16ULL << 32 | 3, 0, LOAD(0x2000, 'f') };

static void it_gives_the_same_wherever_it_was_cut(void **state)
{
	(void)state;
	for (size_t cut = 0; cut <= sizeof(dump); cut++) {
		int fd = memfd_create("dump", 0);
		struct jit_map map = { 0 };

		assert_int_equal(pwrite(fd, dump, cut, 0), cut);
		jit_map_update(&map, fd, MAX_JIT_MAP_BYTES);
		assert_int_equal(pwrite(fd, dump, sizeof(dump), 0), sizeof(dump));
		jit_map_update(&map, fd, MAX_JIT_MAP_BYTES);
		assert_null(jit_map_find(&map, 0x3000));
		assert_non_null(jit_map_find(&map, 0x1000));
		assert_string_equal(jit_map_find(&map, 0x1000)->name, "aaaaaaaa");
		assert_non_null(jit_map_find(&map, 0x2000));
		assert_string_equal(jit_map_find(&map, 0x2000)->name, "f");
		jit_map_clear(&map);
		close(fd);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_gives_the_same_wherever_it_was_cut),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
