#include "narrow.h"

#include "frame/trim.h"
#include "view/table.h"

static int keep_sharers(bool *kept, const struct model *model, const struct scope *scope)
{
	size_t count = model->frame->profile->processes.count;
	bool *sharers = calloc(count + 1, sizeof(*sharers));
	struct sample_filter filter;
	int rc = sample_filter_of_scope(&filter, model, scope);

	rc = rc ?: sharers ? samples_mark_sharers(&filter, sharers) : -ENOMEM;
	for (size_t i = 0; !rc && i < count; i++)
		if (sharers[i] && model->sampled_processes[i] >= 0)
			kept[model->sampled_processes[i]] = true;
	sample_filter_free(&filter);
	free(sharers);
	return rc;
}

struct frame *narrow_to_scope(struct model *model, const struct scope *scope,
			      const struct idmap *known)
{
	struct frame *frame = model->frame;
	bool *kept = NULL;
	int rc = 0;

	if (!scope_is_everything(scope)) {
		kept = calloc(frame->processes.count + 1, sizeof(*kept));
		for (size_t i = 0; kept && i < frame->processes.count; i++)
			kept[i] = scope_includes(scope, &frame->processes.items[i]) ||
				  idmap_get(known, task_key_number(frame->processes.items[i].key));
		rc = !kept ? -ENOMEM : frame->profile ? keep_sharers(kept, model, scope) : 0;
	}
	model_dissolve(model);
	rc = rc ?: frame_trim(frame, kept);
	free(kept);
	if (!rc)
		return frame;
	frame_free(frame);
	return NULL;
}
