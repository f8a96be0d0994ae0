#include "traffic_windows.h"

static const char *if_empty(const struct frame *frame)
{
	if (frame->is_recorded)
		return "The file has no such counts.";
	return frame->has_uncore_details || !frame->uncore.count
		       ? "This machine does not count that; numatop doctor says why."
		       : "Counting. The first figures are on their way.";
}

bool fill_bandwidth(struct page *page, const struct model *model,
		    const struct page_request *request)
{
	struct table all = { 0 };

	table_add_traffic(&all, model, NULL);
	page_set_title(page, model, "Memory and link bandwidth");
	page->if_empty = if_empty(model->frame);
	array_for_each(row, &all.rows) {
		const struct traffic *traffic = row->traffic;
		bool repeats_socket =
			traffic->key.scope == SCOPE_NODE && traffic[-1].key.scope == SCOPE_SOCKET &&
			(traffic + 1 == model->traffics.items + model->traffics.count ||
			 traffic[1].key.scope != SCOPE_NODE);

		row->history = request->history;
		if (!repeats_socket)
			array_append(&page->table.rows, *row);
	}
	table_free(&all);
	return true;
}

bool fill_l3(struct page *page, const struct model *model, const struct page_request *request)
{
	(void)request;
	page_set_title(page, model, "L3 caches");
	page->if_empty = if_empty(model->frame);
	table_add_caches(&page->table, model, NULL);
	return true;
}

bool fill_cache_use(struct page *page, const struct model *model,
		    const struct page_request *request)
{
	const struct page_subject *subject = &request->subject;
	const struct cache_use *use = &model->frame->cache_use;
	ptrdiff_t process = model_find_process(model, subject->process);
	ptrdiff_t thread = process < 0 || !subject->tid
				   ? 0
				   : model_find_thread(model, (size_t)process, subject->tid);

	if (process < 0 || thread < 0)
		return false;
	page_set_title(page, model, "Monitoring a %s with %s", subject->tid ? "thread" : "process",
		       request->window == WINDOW_OCCUPANCY ? "LLC occupancy" : "memory bandwidth");
	page->if_empty = model->frame->is_recorded
				 ? "A file has no resctrl figures."
				 : "Monitoring. The first figures are on their way.";
	if (use->pid != subject->process.id || use->tid != subject->tid)
		return true;
	page->note = *use->absence ? use->absence : NULL;
	array_append(&page->table.rows, subject->tid ? thread_row(model, (size_t)thread)
						     : process_row(model, (size_t)process));
	return true;
}
