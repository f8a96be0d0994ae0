#include "view/window.h"

#include "base/clock.h"
#include "node_facts.h"
#include <stdarg.h>

static void __attribute__((format(printf, 3, 4)))
set_title(struct page *page, const struct model *model, const char *format, ...)
{
	char start[TITLE_SIZE - 40];
	va_list args;

	va_start(args, format);
	vsnprintf(start, sizeof(start), format, args);
	va_end(args);
	snprintf(page->title, sizeof(page->title), "%s (interval: %.1fs)", start,
		 seconds_of(model->frame->interval_ns));
}

static int fill_processes(struct page *page, const struct model *model,
			  const struct page_request *request)
{
	const struct frame *frame = model->frame;
	size_t processes = frame->live_processes, threads = frame->live_threads;
	int rc = table_add_processes(&page->table, model, &request->selection);

	if (page->table.rows.count < frame->processes.count) {
		processes = threads = 0;
		array_for_each(row, &page->table.rows)
			processes += !row->process->has_exited;
		array_for_each(thread, &frame->threads)
			threads += !thread->has_exited &&
				   selection_includes(&request->selection,
						      &frame->processes.items[thread->process]);
	}
	set_title(page, model, "Monitoring %zu processes and %zu threads", processes, threads);
	return rc;
}

static int fill_process(struct page *page, const struct model *model,
			const struct page_request *request)
{
	ptrdiff_t process = model_find_process(model, request->subject.process);
	struct row row;

	if (process < 0)
		return -ESRCH;
	row = process_row(model, (size_t)process);
	set_title(page, model, "Monitoring the process \"%s\" (%d)", row.process->name.text,
		  row.process->key.id);
	return table_add_nodes_of(&page->table, row);
}

static int fill_threads(struct page *page, const struct model *model,
			const struct page_request *request)
{
	ptrdiff_t process = model_find_process(model, request->subject.process);

	if (process < 0)
		return -ESRCH;
	set_title(page, model, "Monitoring all threads in \"%s\" (%d)",
		  model->frame->processes.items[process].name.text, request->subject.process.id);
	return table_add_threads_of(&page->table, model, (size_t)process, request->selection.text);
}

static int fill_thread(struct page *page, const struct model *model,
		       const struct page_request *request)
{
	ptrdiff_t process = model_find_process(model, request->subject.process);
	ptrdiff_t thread =
		process < 0 ? -1 : model_find_thread(model, (size_t)process, request->subject.tid);
	struct row row;

	if (thread < 0)
		return -ESRCH;
	row = thread_row(model, (size_t)thread);
	set_title(page, model, "Monitoring the thread %d in \"%s\"", row.thread->key.id,
		  row.process->name.text);
	return table_add_nodes_of(&page->table, row);
}

static int fill_nodes(struct page *page, const struct model *model,
		      const struct page_request *request)
{
	(void)request;
	set_title(page, model, "Node Overview");
	return table_add_nodes(&page->table, model->frame);
}

static int fill_node(struct page *page, const struct model *model,
		     const struct page_request *request)
{
	struct row row = { .frame = model->frame,
			   .node = frame_find_node(model->frame, request->subject.node) };

	if (!row.node)
		return -ESRCH;
	set_title(page, model, "Node%d information", row.node->node.id);
	return node_facts_add(page, &row);
}

/* clang-format off */
#define LIST(...) ((const enum column_id[]){ __VA_ARGS__, COLUMN_NONE })
#define CLASSIC(...) ((const struct classic_column[]){ __VA_ARGS__, { COLUMN_NONE } })
#define RATIOS COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_CPI, COLUMN_CPU_PCT
#define ACCESSES COLUMN_RPI, COLUMN_LPI, COLUMN_RMA, COLUMN_LMA, RATIOS
#define PROCESS_LIST(remote, local) \
	.columns = LIST(COLUMN_PID, COLUMN_NAME, remote, local, RATIOS, COLUMN_RUNS_ON, \
			COLUMN_MEMORY_ON), \
	.command_columns = LIST(COLUMN_PID, remote, local, RATIOS, COLUMN_RUNS_ON, \
				COLUMN_MEMORY_ON, COLUMN_COMMAND), \
	.classic = CLASSIC({ COLUMN_PID, 6 }, { COLUMN_NAME, 15 }, { remote, 11 }, { local, 11 }, \
			   { COLUMN_RMA_PER_LMA, 11 }, { COLUMN_CPI, 11 }, { COLUMN_CPU_PCT, 10 }), \
	.default_sort = COLUMN_CPU_PCT, .lists_tasks = true, .opens = WINDOW_PROCESS, \
	.fill = fill_processes
#define CLASSIC_ACCESSES \
	{ COLUMN_RPI, 10 }, { COLUMN_LPI, 10 }, { COLUMN_RMA, 11 }, { COLUMN_LMA, 11 }, \
	{ COLUMN_RMA_PER_LMA, 10 }, { COLUMN_CPI, 10 }, { COLUMN_CPU_PCT, 9 }

const struct window windows[WINDOW_COUNT] = {
	[WINDOW_HOME] = { PROCESS_LIST(COLUMN_RMA, COLUMN_LMA) },
	[WINDOW_PER_INSTRUCTION] = { PROCESS_LIST(COLUMN_RPI, COLUMN_LPI) },
	[WINDOW_PROCESS] = {
		.columns = LIST(COLUMN_NODE, ACCESSES, COLUMN_RESIDENT, COLUMN_AGE_S,
				COLUMN_COVERAGE_PCT),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, CLASSIC_ACCESSES),
		.opens = WINDOW_THREADS, .fill = fill_process,
	},
	[WINDOW_THREADS] = {
		.columns = LIST(COLUMN_TID, COLUMN_THREAD_NAME, ACCESSES, COLUMN_RUNS_ON),
		.classic = CLASSIC({ COLUMN_TID, 6 }, CLASSIC_ACCESSES),
		.default_sort = COLUMN_CPU_PCT, .lists_tasks = true,
		.opens = WINDOW_THREAD, .fill = fill_threads,
	},
	[WINDOW_THREAD] = {
		.columns = LIST(COLUMN_NODE, ACCESSES, COLUMN_COVERAGE_PCT),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, CLASSIC_ACCESSES),
		.fill = fill_thread,
	},
	[WINDOW_NODES] = {
		.columns = LIST(COLUMN_NODE, COLUMN_MEM_TOTAL, COLUMN_MEM_FREE, COLUMN_RMA, COLUMN_LMA,
				COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_CPU_PCT,
				COLUMN_UNATTRIBUTED_CPU_S, COLUMN_SOCKET, COLUMN_CPUS),
		.classic = CLASSIC({ COLUMN_NODE, 5 }, { COLUMN_MEM_TOTAL, 12 }, { COLUMN_MEM_FREE, 12 },
				   { COLUMN_RMA, 11 }, { COLUMN_LMA, 11 }, { COLUMN_RMA_PER_LMA, 11 },
				   { COLUMN_CPU_PCT, 11 }),
		.opens = WINDOW_NODE, .fill = fill_nodes,
	},
	[WINDOW_NODE] = { .columns = LIST(COLUMN_NONE), .fill = fill_node },
};
/* clang-format on */

int page_build(struct page *page, const struct model *model, const struct page_request *request)
{
	const struct window *window = &windows[request->window];
	enum column_id sort = request->sort ?: window->default_sort;
	int rc;

	*page = (struct page){ .window = request->window, .table.columns = window->columns };
	if (request->shows_commands && window->command_columns)
		page->table.columns = window->command_columns;
	rc = window->fill(page, model, request);
	page->table.sorted_by = COLUMN_NONE;
	return rc ?: sort ? table_sort(&page->table, sort) : 0;
}

void page_free(struct page *page)
{
	table_free(&page->table);
	array_for_each(fact, &page->facts)
		free(fact->text);
	array_free(&page->facts);
}
