/* An address space beside a plain table that says for each page which mapping came last. */
#include "support/fixture.h"

#include "base/util.h"
#include "engine/address_space.h"
#include "support/dice.h"
#include <string.h>

enum {
	PAGE = 4096,
	PAGES = 4000
};

struct pair {
	struct address_space space;
	uint64_t latest[PAGES]; /* the inode of the mapping; 0 for none */
	uint64_t inodes;
};

/* Each mapping is another file, whose offsets equal its addresses. */
static void map_pages(struct pair *pair, uint64_t first, uint64_t count)
{
	struct maps_entry entry = { first * PAGE, MIN(first + count, PAGES) * PAGE, first * PAGE,
				    .inode = ++pair->inodes, .name = "/file" };

	assert_int_equal(address_space_map(&pair->space, &entry), 0);
	for (uint64_t page = first; page < entry.end / PAGE; page++)
		pair->latest[page] = entry.inode;
}

static void assert_alike(const struct pair *pair)
{
	size_t stretches = 0, listed = 0;
	uint64_t end = 0;

	for (uint64_t page = 0; page < PAGES; page++) {
		const struct mapping *mapping = address_space_find(&pair->space, page * PAGE);

		assert_int_equal(mapping ? mapping->entry.inode : 0, pair->latest[page]);
		assert_ptr_equal(address_space_find(&pair->space, page * PAGE + PAGE - 1), mapping);
		stretches += mapping && (!page || pair->latest[page] != pair->latest[page - 1]);
	}
	assert_null(address_space_find(&pair->space, UINT64_MAX));
	address_space_for_each(mapping, &pair->space) {
		assert_true(mapping->entry.start >= end);
		assert_int_equal(mapping->entry.offset, mapping->entry.start);
		end = mapping->entry.end;
		listed++;
	}
	array_for_each(run, &pair->space.runs)
		assert_in_range(run->capacity, 1, 4 * run->count + 3);
	assert_int_equal(pair->space.name_bytes, stretches * strlen("/file"));
	assert_int_equal(listed, stretches);
	assert_int_equal(pair->space.count, stretches);
}

static void mappings_come_in_either_direction_and_go_under_one(void **state)
{
	struct pair upwards = { 0 }, downwards = { 0 };

	(void)state;
	assert_alike(&upwards);
	for (uint64_t page = 0; page < PAGES; page += 2) {
		map_pages(&upwards, page, 1);
		map_pages(&downwards, PAGES - 1 - page, 1);
	}
	assert_alike(&upwards);
	assert_alike(&downwards);
	map_pages(&upwards, 0, PAGES);
	assert_alike(&upwards);
	address_space_free(&upwards.space);
	address_space_free(&downwards.space);
}

static void each_page_belongs_to_the_last_of_random_mappings(void **state)
{
	struct pair pair = { 0 };
	uint64_t seed = 1;

	(void)state;
	for (int i = 1; i <= 40000; i++) {
		uint64_t first = dice_below(&seed, PAGES);

		map_pages(&pair, first, 1 + dice_below(&seed, i % 500 ? 4 : PAGES / 3));
		if (i % 250 == 0)
			assert_alike(&pair);
	}
	address_space_free(&pair.space);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mappings_come_in_either_direction_and_go_under_one),
		cmocka_unit_test(each_page_belongs_to_the_last_of_random_mappings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
