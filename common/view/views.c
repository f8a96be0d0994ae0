#include "view/view.h"

#include <string.h>

#define LIST(...) ((const enum column_id[]){ __VA_ARGS__, COLUMN_NONE })
#define USAGE_DATA                                                                                 \
	COLUMN_CPU_S, COLUMN_CPU_PCT, COLUMN_RMA, COLUMN_LMA, COLUMN_RMA_PER_LMA,                  \
		COLUMN_REMOTE_PCT, COLUMN_METHOD, COLUMN_COVERAGE_PCT, COLUMN_CPI,                 \
		COLUMN_INSTRUCTIONS, COLUMN_CYCLES, COLUMN_RPI, COLUMN_LPI, COLUMN_ATTRIBUTION
#define USAGE_TEXT                                                                                 \
	COLUMN_RMA, COLUMN_LMA, COLUMN_RMA_PER_LMA, COLUMN_REMOTE_PCT, COLUMN_CPI, COLUMN_CPU_PCT, \
		COLUMN_CPU_S
#define TOPOLOGY                                                                                   \
	COLUMN_NODE, COLUMN_SOCKET, COLUMN_CPUS, COLUMN_ONLINE_CPUS, COLUMN_DISTANCES,             \
		COLUMN_MEM_TOTAL, COLUMN_MEM_FREE

const enum column_id topology_columns[] = { TOPOLOGY, COLUMN_NONE };

static int add_nodes(struct table *table, const struct model *model,
		     const struct selection *selection)
{
	(void)selection;
	return table_add_nodes(table, model->frame);
}

static int add_placement(struct table *table, const struct model *model,
			 const struct selection *selection)
{
	struct table processes = { 0 };
	int rc = table_add_processes(&processes, model, selection)
			 ?: table_sort(&processes, COLUMN_CPU_S);

	for (size_t i = 0; !rc && i < processes.rows.count; i++)
		if (processes.rows.items[i].process->key.id != NO_TASK)
			rc = table_add_nodes_of(table, processes.rows.items[i]);
	table_free(&processes);
	return rc;
}

const struct view views[] = {
	{
		.name = "processes",
		.data_columns = LIST(COLUMN_PID, COLUMN_NAME, USAGE_DATA),
		.text_columns = LIST(COLUMN_PID, COLUMN_NAME, USAGE_TEXT, COLUMN_RUNS_ON),
		.add_rows = table_add_processes,
		.default_sort = COLUMN_CPU_S,
	},
	{
		.name = "threads",
		.data_columns = LIST(COLUMN_PID, COLUMN_TID, COLUMN_THREAD_NAME, USAGE_DATA),
		.text_columns = LIST(COLUMN_PID, COLUMN_TID, COLUMN_THREAD_NAME, USAGE_TEXT,
				     COLUMN_RUNS_ON),
		.add_rows = table_add_threads,
		.default_sort = COLUMN_CPU_S,
	},
	{
		.name = "nodes",
		.data_columns = LIST(TOPOLOGY, USAGE_DATA, COLUMN_UNATTRIBUTED_CPU_S,
				     COLUMN_UNATTRIBUTED_RMA, COLUMN_UNATTRIBUTED_LMA),
		.text_columns = LIST(COLUMN_NODE, COLUMN_MEM_TOTAL, COLUMN_MEM_FREE, USAGE_TEXT,
				     COLUMN_UNATTRIBUTED_CPU_S, COLUMN_CPUS),
		.add_rows = add_nodes,
	},
	{
		.name = "placement",
		.data_columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_NODE, COLUMN_CPU_S,
				     COLUMN_RESIDENT, COLUMN_AGE_S, COLUMN_RESIDENT_METHOD,
				     COLUMN_RMA, COLUMN_LMA, COLUMN_ATTRIBUTION),
		.text_columns = LIST(COLUMN_PID, COLUMN_NAME, COLUMN_NODE, COLUMN_CPU_S, COLUMN_RMA,
				     COLUMN_LMA, COLUMN_RESIDENT, COLUMN_AGE_S),
		.add_rows = add_placement,
	},
	{ 0 },
};

const struct view *view_find(const char *name)
{
	for (const struct view *view = views; view->name; view++)
		if (!strcasecmp(view->name, name))
			return view;
	return NULL;
}

int view_build(struct table *table, const struct view *view, const struct model *model,
	       const struct view_request *request)
{
	enum column_id sort = request->sort_key ? column_find(view->data_columns, request->sort_key)
						: COLUMN_NONE;
	int rc;

	*table = (struct table){ .columns = request->is_for_people ? view->text_columns
								   : view->data_columns };
	sort = sort ?: view->default_sort;
	rc = view->add_rows(table, model, &(struct selection){ .scope = request->scope });
	if (!rc && sort)
		rc = table_sort(table, sort);
	if (request->top && table->rows.count > request->top)
		table->rows.count = request->top;
	return rc;
}

static const char *placement_note(int failure)
{
	switch (failure) {
	case -EACCES:
		return "No placement for other users' processes; run as root";
	case -EAGAIN:
		return "Some placement is not read yet, to keep its cost under 1%; show fewer rows";
	case -ENODATA:
		return "No placement for a large process: a sample of its pages missed too many";
	default:
		return NULL;
	}
}

int view_explain_placement(const struct table *table, size_t first, size_t count,
			   struct strings *notes)
{
	for (size_t i = first; i < table->rows.count && i - first < count; i++) {
		const struct frame_process *process = table->rows.items[i].process;
		const char *note = process && process->placement
					   ? placement_note(process->placement->failure)
					   : NULL;

		if (note && strings_add(notes, "%s", note) < 0)
			return -ENOMEM;
	}
	return 0;
}

void frame_describe_method(const struct frame *frame, char *text, size_t size)
{
	const char *what = frame->task_counters ? "counted" : "CPU time only";

	if (frame->access == ACCESS_PROC)
		snprintf(text, size, "from /proc");
	else if (frame->access == ACCESS_OWN_TASKS)
		snprintf(text, size, "%s, own tasks", what);
	else if (frame->statistical_cpus)
		snprintf(text, size, "%s, statistical on %d CPU%s", what, frame->statistical_cpus,
			 frame->statistical_cpus > 1 ? "s" : "");
	else
		snprintf(text, size, "%s", what);
}

double frame_self_cpu_percent(const struct frame *frame)
{
	return frame->interval_ns ? 100.0 * (double)frame->self_cpu_ns / (double)frame->interval_ns
				  : 0;
}
