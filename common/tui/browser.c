/* The page that the user is on: its rows, their order, and the selection among them. */
#include "base/util.h"
#include "place.h"
#include "view/requests.h"

/* Looking ahead pays if it lists under one row in this many. */
#define AHEAD_DIVISOR 4

static struct page_subject subject_of(const struct row *row)
{
	struct page_subject subject = { .node = NO_NODE };

	if (row->group)
		subject = (struct page_subject){ .tid = row->group->tid,
						 .node = row->group->memory_node,
						 .start = row->group->start,
						 .end = row->group->end,
						 .group = row->group->key.first };
	else if (row->task_group)
		subject.group = row->task_group->key;
	else if (row->device)
		subject.group = hash_text(0, row->device->address);
	else if (row->traffic)
		subject.group = hash_key(&row->traffic->key, sizeof(row->traffic->key));
	if (row->process && !row->task_group)
		subject.process = row->process->key;
	if (row->fold)
		subject.service = row->fold->service;
	if (row->thread)
		subject.tid = row->thread->key.id;
	if (row->node)
		subject.node = row->node->node.id;
	return subject;
}

static bool is_same_subject(struct page_subject a, struct page_subject b)
{
	if (a.service || b.service)
		return a.service == b.service;
	return task_key_equal(a.process, b.process) && a.tid == b.tid && a.node == b.node &&
	       a.start == b.start && (a.start || a.group == b.group);
}

void browser_init(struct browser *browser, const struct scope *scope)
{
	*browser = (struct browser){ .scope = scope,
				     .places[0].window = WINDOW_HOME,
				     .page_rows = 1,
				     .services = service_cache_new() };
}

void browser_hide(struct browser *browser)
{
	page_free(&browser->page);
	browser->page = (struct page){ 0 };
	findings_free(&browser->findings);
	browser->model = NULL;
}

void browser_free(struct browser *browser)
{
	browser_hide(browser);
	history_free(&browser->history);
	advice_history_free(&browser->advice);
	replay_summary_free(&browser->summary);
	service_cache_free(browser->services);
}

static struct advice_query advice_query_of(const struct browser *browser)
{
	return (struct advice_query){ browser->scope, FEW_CANDIDATES, &browser->advice,
				      .cache = browser->services };
}

void browser_remember(struct browser *browser, const struct model *model)
{
	struct advice_query query = advice_query_of(browser);

	advice_history_add(&browser->advice, model, &query);
}

bool browser_find_finding(struct browser *browser, struct moment *moment)
{
	uint64_t end_ns =
		replay_summary_next_finding(&browser->summary, browser->model->frame->end_ns);

	*moment =
		(struct moment){ MOMENT_ELAPSED, excess(end_ns, browser->timeline->origin_ns + 1) };
	if (end_ns == browser->model->frame->end_ns) {
		browser->message = "No other finding begins in this file";
		return false;
	}
	if (!end_ns)
		browser->message = browser->summary.is_whole
					   ? "This file has no finding"
					   : "No further finding yet; the file is still being read";
	return end_ns;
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
			       .max_idle = SIZE_MAX,
			       .event = (enum chain_event)place->event,
			       .group_by = browser->group_by,
			       .advice = advice_query_of(browser) },
		.sort = twin_in(shows_commands ? window->command_columns : window->columns,
				window->command_columns ? browser->places[0].sort : place->sort),
		.history = &browser->history,
		.shows_commands = shows_commands,
	};
}

/* The screen's page, unlike the dump's, is filtered and folded, and may be ranked by an estimate.
 */
static struct page_request screen_request(const struct browser *browser)
{
	struct page_request request = request_at(browser, browser_place(browser));
	const char *filter = browser->places[list_depth(browser)].filter;

	request.selection.text = *filter ? filter : NULL;
	request.selection.folds_empty_nodes = true;
	request.may_rank_by_estimate = true;
	request.is_on_screen = browser->is_on_screen;
	request.shows_diagnostics = browser->shows_diagnostics;
	if (!browser->is_on_screen || !lists_processes(browser))
		return request;
	request.folds_services = browser->folds_services;
	request.folds_idle_kernel = !browser->lists_idle_kernel && !*filter &&
				    !browser->scope->pids.count && !browser->scope->filter;
	return request;
}

void browser_request(const struct browser *browser, const struct model *model,
		     struct request *request)
{
	struct page_request page = screen_request(browser);

	request->coming = page_needs(&page);
	if (page.selection.text)
		request_add_commands(request, model, true);
	if (page.window == WINDOW_HOME || page.window == WINDOW_ADVICE)
		advice_request(request, model, &page.selection.advice);
	page_add_lookups(&page, model, request);
}

void browser_request_rows(const struct browser *browser, const enum column_id *shown,
			  struct request *request)
{
	request_add_rows(request, &browser->page.table, shown, browser_place(browser)->first_row,
			 browser->page_rows);
	if (browser->page.preface.columns)
		request_add_rows(request, &browser->page.preface, browser->page.preface.columns, 0,
				 SIZE_MAX);
}

bool browser_request_ahead(const struct browser *browser, const struct model *model,
			   const enum column_id *shown, struct request *request)
{
	struct page_request top = screen_request(browser);
	size_t first_row = browser_place(browser)->first_row;
	struct page page;

	top.is_preview = true;
	/* In most orders the idle rows tie, so the first of them are the ones to be seen. */
	top.selection.max_idle = first_row + browser->page_rows;
	top.selection.skips_idle_kernel = top.folds_idle_kernel;
	if (!lists_processes(browser) || top.selection.text || top.folds_services ||
	    model->frame->processes.count <
		    AHEAD_DIVISOR * (model->frame->usages.count + top.selection.max_idle))
		return false;
	page_build(&page, model, &top);
	request_add_rows(request, &page.table, shown, first_row, browser->page_rows);
	page_free(&page);
	return true;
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

static bool build_page(struct browser *browser, const struct model *model)
{
	struct page_request request = screen_request(browser);

	browser_hide(browser);
	browser->model = model;
	return page_build(&browser->page, model, &request);
}

void browser_show(struct browser *browser, const struct model *model)
{
	struct advice_query query = advice_query_of(browser);

	history_add(&browser->history, model);
	if (!build_page(browser, model)) {
		browser->depth = 0;
		browser->message =
			browser->timeline
				? "The task that you were watching is not in this interval"
				: "The task that you were watching has exited";
		build_page(browser, model);
	}
	if (!browser->depth)
		advice_find(&browser->findings, model, &query);
	follow_pinned_row(browser);
	browser_fit(browser, browser->page_rows);
}

char *browser_filter(struct browser *browser)
{
	return browser->places[list_depth(browser)].filter;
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
	browser->places[list_depth(browser)].sort = column;
	return EFFECT_NEW_PAGE;
}
