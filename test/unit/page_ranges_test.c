/* The pages of this very process, of which the test knows which it has touched. */
#include "support/fixture.h"

#include "base/util.h"
#include "host/page_ranges.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void a_sparse_256_gib_mapping_has_just_its_touched_pages(void **state)
{
	const uint64_t size = 256 * GIB, page = (uint64_t)getpagesize();
	const struct page_range touched[] = { { 0, 3 * page },
					      { 4 * GIB + page, 4 * GIB + 2 * page },
					      { size - MIB, size } };
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct page_ranges ranges = { 0 };
	struct sysroot root;
	struct error err;

	(void)state;
	if (map == MAP_FAILED)
		skip();
	madvise(map, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < COUNT_OF(touched); i++)
		memset(map + touched[i].start, 1, touched[i].end - touched[i].start);
	assert_int_equal(sysroot_open(&root, NULL, &err), 0);
	assert_int_equal(
		page_ranges_read(&ranges, &root, getpid(), (uintptr_t)map, (uintptr_t)map + size),
		0);
	assert_true(ranges.count == COUNT_OF(touched) && !ranges.is_coarse);
	for (size_t i = 0; i < COUNT_OF(touched); i++) {
		assert_int_equal(ranges.items[i].start, (uintptr_t)map + touched[i].start);
		assert_int_equal(ranges.items[i].end, (uintptr_t)map + touched[i].end);
		assert_true(ranges.items[i].node >= 0);
	}
	array_free(&ranges);
	sysroot_close(&root);
	munmap(map, size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sparse_256_gib_mapping_has_just_its_touched_pages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
