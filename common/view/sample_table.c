/* Tables whose rows are groups of samples. */
#include "view/table.h"

static const struct frame_process nobody = { .name = { "(no task)", true }, .uid = NO_UID };

void sample_filter_init(struct sample_filter *filter, const struct model *model,
			const struct selection *selection, struct task_key process)
{
	const struct frame *frame = model->frame;
	size_t count = frame->profile ? frame->profile->processes.count : 0;
	bool *included = ecalloc(count, sizeof(*included));

	*filter = (struct sample_filter){ .model = model,
					  .processes = included,
					  .event = selection->event };
	for (size_t i = 0; i < count; i++) {
		ptrdiff_t at = model->sampled_processes[i];

		included[i] =
			at >= 0 && selection_includes(selection, &frame->processes.items[at]) &&
			(!process.id || task_key_equal(process, frame->processes.items[at].key));
	}
}

void sample_filter_of_scope(struct sample_filter *filter, const struct model *model,
			    const struct scope *scope)
{
	sample_filter_init(filter, model, &(struct selection){ .scope = scope },
			   (struct task_key){ 0 });
}

void sample_filter_pool(struct sample_filter *filter, struct table *table, enum group_by by)
{
	const struct model *model = filter->model;
	size_t count = model->frame->profile ? model->frame->profile->processes.count : 0;
	uint32_t *firsts = ecalloc(count, sizeof(*firsts));
	struct idmap indexes = { 0 };

	filter->pools = ecalloc(count, sizeof(*filter->pools));
	for (uint32_t i = 0; i < count; i++) {
		ptrdiff_t at = model->sampled_processes[i];
		size_t known = table->task_groups.count, group;

		filter->processes[i] = filter->processes[i] && model->processes[at];
		if (!filter->processes[i])
			continue;
		group = task_groups_add(&table->task_groups, &indexes,
					&model->frame->processes.items[at], model->processes[at],
					by);
		if (group == known)
			firsts[group] = i;
		filter->pools[i] = firsts[group];
	}
	idmap_free(&indexes);
	free(firsts);
}

void sample_filter_add_nobody(struct sample_filter *filter, const struct scope *scope)
{
	const struct profile *profile = filter->model->frame->profile;

	if (!profile || !scope_is_everything(scope) || filter->model->frame->is_narrowed)
		return;
	for (size_t i = 0; i < profile->processes.count; i++)
		filter->processes[i] |= filter->model->sampled_processes[i] < 0;
}

void sample_filter_free(struct sample_filter *filter)
{
	free(filter->processes);
	free(filter->pools);
	filter->processes = NULL;
	filter->pools = NULL;
}

/* For a pool, whose first process is that of its rows. */
static void link_task_groups(struct table *table)
{
	struct idmap by_first = { 0 };

	array_for_each(group, &table->task_groups)
		idmap_put(&by_first, (uintptr_t)group->first, group);
	array_for_each(row, &table->rows)
		row->task_group = idmap_get(&by_first, (uintptr_t)row->process);
	idmap_free(&by_first);
}

void table_add_groups(struct table *table, sample_grouper *group_samples,
		      const struct sample_filter *filter)
{
	const struct model *model = filter->model;

	if (model->frame->profile)
		group_samples(&table->groups, filter);
	array_reserve(&table->rows, table->groups.count);
	array_for_each(group, &table->groups) {
		ptrdiff_t process = group->key.process == NO_ENTRY
					    ? -1
					    : model->sampled_processes[group->key.process];

		table->rows.items[table->rows.count++] = (struct row){
			.frame = model->frame,
			.process = process < 0 ? &nobody : &model->frame->processes.items[process],
			.group = group,
		};
	}
	if (filter->pools)
		link_task_groups(table);
}
