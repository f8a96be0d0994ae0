#include "view/folding.h"

#include "advice/service.h"
#include "base/util.h"
#include "getters.h"

static struct fold *add_fold(struct table *table)
{
	return *array_push(&table->folds) = ecalloc(1, sizeof(struct fold));
}

void table_fold_idle_kernel(struct table *table)
{
	const struct frame *frame = table_frame(table);
	struct activity sum = { 0 };
	size_t kept = 0, count;
	struct fold *fold;

	array_for_each(row, &table->rows) {
		if (!row->process->is_kernel || !row_is_idle(row))
			table->rows.items[kept++] = *row;
		else if (row->activity)
			activity_add_by_node(&sum, row->activity);
	}
	count = table->rows.count - kept;
	table->rows.count = kept;
	if (!count)
		return;
	fold = add_fold(table);
	fold->activity = sum;
	fold->process = (struct frame_process){ .key.id = NO_TASK, .is_kernel = true };
	snprintf(fold->label, sizeof(fold->label), "idle kernel (%zu)", count);
	array_append(&table->rows,
		     (struct row){ frame, &fold->process, .fold = fold,
				   .activity = sum.nodes.count ? &fold->activity : NULL });
}

static uint64_t work_of(const struct row *row)
{
	return activity_total(row->activity)->cpu_ns + activity_total(row->activity)->samples;
}

static void add_member(struct fold *fold, const struct row *row)
{
	const struct placement *placement = row->process->placement;

	if (!fold->members.count || work_of(row) > fold->most_work) {
		fold->process = *row->process;
		fold->most_work = work_of(row);
	}
	array_append(&fold->members, (int)(row->process - row->frame->processes.items));
	if (row->activity)
		activity_add_by_node(&fold->activity, row->activity);
	fold->has_run |= row->activity != NULL;
	if (row->process->has_exited)
		return;
	if (placement && !placement->failure)
		fold->placement.read_ns =
			MIN(placement->read_ns, fold->placement.read_ns ?: UINT64_MAX);
	else
		fold->lacks_placements = true;
}

static struct row row_of(struct fold *fold, const struct frame *frame)
{
	snprintf(fold->label, sizeof(fold->label), "%s (%zu)", fold->process.name.text,
		 fold->members.count);
	service_residency(&fold->placement.residency, frame, &fold->members);
	fold->process.placement = fold->placement.read_ns ? &fold->placement : NULL;
	return (struct row){ frame, &fold->process,
			     .activity = fold->has_run ? &fold->activity : NULL, .fold = fold };
}

void table_fold_services(struct table *table)
{
	struct idmap cache = { 0 }, firsts = { 0 };
	size_t kept = 0;

	array_for_each(row, &table->rows) {
		uint64_t service = service_key_of(&cache, row->process);
		ptrdiff_t at = service ? idmap_get_index(&firsts, service) : -1;
		struct row *first;

		if (at < 0) {
			if (service)
				idmap_put_index(&firsts, service, kept);
			table->rows.items[kept++] = *row;
			continue;
		}
		first = &table->rows.items[at];
		if (!first->fold) {
			first->fold = add_fold(table);
			first->fold->service = service;
			add_member(first->fold, first);
		}
		add_member(first->fold, row);
	}
	table->rows.count = kept;
	array_for_each(row, &table->rows)
		if (row->fold && row->fold->service)
			*row = row_of(row->fold, row->frame);
	idmap_free(&cache);
	idmap_free(&firsts);
}

void table_keep_service(struct table *table, uint64_t service)
{
	struct idmap cache = { 0 };
	size_t kept = 0;

	array_for_each(row, &table->rows)
		if (service_key_of(&cache, row->process) == service)
			table->rows.items[kept++] = *row;
	table->rows.count = kept;
	idmap_free(&cache);
}

void fold_free(struct fold *fold)
{
	array_free(&fold->members);
	array_free(&fold->activity.nodes);
	placement_free(&fold->placement);
	free(fold);
}
