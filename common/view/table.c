#include "view/table.h"

#include "model/node_kind.h"
#include "view/folding.h"
#include <string.h>

#define MAX_LISTED_EMPTY_NODES 2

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

void table_add_processes(struct table *table, const struct model *model,
			 const struct selection *selection)
{
	const struct frame *frame = model->frame;
	bool are_named = selection->scope->pids.count;
	size_t idle_room = are_named ? SIZE_MAX : selection->max_idle;

	/* Rounded up, so that a few more processes still fit where the last table was. */
	if (idle_room >= frame->processes.count)
		array_reserve(&table->rows, (table->rows.count + frame->processes.count) | 255);
	/* Those that ran come first, so that they stay ahead of the idle ones in a tie. */
	for (size_t i = 0; i < frame->processes.count; i++)
		if (model->processes[i] &&
		    selection_includes(selection, &frame->processes.items[i]))
			array_append(&table->rows, process_row(model, i));
	for (size_t i = 0; idle_room && i < frame->processes.count; i++) {
		const struct frame_process *process = &frame->processes.items[i];

		if (model->processes[i] || (process->has_exited && !are_named) ||
		    (process->is_kernel && selection->skips_idle_kernel) ||
		    !selection_includes(selection, process))
			continue;
		array_append(&table->rows, process_row(model, i));
		idle_room--;
	}
}

void table_add_threads(struct table *table, const struct model *model,
		       const struct selection *selection)
{
	for (size_t i = 0; i < model->frame->threads.count; i++) {
		struct row row = thread_row(model, i);

		if (row.activity && selection_includes(selection, row.process))
			array_append(&table->rows, row);
	}
}

void table_add_threads_of(struct table *table, const struct model *model, size_t process,
			  const char *text)
{
	for (size_t i = 0; i < model->frame->threads.count; i++) {
		const struct frame_thread *thread = &model->frame->threads.items[i];

		if (thread->process == process && (!text || strstr(thread->name.text, text)))
			array_append(&table->rows, thread_row(model, i));
	}
	table_sort(table, COLUMN_TID);
}

bool frame_has_many_empty_nodes(const struct frame *frame)
{
	size_t count = 0;

	array_for_each(node, &frame->nodes)
		count += node_is_empty(&node->node);
	return count > MAX_LISTED_EMPTY_NODES;
}

static char *describe_empty_nodes(const struct frame *frame)
{
	struct idset empty = { 0 };
	char *list, *text;

	array_for_each(node, &frame->nodes)
		if (node_is_empty(&node->node))
			idset_add(&empty, node->node.id);
	list = idset_format(&empty);
	text = easprintf("empty:%s", list);
	free(list);
	array_free(&empty);
	return text;
}

void table_add_nodes_of(struct table *table, struct row task, bool folds)
{
	folds = folds && frame_has_many_empty_nodes(task.frame);
	array_for_each(node, &task.frame->nodes) {
		task.node = node;
		task.text = NULL;
		if (folds && node_is_empty(&node->node)) {
			if (task.process || table->empty_nodes)
				continue;
			task.text = table->empty_nodes = describe_empty_nodes(task.frame);
		}
		array_append(&table->rows, task);
	}
}

void table_add_nodes(struct table *table, const struct model *model,
		     const struct selection *selection)
{
	table_add_nodes_of(table,
			   (struct row){ .frame = model->frame, .activity = &model->machine },
			   selection->folds_empty_nodes);
}

void table_add_devices(struct table *table, const struct model *model,
		       const struct selection *selection)
{
	(void)selection;
	array_for_each(device, &model->frame->devices)
		array_append(&table->rows, (struct row){ model->frame, .device = device });
}

void table_add_task_groups(struct table *table, const struct model *model,
			   const struct selection *selection)
{
	struct idmap indexes = { 0 };

	for (size_t i = 0; i < model->frame->processes.count; i++) {
		const struct frame_process *process = &model->frame->processes.items[i];

		if (model->processes[i] && selection_includes(selection, process))
			task_groups_add(&table->task_groups, &indexes, process, model->processes[i],
					selection->group_by);
	}
	idmap_free(&indexes);
	array_for_each(group, &table->task_groups)
		array_append(&table->rows,
			     (struct row){ model->frame, group->first, .activity = &group->activity,
					   .task_group = group });
}

void table_add_findings(struct table *table, const struct model *model,
			const struct selection *selection)
{
	struct advice_query query = selection->advice;

	query.scope = selection->scope;
	advice_find(&table->findings, model, &query);
	table->commands = ecalloc(table->findings.count, sizeof(*table->commands));
	array_for_each(finding, &table->findings) {
		char *command = table->commands[finding - table->findings.items];
		ptrdiff_t process = finding->kind == FINDING_MACHINE
					    ? -1
					    : model_find_process(model, finding->subject.task);

		actions_format(&finding->actions, command);
		array_append(
			&table->rows,
			(struct row){ model->frame,
				      process < 0 ? NULL : &model->frame->processes.items[process],
				      .finding = finding, .text = command });
	}
}

void table_add_traffic(struct table *table, const struct model *model,
		       const struct selection *selection)
{
	(void)selection;
	array_for_each(traffic, &model->traffics)
		if (traffic->key.scope != SCOPE_CACHES)
			array_append(&table->rows,
				     (struct row){ model->frame, .traffic = traffic });
}

void table_add_caches(struct table *table, const struct model *model,
		      const struct selection *selection)
{
	(void)selection;
	array_for_each(traffic, &model->traffics)
		for (size_t source = 0; traffic->key.scope == SCOPE_CACHES && source < L3_SOURCES;
		     source++)
			if ((!source || traffic->present >> (QUANTITY_MISSES + source) & 1))
				array_append(&table->rows,
					     (struct row){ model->frame, .traffic = traffic,
							   .depth = source });
}

const struct frame *table_frame(const struct table *table)
{
	return table->rows.count ? table->rows.items[0].frame : table->frame;
}

/* On the screen it goes by what the machine can count, since samples may come late. */
bool table_shows(const struct table *table, enum column_id id)
{
	const struct frame *frame = table_frame(table);
	enum diagnosed method =
		column_is_dead(COLUMN_LMA, frame) ? DIAGNOSES_ESTIMATES : DIAGNOSES_COUNTS;

	if (!table->is_on_screen || (columns[id].diagnoses && !column_suits(COLUMN_CPU_S, frame)))
		return column_suits(id, frame) &&
		       !(table->is_on_screen && column_is_dead(id, frame));
	if (columns[id].diagnoses)
		return id == table->sorted_by ||
		       (table->shows_diagnostics && columns[id].diagnoses == method);
	/* Without these two, the list per instruction would look like the home screen. */
	if (id == table->sorted_by || id == COLUMN_REMOTE_PCT ||
	    ((id == COLUMN_RPI || id == COLUMN_LPI) && !column_is_in(table->columns, COLUMN_RMA)))
		return column_suits(id, frame);
	return column_suits(id, frame) && !column_is_dead(id, frame);
}

bool table_knows(const struct table *table, enum column_id id)
{
	array_for_each(row, &table->rows) {
		struct value value = columns[id].get(row);

		if (value_is_known(&value))
			return true;
	}
	return false;
}

void table_free(struct table *table)
{
	array_for_each(fold, &table->folds)
		fold_free(*fold);
	array_free(&table->folds);
	free(table->own_columns);
	table->own_columns = NULL;
	array_free(&table->rows);
	sample_groups_free(&table->groups);
	array_free(&table->task_groups);
	findings_free(&table->findings);
	text_replace(&table->empty_nodes, NULL);
	free(table->commands);
	table->commands = NULL;
}
