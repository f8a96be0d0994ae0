/* Which columns the screen shows at each width, and that no cell is cut or touches another. */
#include "support/fixture.h"
#include "support/scene.h"
#include "view/layout.h"
#include "view/window.h"
#include <limits.h>
#include <string.h>

static const struct scene_task tasks[] = {
	{ 4194303, 0, "数据库进程", 0, 4000, 9000000000, 1000, 2000, 3000, USAGE_SAMPLED_COUNTS },
	{ 4194303, 4194304, "fifteen-letters", 1, 4000, 1, 1, 1, 1 },
	{ 0 },
};

static void lay_out(struct layout *layout, const struct table *table, int width)
{
	layout_table(layout, table,
		     &(struct viewport){ width, 0, SIZE_MAX, TEXT_PRINTABLE, table->sorted_by });
}

static void expect_whole_cells(const struct layout *layout, const struct row *row, int width)
{
	char cell[CELL_SIZE], whole[CELL_SIZE];
	int end = 0;

	for (int i = 0; i < layout->count; i++) {
		const struct column *column = &columns[layout->columns[i]];
		int start = layout_cell(cell, layout, i, row, TEXT_PRINTABLE);

		assert_true(start > end);
		end = start + text_width(cell, TEXT_PRINTABLE);
		if (!row) {
			assert_string_equal(cell + (layout->columns[i] == layout->marked),
					    column->title);
		} else if (column->unit != UNIT_TEXT) {
			struct value value = column->get(row);

			value_format(whole, &value, column->unit, TEXT_PRINTABLE, INT_MAX);
			assert_string_equal(cell, whole);
		}
	}
	if (end > width)
		fail_msg("%d columns, the last %s, take %d of %d", layout->count,
			 columns[layout->columns[layout->count - 1]].title, end, width);
}

static void expect_fit(const struct model *model, const struct page_request *request)
{
	struct layout layout;
	struct page page;

	assert_true(page_build(&page, model, request));
	for (int width = 40; width <= 140; width++) {
		lay_out(&layout, &page.table, width);
		assert_true(
			column_is_in(layout.columns, request->sort) ==
			column_suits(request->sort, page.table.rows.count ? model->frame : NULL));
		expect_whole_cells(&layout, NULL, width);
		array_for_each(row, &page.table.rows)
			expect_whole_cells(&layout, row, width);
	}
	page_free(&page);
}

static void every_window_fits_every_width_under_every_sort(void **state)
{
	struct model *model = scene_build((struct scene){ tasks, 2 });
	struct page_request request = { .subject = { .process.id = 4194303, .tid = 4194304 },
					.selection.scope = &everything };

	(void)state;
	for (request.window = WINDOW_HOME; request.window < WINDOW_COUNT; request.window++) {
		const struct window *window = &windows[request.window];

		for (int commands = 0; commands <= !!window->command_columns; commands++) {
			request.shows_commands = commands;
			for (const enum column_id *id = commands ? window->command_columns
								 : window->columns;
			     *id; id++) {
				request.sort = *id;
				expect_fit(model, &request);
			}
		}
	}
	scene_free(model);
}

static bool home_shows(enum column_id id, int width, unsigned int missing_counters)
{
	struct model *model = scene_build((struct scene){ tasks, 2, missing_counters });
	struct page_request request = { WINDOW_HOME, .selection.scope = &everything };
	struct layout layout;
	struct page page;

	assert_true(page_build(&page, model, &request));
	lay_out(&layout, &page.table, width);
	page_free(&page);
	scene_free(model);
	return column_is_in(layout.columns, id);
}

static void the_remote_share_outlasts_the_rest_if_it_is_measured(void **state)
{
	(void)state;
	assert_true(home_shows(COLUMN_REMOTE_PCT, 40, 0));
	assert_false(home_shows(COLUMN_RMA, 40, 0));
	assert_false(home_shows(COLUMN_REMOTE_PCT, 48, COUNTER_BIT(COUNTER_LMA)));
	assert_true(home_shows(COLUMN_RMA, 48, COUNTER_BIT(COUNTER_LMA)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_window_fits_every_width_under_every_sort),
		cmocka_unit_test(the_remote_share_outlasts_the_rest_if_it_is_measured),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
