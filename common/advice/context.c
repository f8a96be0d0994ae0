#include "context.h"

#include "base/util.h"
#include <string.h>

#define ENOUGH_SAMPLES 50
/* Of a node's free memory, which the kernel will not let go to the last page. */
#define USABLE 0.9

static double sampled_weight_on(const struct rule_context *context, int node, uint64_t *samples)
{
	double weight = 0;

	for (const struct hist_entry *entry = NULL;
	     (entry = model_next_entry(context->model, context->activity, entry));) {
		if (entry->key.memory_node != node || entry->key.locality == LOCALITY_NONE)
			continue;
		weight += entry->sum.weight;
		*samples += entry->sum.samples;
	}
	return weight;
}

static void keep_larger(struct node_share *best, const struct frame_node *node, double amount)
{
	if (amount > best->share)
		*best = (struct node_share){ node, amount };
}

static void find_memory(struct rule_context *context, bool by_samples)
{
	uint64_t samples = 0;
	double whole = 0;

	context->hot = context->far = (struct node_share){ 0 };
	array_for_each(node, &context->model->frame->nodes) {
		double amount = 0;

		if (by_samples)
			amount = sampled_weight_on(context, node->node.id, &samples);
		else if (context->residency)
			amount = (double)residency_on(context->residency, node->node.id);
		whole += amount;
		keep_larger(&context->hot, node, amount);
		if (node != context->runs.node)
			keep_larger(&context->far, node, amount);
	}
	context->hot.share /= whole ?: 1;
	context->far.share /= whole ?: 1;
	context->is_hot_sampled = samples >= ENOUGH_SAMPLES;
}

static double busy_cpus(const struct frame *frame, const struct usage *usage)
{
	return frame->access == ACCESS_SAMPLES
		       ? (double)usage->samples / (double)MAX(frame->samples, 1)
		       : (double)usage->cpu_ns / (double)MAX(frame->interval_ns, 1);
}

struct rule_context context_of(const struct model *model, size_t index)
{
	static const struct affinity unknown;
	const struct frame *frame = model->frame;
	const struct placement *placement = frame->processes.items[index].placement;
	const struct activity *activity = model->processes[index];
	struct rule_context context = {
		model,
		&frame->processes.items[index],
		activity,
		placement && !placement->failure ? &placement->residency : NULL,
		placement ? &placement->affinity : &unknown,
		busy_cpus(frame, &activity->total),
		activity_remote_percent(frame, activity),
	};

	array_for_each(part, &activity->nodes)
		if (frame_find_node(frame, part->node))
			keep_larger(&context.runs, frame_find_node(frame, part->node),
				    busy_cpus(frame, &part->usage) / context.busy_cpus);
	find_memory(&context, true);
	if (!context.is_hot_sampled)
		find_memory(&context, false);
	/* With two nodes, what is remote can be in only one place. */
	if (!context.far.node && context.runs.node && frame->nodes.count == 2)
		context.far.node = &frame->nodes.items[context.runs.node == frame->nodes.items];
	return context;
}

const struct frame_node *context_home(const struct rule_context *context)
{
	return context->runs.share >= MAJORITY ? context->runs.node : NULL;
}

static uint64_t bytes_away_from(const struct rule_context *context, const struct frame_node *node)
{
	uint64_t bytes = 0;

	for (size_t i = 0; context->residency && i < context->residency->count; i++)
		if (context->residency->items[i].node != node->node.id)
			bytes += context->residency->items[i].bytes;
	return bytes;
}

bool context_has_room(const struct rule_context *context, const struct frame_node *node,
		      double reclaimable_bytes)
{
	/* A restart only prefers the node, and so cannot overfill it. */
	if (context->process->has_exited)
		return node->node.memory[MEMORY_TOTAL];
	return context->residency && node->node.memory[MEMORY_FREE] != UNKNOWN_BYTES &&
	       node->node.memory[MEMORY_TOTAL] &&
	       (double)bytes_away_from(context, node) <=
		       USABLE * ((double)node->node.memory[MEMORY_FREE] + reclaimable_bytes);
}

/* Whether a list such as "0-3,8" has @id; an unknown or bad one has all. */
static bool list_has(const char *list, int id)
{
	struct idset set = { 0 };
	bool has = !list || !*list || idset_parse_list(&set, list) < 0 || idset_has(&set, id);

	array_free(&set);
	return has;
}

bool context_memory_fits(const struct rule_context *context, const struct frame_node *node)
{
	return list_has(context->affinity->cpuset_nodes, node->node.id) &&
	       context_has_room(context, node, 0);
}

struct idset cpus_on(const struct frame_node *node, const char *list)
{
	struct idset online = { 0 }, listed = { 0 }, both = { 0 };
	bool has_all = !list || !*list || idset_parse_list(&listed, list) < 0;

	idset_parse_list(&online, node->node.online_cpus ?: "");
	idset_for_each(cpu, &online)
		if (has_all || idset_has(&listed, cpu))
			idset_add(&both, cpu);
	array_free(&listed);
	array_free(&online);
	return both;
}

size_t count_cpus_on(const struct frame_node *node, const char *list)
{
	struct idset cpus = cpus_on(node, list);
	size_t count = idset_size(&cpus);

	array_free(&cpus);
	return count;
}

bool context_threads_fit(const struct rule_context *context, const struct frame_node *node)
{
	const struct frame *frame = context->model->frame;
	double others = busy_cpus(frame, &node->total) -
			busy_cpus(frame, activity_on(context->activity, node->node.id)),
	       allowed = (double)count_cpus_on(node, context->affinity->cpuset_cpus);

	/* A little over, because an interval's times are not exactly whole CPUs. */
	return allowed && context->busy_cpus <= MIN(allowed, node->node.cpu_count - others) + 0.25;
}

const struct frame_node *context_shut_out(const struct rule_context *context, const char *nodes)
{
	const struct frame *frame = context->model->frame;
	struct node_share busiest = { 0 };

	array_for_each(node, &frame->nodes)
		if (node->node.memory[MEMORY_TOTAL] && !list_has(nodes, node->node.id))
			keep_larger(
				&busiest, node,
				busy_cpus(frame, activity_on(context->activity, node->node.id)) /
					context->busy_cpus);
	return busiest.share >= 1 - MAJORITY ? busiest.node : NULL;
}
