#include "context.h"

#include "cpu_lists.h"
#include "model/node_kind.h"
#include <string.h>

#define ENOUGH_SAMPLES 50
/* A large service takes several intervals to read, so only the leader's binding must be new. */
#define MAX_MEMBER_AGE_NS (70 * NS_PER_S)

static void keep_larger(struct node_share *best, const struct frame_node *node, double amount)
{
	if (amount > best->share)
		*best = (struct node_share){ node, amount };
}

static void name_subject(struct rule_context *context, const struct service *service)
{
	struct finding_subject *subject = &context->subject;
	const char *name = context->leader->name.text;

	if (context->owner.kind)
		snprintf(subject->group, sizeof(subject->group), "%s", context->owner.name);
	else if (service->members.count > 1)
		snprintf(subject->group, sizeof(subject->group), "%s (%d)", name,
			 (int)service->key);
	if (subject->pids.count < 2)
		snprintf(context->name, sizeof(context->name), "%s", name);
	else
		snprintf(context->name, sizeof(context->name), "%.80s (%zu processes)",
			 context->owner.kind && subject->service ? subject->group : name,
			 subject->pids.count);
}

static void find_subject(struct rule_context *context, const struct service *service)
{
	struct finding_subject *subject = &context->subject;

	subject->has_exited = true;
	array_for_each(member, context->members)
		subject->has_exited &= !process_is_live(member_at(context, member));
	array_for_each(member, context->members) {
		const struct frame_process *process = member_at(context, member);

		if (process->key.id < 1 || (!subject->has_exited && !process_is_live(process)))
			continue;
		context->leader = context->leader ?: process;
		array_append(&subject->pids, process->key.id);
	}
	ids_sort(&subject->pids);
	context->leader = context->leader ?: member_at(context, context->members->items);
	context->owner = service_owner_of(context->leader);
	subject->task = context->leader->key;
	subject->name = context->leader->name;
	subject->is_command = context->leader->in_command;
	subject->service = context->members->count == service->members.count ? service->key : 0;
	context->is_whole = subject->service && !service->is_narrowed;
	name_subject(context, service);
}

static bool has_one_thread(const struct frame *frame, int process)
{
	size_t threads = 0;

	array_for_each(thread, &frame->threads)
		threads += thread->process == (uint32_t)process;
	return threads == 1;
}

static void find_binding(struct rule_context *context, uint64_t max_age_ns)
{
	static const struct affinity unknown;
	const struct frame *frame = context->model->frame;

	context->affinity =
		context->leader->placement ? &context->leader->placement->affinity : &unknown;
	context->knows_binding = context->knows_threads = true;
	array_for_each(member, context->members) {
		const struct frame_process *process = member_at(context, member);
		const struct placement *placement = process->placement;

		if (!process_is_live(process))
			continue;
		if (!placement || !placement->affinity.cpus ||
		    excess(frame->end_ns, placement->binding_ns ?: placement->read_ns) >
			    (process == context->leader ? max_age_ns
							: MAX(max_age_ns, MAX_MEMBER_AGE_NS))) {
			context->knows_binding = false;
			continue;
		}
		context->knows_threads &=
			placement->affinity.has_all_threads ||
			(context->members->count == 1 && has_one_thread(frame, *member));
		context->is_pinned |=
			placement->affinity.threads_differ ||
			strcmp(placement->affinity.cpus, context->affinity->cpus ?: "") != 0;
	}
}

static void find_uses(struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	const struct pooled_memory *memory = &context->memory;
	uint64_t samples = 0;
	double whole = 0;

	context->uses = ecalloc(frame->nodes.count, sizeof(*context->uses));
	context_for_each_entry(entry, context)
	{
		const struct frame_node *node = frame_find_node(frame, entry->key.memory_node);

		if (!node || entry->key.locality == LOCALITY_NONE)
			continue;
		context->uses[index_of(context, node)] += entry->sum.weight;
		samples += entry->sum.samples;
	}
	context->is_use_sampled = samples >= ENOUGH_SAMPLES;
	for (size_t i = 0; i < frame->nodes.count; i++) {
		if (!context->is_use_sampled)
			context->uses[i] =
				(double)(memory->total.data_bytes ? memory->nodes[i].data_bytes
								  : memory->nodes[i].bytes);
		whole += context->uses[i];
	}
	array_for_each(node, &frame->nodes) {
		double share = context->uses[index_of(context, node)] /= whole ?: 1;

		keep_larger(&context->hot, node, share);
		if (node != context->runs.node && !context_is_fast_memory(context, node))
			keep_larger(&context->far, node, share);
	}
	/* With two nodes, what is remote can be in only one place. */
	if (!context->far.node && context->runs.node && frame->nodes.count == 2)
		context->far.node = &frame->nodes.items[context->runs.node == frame->nodes.items];
}

void context_init(struct rule_context *context, const struct model *model,
		  const struct service *service, const struct ids *members, uint64_t max_age_ns)
{
	const struct frame *frame = model->frame;

	*context = (struct rule_context){ model, .members = members };
	array_for_each(member, members) {
		if (model->processes[*member])
			activity_add_by_node(&context->activity, model->processes[*member]);
		context->migrated_bytes +=
			member_at(context, member)->pages_migrated * frame->page_bytes;
	}
	context->busy_cpus = busy_cpus_of(frame, &context->activity.total);
	context->remote_pct = activity_remote_percent(frame, &context->activity);
	array_for_each(node, &frame->nodes)
		keep_larger(&context->runs, node, context_time_on(context, node));
	find_subject(context, service);
	find_binding(context, max_age_ns);
	context->memory = pooled_memory_of(frame, members, context->subject.has_exited, max_age_ns);
	find_uses(context);
}

void context_free(struct rule_context *context)
{
	array_free(&context->subject.pids);
	array_free(&context->activity.nodes);
	pooled_memory_free(&context->memory);
	free(context->uses);
}

const struct frame_node *context_home(const struct rule_context *context)
{
	return context->runs.share >= MAJORITY ? context->runs.node : NULL;
}

double context_time_on(const struct rule_context *context, const struct frame_node *node)
{
	return busy_cpus_of(context->model->frame, activity_on(&context->activity, node->node.id)) /
	       (context->busy_cpus ?: 1);
}

struct sample_sum context_bounced(const struct rule_context *context)
{
	struct sample_sum bounced = { 0 };

	context_for_each_entry(entry, context)
	{
		if (entry->key.is_hitm && entry->key.locality == LOCALITY_REMOTE)
			sample_sum_add(&bounced, &entry->sum);
	}
	return bounced;
}

bool context_may_leave(const struct rule_context *context, const struct frame_node *node)
{
	array_for_each(other, &context->model->frame->nodes)
		if (other != node && count_cpus_on(other, context->affinity->cpus))
			return true;
	return false;
}

bool context_is_fast_memory(const struct rule_context *context, const struct frame_node *node)
{
	const struct frame *frame = context->model->frame;

	if (node_speed_of(frame, node) != SPEED_FASTER)
		return false;
	array_for_each(cpus, &frame->nodes)
		if ((cpus == context->runs.node ||
		     (!context_home(context) && context_time_on(context, cpus))) &&
		    node_is_nearest(frame, cpus, node))
			return true;
	return false;
}

const struct frame_node *context_shut_out(const struct rule_context *context, const char *nodes)
{
	struct node_share busiest = { 0 };

	array_for_each(node, &context->model->frame->nodes)
		if (node->node.memory[MEMORY_TOTAL] && !list_has(nodes, node->node.id))
			keep_larger(&busiest, node, context_time_on(context, node));
	return busiest.share >= GOOD_PART ? busiest.node : NULL;
}

const char *context_policy_nodes(const struct rule_context *context)
{
	const char *policy = context->memory.policy, *colon = strchr(policy, ':');

	/* A list that the kernel has truncated would seem to shut out its last nodes. */
	return colon && strlen(policy) < POLICY_SIZE - 1 ? colon + 1 : NULL;
}

bool context_is_interleaved(const struct rule_context *context)
{
	return strstr(context->memory.policy, "interleave");
}

/* A whole service may have had a few more processes when its pages were read. */
static bool has_outside_users(const struct rule_context *context, const struct segment *segment)
{
	size_t own = context->subject.pids.count;

	if (!context->is_whole || own < 2)
		return segment->other_users >= own;
	return segment->other_users != SOME_USERS && segment->other_users >= own + 1 + own / 10;
}

bool context_shares_much(const struct rule_context *context)
{
	double bytes = 0;

	array_for_each(segment, &context->memory.segments)
		if (segment->kind != SEGMENT_CODE && has_outside_users(context, segment))
			bytes += (double)segment->bytes;
	return bytes > GOOD_PART * (double)context->memory.total.bytes;
}

const struct held_device *context_device_on(const struct rule_context *context,
					    const struct frame_node *node)
{
	array_for_each(member, context->members) {
		const struct placement *placement = member_at(context, member)->placement;

		for (size_t i = 0; placement && i < placement->devices.count; i++)
			if (!node || placement->devices.items[i].node == node->node.id)
				return &placement->devices.items[i];
	}
	return NULL;
}

/* The share of its samples on the file's node that are in the file, or -1 if they do not tell. */
static double sampled_share_of(const struct rule_context *context, const struct segment *file)
{
	const struct profile *profile = context->model->frame->profile;
	double in_file = 0, whole = 0;

	context_for_each_entry(entry, context)
	{
		const struct profile_area *area =
			entry->key.area == NO_ENTRY ? NULL : &profile->areas.items[entry->key.area];

		if (!area || area->key.kind != AREA_MAPPING ||
		    entry->key.locality == LOCALITY_NONE || entry->key.memory_node != file->node)
			continue;
		whole += entry->sum.weight;
		in_file += strcmp(area->name, file->name) ? 0 : entry->sum.weight;
	}
	return context->is_use_sampled && whole && !profile->lacks_data_mappings ? in_file / whole
										 : -1;
}

const struct segment *context_hot_file(const struct rule_context *context,
				       const struct frame_node *node)
{
	array_for_each(segment, &context->memory.segments) {
		double share;

		if (segment->kind != SEGMENT_FILE || segment->node != node->node.id ||
		    !segment->name)
			continue;
		share = sampled_share_of(context, segment);
		if (share < 0)
			share = (double)segment->bytes /
				(double)MAX(
					context->memory.nodes[index_of(context, node)].data_bytes,
					1);
		if (share > 0.5)
			return segment;
	}
	return NULL;
}
