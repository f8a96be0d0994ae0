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

	/* What it remembers of the mapping that was there must not outlast that. */
	address_space_find_code(&pair->space, entry.start);
	address_space_map(&pair->space, &entry);
	assert_int_equal(address_space_find_code(&pair->space, entry.start)->entry.inode,
			 entry.inode);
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

	assert_int_equal(listed, stretches);
	assert_int_equal(address_space_count(&pair->space), stretches);
}

static void mappings_come_in_either_direction_and_go_under_one(void **state)
{
	struct maps_memory memory = { 0 };
	struct pair upwards = { { &memory } }, downwards = { { &memory } };

	(void)state;
	assert_alike(&upwards);
	for (uint64_t page = 0; page < PAGES; page += 2) {
		map_pages(&upwards, page, 1);
		map_pages(&downwards, PAGES - 1 - page, 1);
	}
	assert_alike(&upwards);
	assert_alike(&downwards);
	assert_true(memory.mappings == PAGES && memory.name_bytes == PAGES * strlen("/file"));
	map_pages(&upwards, 0, PAGES);
	assert_alike(&upwards);
	address_space_free(&upwards.space);
	address_space_free(&downwards.space);
}

static void each_page_belongs_to_the_last_of_random_mappings(void **state)
{
	struct maps_memory memory = { 0 };
	struct pair pair = { { &memory } };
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

/* Any of four processes maps something, or becomes the child of another. */
static void what_one_maps_does_not_show_in_its_relatives(void **state)
{
	static struct pair family[4];
	struct maps_memory memory = { 0 };
	uint64_t seed = 2;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(family); i++)
		family[i].space.memory = &memory;
	for (int i = 1; i <= 40000; i++) {
		struct pair *child = &family[dice_below(&seed, COUNT_OF(family))];
		const struct pair *parent = &family[dice_below(&seed, COUNT_OF(family))];
		uint64_t first = dice_below(&seed, PAGES);

		map_pages(child, first, 1 + dice_below(&seed, i % 900 ? 3 : PAGES / 3));
		if (i % 100 == 0) {
			address_space_share(&child->space, &parent->space);
			memmove(child->latest, parent->latest, sizeof(child->latest));
			child->inodes = parent->inodes;
		}
		for (size_t j = 0; i % 1010 == 0 && j < COUNT_OF(family); j++)
			assert_alike(&family[j]);
	}
	for (size_t i = 0; i < COUNT_OF(family); i++)
		address_space_free(&family[i].space);
	assert_true(!memory.mappings && !memory.name_bytes && !memory.node_bytes);
}

static void a_childs_first_mapping_copies_only_a_path(void **state)
{
	struct maps_memory memory = { 0 }, before;
	struct address_space parent = { &memory }, child = { &memory };

	(void)state;
	for (uint64_t page = 1; page <= 30000; page++)
		address_space_map(&parent, &(struct maps_entry){ page * PAGE, (page + 1) * PAGE,
								 .name = "" });
	before = memory;
	address_space_share(&child, &parent);
	address_space_map(&child, &(struct maps_entry){ 0, PAGE, .name = "" });
	assert_int_equal(address_space_count(&child), 30001);
	assert_int_equal(memory.mappings, 30001);
	assert_in_range(memory.node_bytes - before.node_bytes, 1, before.node_bytes / 100);
	address_space_free(&child);
	address_space_free(&parent);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mappings_come_in_either_direction_and_go_under_one),
		cmocka_unit_test(each_page_belongs_to_the_last_of_random_mappings),
		cmocka_unit_test(what_one_maps_does_not_show_in_its_relatives),
		cmocka_unit_test(a_childs_first_mapping_copies_only_a_path),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
