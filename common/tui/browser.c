/* The page that the user is on: its rows, their order, and the selection among them. */
#include "base/util.h"
#include "place.h"

static struct subject subject_of(const struct row *row)
{
	return (struct subject){
		.process = row->process && !row->task_group ? row->process->key
							    : (struct task_key){ 0 },
		.tid = row->thread  ? row->thread->key.id
		       : row->group ? row->group->tid
				    : 0,
		.node = row->node    ? row->node->node.id
			: row->group ? row->group->memory_node
				     : NO_NODE,
		.start = row->group ? row->group->start : 0,
		.end = row->group ? row->group->end : 0,
		.group = row->group	   ? row->group->key.first
			 : row->task_group ? row->task_group->key
			 : row->traffic	   ? hash_key(&row->traffic->key, sizeof(row->traffic->key))
					   : 0,
	};
}

static bool is_same_subject(struct subject a, struct subject b)
{
	return task_key_equal(a.process, b.process) && a.tid == b.tid && a.node == b.node &&
	       a.start == b.start && (a.start || a.group == b.group);
}

void browser_init(struct browser *browser, const struct scope *scope)
{
	*browser =
		(struct browser){ .scope = scope, .places[0].window = WINDOW_HOME, .page_rows = 1 };
}

void browser_free(struct browser *browser)
{
	page_free(&browser->page);
	history_free(&browser->history);
	array_free(&browser->findings);
}

void browser_fit(struct browser *browser, size_t page_rows)
{
	struct place *place = here(browser);

	browser->page_rows = MAX(page_rows, 1);
	place->cursor = MIN(place->cursor, excess(line_count(browser), 1));
	place->first_row = CLAMP(place->first_row, excess(place->cursor + 1, browser->page_rows),
				 place->cursor);
	place->first_row = MIN(place->first_row, excess(line_count(browser), browser->page_rows));
}

void browser_select(struct browser *browser, size_t row)
{
	struct place *place = here(browser);

	place->cursor = MIN(row, excess(line_count(browser), 1));
	place->is_pinned = place->cursor < browser->page.table.rows.count;
	if (!place->is_pinned)
		return;
	place->pinned = subject_of(&browser->page.table.rows.items[place->cursor]);
	place->pinned_depth = browser->page.table.rows.items[place->cursor].depth;
}

/* The process list and its per-instruction twin share one order, as do their first two figures. */
static enum column_id twin_in(const enum column_id *list, enum column_id id)
{
	static const enum column_id twins[][2] = { { COLUMN_RMA, COLUMN_RPI },
						   { COLUMN_LMA, COLUMN_LPI },
						   { COLUMN_NAME, COLUMN_COMMAND } };

	for (size_t i = 0; i < COUNT_OF(twins) && !column_is_in(list, id); i++)
		for (int side = 0; side < 2; side++)
			if (id == twins[i][side] && column_is_in(list, twins[i][!side]))
				return twins[i][!side];
	return column_is_in(list, id) ? id : COLUMN_NONE;
}

static struct page_request request_at(const struct browser *browser, const struct place *place)
{
	const struct window *window = &windows[place->window];
	bool shows_commands = browser->shows_commands && window->command_columns;

	return (struct page_request){
		.window = place->window,
		.subject = place->subject,
		.selection = { .scope = browser->scope,
			       .with_idle = true,
			       .event = (enum chain_event)place->event,
			       .group_by = browser->group_by,
			       .most_candidates = FEW_CANDIDATES },
		.sort = twin_in(shows_commands ? window->command_columns : window->columns,
				window->command_columns ? browser->places[0].sort : place->sort),
		.history = &browser->history,
		.shows_commands = shows_commands,
	};
}

int browser_ask(const struct browser *browser, const struct model *model, struct source *source)
{
	struct page_request request = request_at(browser, browser_place(browser));

	source_request(source, page_needs(&request));
	if ((request.window == WINDOW_HOME || request.window == WINDOW_ADVICE) &&
	    findings_ask(model, browser->scope, FEW_CANDIDATES, source) < 0)
		return -ENOMEM;
	return page_ask(&request, model, source);
}

static void follow_pinned_row(struct browser *browser)
{
	struct place *place = here(browser);

	if (!place->is_pinned)
		return;
	array_for_each(row, &browser->page.table.rows) {
		if (is_same_subject(subject_of(row), place->pinned) &&
		    row->depth == place->pinned_depth) {
			place->cursor = (size_t)(row - browser->page.table.rows.items);
			return;
		}
	}
	browser_select(browser, place->cursor);
}

static int build_page(struct browser *browser)
{
	struct page_request request = request_at(browser, here(browser));

	request.selection.text = *browser_filter(browser) ? browser_filter(browser) : NULL;
	request.may_rank_by_estimate = true;
	page_free(&browser->page);
	return page_build(&browser->page, browser->model, &request);
}

int browser_show(struct browser *browser, const struct model *model)
{
	int rc;

	browser->model = model;
	rc = history_add(&browser->history, model) ?: build_page(browser);
	if (rc == -ESRCH) {
		browser->depth = 0;
		browser->message =
			browser->timeline
				? "The task that you were watching is not in this interval"
				: "The task that you were watching has exited";
		rc = build_page(browser);
	}
	browser->findings.count = 0;
	if (!rc && !browser->depth)
		rc = advice_find(&browser->findings, model, browser->scope, FEW_CANDIDATES);
	follow_pinned_row(browser);
	browser_fit(browser, browser->page_rows);
	return rc;
}

bool browser_rows_need_details(struct browser *browser)
{
	return *browser_filter(browser) || browser->findings.count ||
	       window_of(browser)->needs & SAMPLE_NEEDS ||
	       columns[browser->page.table.sorted_by].details;
}

char *browser_filter(struct browser *browser)
{
	return browser->places[lists_processes(browser) ? 0 : browser->depth].filter;
}

struct page_request browser_classic_request(const struct browser *browser)
{
	const struct place *place = browser_place(browser);
	const struct classic_column *column;
	struct page_request request;

	while (place->window > LAST_CLASSIC_WINDOW)
		place--;
	request = request_at(browser, place);
	/* Intel's sorts only the process lists, and only by their figures. */
	for (column = windows[place->window].classic;
	     column && column->id && column->id != request.sort;)
		column++;
	if (!column || !column->id || !windows[place->window].command_columns ||
	    request.sort == COLUMN_PID || request.sort == COLUMN_NAME)
		request.sort = COLUMN_NONE;
	return request;
}

enum browser_effect browser_sort_by(struct browser *browser, enum column_id column)
{
	if (window_of(browser)->keeps_order)
		return EFFECT_NONE;
	browser->places[lists_processes(browser) ? 0 : browser->depth].sort = column;
	return EFFECT_NEW_PAGE;
}
