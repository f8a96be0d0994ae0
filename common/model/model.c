#include "model/model.h"

static const struct usage nothing;

static struct activity *activity_in(struct activity **slot)
{
	if (!*slot)
		*slot = ecalloc(1, sizeof(**slot));
	return *slot;
}

static struct node_activity *part_on(struct activity *activity, int node)
{
	struct node_activity *part;

	array_for_each(entry, &activity->nodes)
		if (entry->node == node)
			return entry;
	part = array_push(&activity->nodes);
	part->node = node;
	return part;
}

static void add_usage(struct activity *activity, const struct frame_usage *usage)
{
	usage_add(&activity->total, &usage->usage);
	usage_add(&part_on(activity, usage->node)->usage, &usage->usage);
}

static void add_entry(struct activity *activity, const struct hist_entry *entry)
{
	sampled_add_entry(&activity->sampled, entry);
	sampled_add_entry(&part_on(activity, entry->key.cpu_node)->sampled, entry);
}

static void find_sampled_processes(struct model *model)
{
	const struct profile *profile = model->frame->profile;
	struct idmap indexes = { 0 };
	size_t missing = 0;

	model->sampled_processes =
		ecalloc(profile->processes.count, sizeof(*model->sampled_processes));
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		model->sampled_processes[i] = -1;
		missing += profile_process_key(profile, i).id != 0;
		idmap_put_index(&indexes, task_key_number(profile_process_key(profile, i)), i);
	}
	/* What has samples has nearly always run, so the idle ones are seldom looked at. */
	for (int idle = 0; idle <= !!missing; idle++) {
		for (size_t i = 0; i < model->frame->processes.count; i++) {
			const struct task_key *key = &model->frame->processes.items[i].key;
			ptrdiff_t at = (model->processes[i] == NULL) == idle
					       ? idmap_get_index(&indexes, task_key_number(*key))
					       : -1;

			if (at < 0)
				continue;
			missing -= key->id && model->sampled_processes[at] < 0;
			model->sampled_processes[at] = (ptrdiff_t)i;
		}
	}
	idmap_free(&indexes);
}

static uint64_t thread_number(size_t process, pid_t tid)
{
	return (uint64_t)process << 32 | (uint32_t)tid;
}

static void add_samples(struct model *model)
{
	const struct frame *frame = model->frame;
	struct idmap threads = { 0 };

	model->entries_before =
		ecalloc(frame->profile->entries.count, sizeof(*model->entries_before));
	find_sampled_processes(model);
	for (size_t i = 0; i < frame->threads.count; i++) {
		const struct frame_thread *thread = &frame->threads.items[i];

		if (model->threads[i])
			idmap_put_index(&threads, thread_number(thread->process, thread->key.id),
					i);
	}
	for (size_t i = 0; i < frame->profile->entries.count; i++) {
		const struct hist_entry *entry = &frame->profile->entries.items[i];
		ptrdiff_t process = model->sampled_processes[entry->key.process];
		ptrdiff_t thread =
			idmap_get_index(&threads, thread_number((size_t)process, entry->key.tid));

		if (entry->key.event < SAMPLED_LOAD)
			continue;
		add_entry(&model->machine, entry);
		if (process >= 0) {
			add_entry(activity_in(&model->processes[process]), entry);
			model->entries_before[i] = model->processes[process]->last_entry;
			model->processes[process]->last_entry = (uint32_t)i + 1;
		}
		if (thread >= 0)
			add_entry(model->threads[thread], entry);
	}
	idmap_free(&threads);
}

struct model *model_build(const struct frame *frame)
{
	static _Atomic uint64_t built;
	struct model *model = ecalloc(1, sizeof(*model));

	model->number = ++built;
	model_attach(model, frame);
	model->processes = ecalloc(frame->processes.count, sizeof(*model->processes));
	model->threads = ecalloc(frame->threads.count, sizeof(*model->threads));
	array_for_each(usage, &frame->usages) {
		uint32_t process = frame->threads.items[usage->thread].process;

		if (!frame->has_merged_threads)
			add_usage(activity_in(&model->threads[usage->thread]), usage);
		add_usage(activity_in(&model->processes[process]), usage);
	}
	if (frame->profile)
		add_samples(model);
	model_share_traffic(model);
	return model;
}

const struct frame *model_detach(struct model *model)
{
	const struct frame *frame = model->frame;

	array_free(&model->traffics);
	model->frame = NULL;
	return frame;
}

void model_attach(struct model *model, const struct frame *frame)
{
	model->frame = frame;
	traffics_build(&model->traffics, frame);
}

static void free_activities(struct activity **activities, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (activities[i]) {
			array_free(&activities[i]->nodes);
			free(activities[i]);
		}
	}
	free(activities);
}

void model_free(struct model *model)
{
	if (!model)
		return;
	free_activities(model->processes, model->frame->processes.count);
	free_activities(model->threads, model->frame->threads.count);
	array_free(&model->machine.nodes);
	free(model->sampled_processes);
	free(model->entries_before);
	array_free(&model->traffics);
	free(model);
}

const struct usage *activity_total(const struct activity *activity)
{
	return activity ? &activity->total : &nothing;
}

const struct usage *activity_on(const struct activity *activity, int node)
{
	for (size_t i = 0; activity && i < activity->nodes.count; i++)
		if (activity->nodes.items[i].node == node)
			return &activity->nodes.items[i].usage;
	return &nothing;
}

struct figure sampled_remote_percent(const struct frame *frame, const struct sampled *sampled)
{
	struct figure figure = metric_sampled_remote_percent(&sampled->remote, &sampled->local);

	if (frame_has_estimates(frame))
		return sampled_estimate(sampled).remote_pct;
	/* Tasks are ranked by it, with no count of samples in sight. */
	return figure.state == FIGURE_KNOWN && !figure.is_estimate
		       ? figure
		       : (struct figure){ FIGURE_UNKNOWN };
}

struct figure activity_remote_percent(const struct frame *frame, const struct activity *activity)
{
	struct figure counted =
		metric_remote_percent((struct measured){ &activity->total, frame->task_counters });

	return counted.state == FIGURE_UNKNOWN ? sampled_remote_percent(frame, &activity->sampled)
					       : counted;
}

void activity_add(struct activity *sum, const struct activity *more)
{
	usage_add(&sum->total, &more->total);
	sampled_add(&sum->sampled, &more->sampled);
}

void activity_add_by_node(struct activity *sum, const struct activity *more)
{
	activity_add(sum, more);
	array_for_each(part, &more->nodes) {
		usage_add(&part_on(sum, part->node)->usage, &part->usage);
		sampled_add(&part_on(sum, part->node)->sampled, &part->sampled);
	}
}

struct sampled activity_sampled(const struct activity *activity, int node)
{
	if (activity && node == NO_NODE)
		return activity->sampled;
	for (size_t i = 0; activity && i < activity->nodes.count; i++)
		if (activity->nodes.items[i].node == node)
			return activity->nodes.items[i].sampled;
	return (struct sampled){ 0 };
}

const struct hist_entry *model_next_entry(const struct model *model, const struct activity *process,
					  const struct hist_entry *entry)
{
	uint32_t number =
		entry ? model->entries_before[entry - model->frame->profile->entries.items]
		      : process->last_entry;

	return number ? &model->frame->profile->entries.items[number - 1] : NULL;
}

ptrdiff_t model_find_process(const struct model *model, struct task_key key)
{
	array_for_each(process, &model->frame->processes)
		if (task_key_equal(process->key, key))
			return process - model->frame->processes.items;
	return -1;
}

ptrdiff_t model_find_thread(const struct model *model, size_t process, pid_t tid)
{
	array_for_each(thread, &model->frame->threads)
		if (thread->process == process && thread->key.id == tid)
			return thread - model->frame->threads.items;
	return -1;
}
