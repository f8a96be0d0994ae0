#include "view/requests.h"

static void add_process(struct request *request, const struct frame_process *process,
			unsigned int needs, bool may_have_changed)
{
	if (!process->has_exited)
		*array_push(&request->processes) =
			(struct process_request){ process->key, needs, may_have_changed };
}

void request_add_commands(struct request *request, const struct model *model, bool with_idle)
{
	for (size_t i = 0; i < model->frame->processes.count; i++)
		if (with_idle || model->processes[i])
			add_process(request, &model->frame->processes.items[i], NEED_COMMAND,
				    model->processes[i]);
}

static void add_members(struct request *request, const struct row *row, unsigned int needs)
{
	const struct ids *members = &row->fold->members;

	for (size_t i = 0; i < members->count; i++) {
		const struct frame_process *member =
			&row->frame->processes.items[members->items[i]];

		add_process(request, member, needs,
			    row->activity && task_key_equal(member->key, row->process->key));
	}
}

void request_add_rows(struct request *request, const struct table *table,
		      const enum column_id *shown, size_t first, size_t count)
{
	unsigned int needs = columns_needs(shown) & PROCESS_NEEDS;

	for (size_t i = first; needs && i < table->rows.count && i - first < count; i++) {
		const struct row *row = &table->rows.items[i];
		bool is_busy =
			activity_total(row->activity)->cpu_ns > row->frame->interval_ns / 100;

		if (row->fold) {
			add_members(request, row, needs);
			continue;
		}
		if (needs & NEED_COMMAND)
			add_process(request, row->process, NEED_COMMAND, row->activity);
		/* However busy, a kernel thread has no pages to move. */
		if (needs == NEED_PLACEMENT && row->process->is_kernel)
			is_busy = false;
		/* Rows by node are about placement, so theirs is kept fresh in any case. */
		if (needs & ~NEED_COMMAND)
			add_process(request, row->process, needs & ~NEED_COMMAND,
				    is_busy || row->node);
	}
}

void request_add_names(struct request *request, const struct sample_filter *filter,
		       unsigned int needs)
{
	const struct profile *profile = filter->model->frame->profile;

	if (!profile || !(needs & NEED_CODE_NAMES))
		return;
	if (!request->named)
		request->named = ecalloc(profile->processes.count, sizeof(*request->named));
	for (size_t i = 0; i < profile->processes.count; i++)
		request->named[i] |= filter->processes[i];
	if (needs & NEED_LINES)
		samples_mark_sharers(filter, request->named);
}
