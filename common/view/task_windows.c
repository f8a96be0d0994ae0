#include "task_windows.h"

#include "column_lists.h"
#include "node_facts.h"
#include "view/folding.h"
#include "view/view.h"

static const enum column_id affinity_columns[] = { AFFINITY_COLUMNS, COLUMN_AGE_S, COLUMN_NONE };

bool fill_processes(struct page *page, const struct model *model,
		    const struct page_request *request)
{
	const struct frame *frame = model->frame;
	size_t processes = frame->live_processes, threads = frame->live_threads;

	table_add_processes(&page->table, model, &request->selection);
	if (request->is_preview)
		return true;
	if (page->table.rows.count < frame->processes.count) {
		processes = threads = 0;
		array_for_each(row, &page->table.rows) {
			processes += !row->process->has_exited;
			threads += row->process->unlisted_threads;
		}
		array_for_each(thread, &frame->threads)
			threads += !thread->has_exited &&
				   selection_includes(&request->selection,
						      &frame->processes.items[thread->process]);
	}
	page_set_title(page, model, "Monitoring %zu processes and %zu threads", processes, threads);
	if (request->folds_services)
		table_fold_services(&page->table);
	return true;
}

bool fill_process(struct page *page, const struct model *model, const struct page_request *request)
{
	ptrdiff_t process = model_find_process(model, request->subject.process);
	struct row row;

	if (process < 0)
		return false;
	row = process_row(model, (size_t)process);
	page_set_title(page, model, "Monitoring the process \"%s\" (%d)", row.process->name.text,
		       row.process->key.id);
	table_add_nodes_of(&page->table, row, request->selection.folds_empty_nodes);
	return true;
}

bool fill_threads(struct page *page, const struct model *model, const struct page_request *request)
{
	ptrdiff_t process = model_find_process(model, request->subject.process);

	if (process < 0)
		return false;
	page_set_title(page, model, "Monitoring all threads in \"%s\" (%d)",
		       model->frame->processes.items[process].name.text,
		       request->subject.process.id);
	if (model->frame->processes.items[process].unlisted_threads)
		page->if_empty = "It was idle, so its threads were not recorded.";
	table_add_threads_of(&page->table, model, (size_t)process, request->selection.text);
	return true;
}

bool fill_thread(struct page *page, const struct model *model, const struct page_request *request)
{
	ptrdiff_t process = model_find_process(model, request->subject.process);
	ptrdiff_t thread =
		process < 0 ? -1 : model_find_thread(model, (size_t)process, request->subject.tid);
	struct row row;

	if (thread < 0)
		return false;
	row = thread_row(model, (size_t)thread);
	page_set_title(page, model, "Monitoring the thread %d in \"%s\"", row.thread->key.id,
		       row.process->name.text);
	table_add_nodes_of(&page->table, row, request->selection.folds_empty_nodes);
	return true;
}

bool fill_groups(struct page *page, const struct model *model, const struct page_request *request)
{
	page_set_title(page, model, "Groups by %s", group_by_name(request->selection.group_by));
	table_add_task_groups(&page->table, model, &request->selection);
	return true;
}

bool fill_group(struct page *page, const struct model *model, const struct page_request *request)
{
	struct selection selection = request->selection;

	selection.group = request->subject.group;
	table_add_processes(&page->table, model, &selection);
	if (request->subject.service) {
		table_keep_service(&page->table, request->subject.service);
		page_set_title(page, model, "The %zu processes of a service",
			       page->table.rows.count);
		return true;
	}
	page_set_title(page, model, "Processes of %s",
		       page->table.rows.count ? task_group_of(page->table.rows.items[0].process,
							      selection.group_by)
							.name.name
					      : "a group that has gone");
	return true;
}

bool fill_placement(struct page *page, const struct model *model,
		    const struct page_request *request)
{
	page->preface.columns = affinity_columns;
	if (!fill_process(page, model, request))
		return false;
	if (!page->table.rows.count)
		return true;
	page_set_title(page, model, "Placement of \"%s\" (%d)",
		       page->table.rows.items[0].process->name.text, request->subject.process.id);
	array_append(&page->preface.rows, page->table.rows.items[0]);
	return true;
}

bool fill_advice(struct page *page, const struct model *model, const struct page_request *request)
{
	page_set_title(page, model, "Advice");
	page->if_empty = advice_explain_none(model->frame);
	table_add_findings(&page->table, model, &request->selection);
	return true;
}

bool fill_balancing(struct page *page, const struct model *model,
		    const struct page_request *request)
{
	static const char *const modes[] = { "off", "on", "on for tiers",
					     "on for nodes and tiers" };
	const struct frame *frame = model->frame;
	struct selection selection = request->selection;

	selection.max_idle = 0;
	page_set_title(page, model, "NUMA balancing is %s",
		       frame->knows_balancing_mode ? modes[frame->balancing_mode % COUNT_OF(modes)]
						   : "not known");
	table_add_processes(&page->table, model, &selection);
	/* The order of the rows that tie. */
	table_sort(&page->table, COLUMN_CPU_PCT);
	return true;
}

bool fill_devices(struct page *page, const struct model *model, const struct page_request *request)
{
	page_set_title(page, model, "Devices");
	page->if_empty = model->frame->has_devices
				 ? "There is no network card, NVMe drive or accelerator on PCI."
				 : "";
	table_add_devices(&page->table, model, &request->selection);
	return true;
}

bool fill_nodes(struct page *page, const struct model *model, const struct page_request *request)
{
	page_set_title(page, model, "Node Overview");
	table_add_nodes(&page->table, model, &request->selection);
	return true;
}

bool fill_node(struct page *page, const struct model *model, const struct page_request *request)
{
	struct row row = { .frame = model->frame,
			   .activity = &model->machine,
			   .node = frame_find_node(model->frame, request->subject.node) };

	if (!row.node)
		return false;
	page_set_title(page, model, "Node%d information", row.node->node.id);
	node_facts_add(page, &row);
	node_facts_add_traffic(page, &row.node->node, &model->traffics);
	return true;
}
