#include "view/table.h"

#include <string.h>

struct row process_row(const struct model *model, size_t process)
{
	return (struct row){ .frame = model->frame,
			     .process = &model->frame->processes.items[process],
			     .activity = model->processes[process] };
}

struct row thread_row(const struct model *model, size_t thread)
{
	struct row row = process_row(model, model->frame->threads.items[thread].process);

	row.thread = &model->frame->threads.items[thread];
	row.activity = model->threads[thread];
	return row;
}

bool selection_includes(const struct selection *selection, const struct frame_process *process)
{
	return scope_includes(selection->scope, process) &&
	       (!selection->text || process_matches_text(process, selection->text)) &&
	       (!selection->group ||
		task_group_of(process, selection->group_by).key == selection->group);
}

int table_add_processes(struct table *table, const struct model *model,
			const struct selection *selection)
{
	bool with_idle = selection->with_idle || selection->scope->pids.count;

	if (!array_reserve(&table->rows, table->rows.count + model->frame->processes.count))
		return -ENOMEM;
	/* Those that ran come first, so that they stay ahead of the idle ones in a tie. */
	for (int idle = 0; idle <= with_idle; idle++) {
		for (size_t i = 0; i < model->frame->processes.count; i++) {
			const struct frame_process *process = &model->frame->processes.items[i];

			if ((model->processes[i] == NULL) == idle &&
			    !(idle && process->has_exited && !selection->scope->pids.count) &&
			    selection_includes(selection, process))
				table->rows.items[table->rows.count++] = process_row(model, i);
		}
	}
	return 0;
}

int table_add_threads(struct table *table, const struct model *model,
		      const struct selection *selection)
{
	for (size_t i = 0; i < model->frame->threads.count; i++) {
		struct row row = thread_row(model, i);

		if (row.activity && selection_includes(selection, row.process) &&
		    !array_append(&table->rows, row))
			return -ENOMEM;
	}
	return 0;
}

int table_add_threads_of(struct table *table, const struct model *model, size_t process,
			 const char *text)
{
	for (size_t i = 0; i < model->frame->threads.count; i++) {
		const struct frame_thread *thread = &model->frame->threads.items[i];

		if (thread->process == process && (!text || strstr(thread->name.text, text)) &&
		    !array_append(&table->rows, thread_row(model, i)))
			return -ENOMEM;
	}
	return table_sort(table, COLUMN_TID);
}

int table_add_nodes_of(struct table *table, struct row task)
{
	array_for_each(node, &task.frame->nodes) {
		task.node = node;
		if (!array_append(&table->rows, task))
			return -ENOMEM;
	}
	return 0;
}

int table_add_nodes(struct table *table, const struct model *model)
{
	return table_add_nodes_of(
		table, (struct row){ .frame = model->frame, .activity = &model->machine });
}

int table_add_task_groups(struct table *table, const struct model *model,
			  const struct selection *selection)
{
	struct idmap indexes = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < model->frame->processes.count; i++)
		if (model->processes[i] &&
		    selection_includes(selection, &model->frame->processes.items[i]))
			rc = task_groups_add(&table->task_groups, &indexes,
					     &model->frame->processes.items[i], model->processes[i],
					     selection->group_by);
	idmap_free(&indexes);
	array_for_each(group, &table->task_groups)
		if (!array_append(&table->rows, (struct row){ model->frame, group->first,
							      .activity = &group->activity,
							      .task_group = group }))
			return -ENOMEM;
	return rc;
}

int table_add_findings(struct table *table, const struct model *model,
		       const struct selection *selection)
{
	int rc = advice_find(&table->findings, model, selection->scope, selection->most_candidates);

	array_for_each(finding, &table->findings)
		if (!array_append(&table->rows, (struct row){ model->frame, finding->process,
							      .finding = finding }))
			return -ENOMEM;
	return rc;
}

int findings_ask(const struct model *model, const struct scope *scope, size_t most,
		 struct source *source)
{
	struct candidates candidates = { 0 };
	int rc = advice_candidates(&candidates, model, scope, most);

	array_for_each(candidate, &candidates)
		if (candidate->may_be_misplaced)
			source_ask(source, &model->frame->processes.items[candidate->process], true,
				   NEED_PLACEMENT);
	array_free(&candidates);
	return rc;
}

int table_add_traffic(struct table *table, const struct model *model,
		      const struct selection *selection)
{
	(void)selection;
	array_for_each(traffic, &model->traffics)
		if (traffic->key.scope != SCOPE_CACHES &&
		    !array_append(&table->rows, (struct row){ model->frame, .traffic = traffic }))
			return -ENOMEM;
	return 0;
}

int table_add_caches(struct table *table, const struct model *model,
		     const struct selection *selection)
{
	(void)selection;
	array_for_each(traffic, &model->traffics)
		for (size_t source = 0; traffic->key.scope == SCOPE_CACHES && source < L3_SOURCES;
		     source++)
			if ((!source || traffic->present >> (QUANTITY_MISSES + source) & 1) &&
			    !array_append(&table->rows,
					  (struct row){ model->frame, .traffic = traffic,
							.depth = source }))
				return -ENOMEM;
	return 0;
}

void table_ask(const struct table *table, const enum column_id *shown, size_t first, size_t count,
	       struct source *source)
{
	unsigned int details = 0;

	for (; *shown; shown++)
		details |= columns[*shown].details;
	details &= NEED_COMMAND | NEED_PLACEMENT;
	for (size_t i = first; details && i < table->rows.count && i - first < count; i++) {
		const struct row *row = &table->rows.items[i];
		bool is_busy =
			activity_total(row->activity)->cpu_ns > row->frame->interval_ns / 100;

		if (details & NEED_COMMAND)
			source_ask(source, row->process, row->activity, NEED_COMMAND);
		/* Rows by node are about placement, so theirs is kept fresh in any case. */
		if (details & NEED_PLACEMENT)
			source_ask(source, row->process, is_busy || row->node, NEED_PLACEMENT);
	}
}

void table_free(struct table *table)
{
	array_free(&table->rows);
	sample_groups_free(&table->groups);
	array_free(&table->task_groups);
	array_free(&table->findings);
}
