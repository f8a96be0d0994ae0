/*
 * Shares each socket's DRAM traffic out by the accesses to it. A remote access may have gone to any
 * other node with CPUs, and counts equally for each: that is exact with two.
 */
#include "model/model.h"

struct accesses {
	double local, remote;
};

/* For one of the frame's nodes. */
struct node_traffic {
	struct accesses all;
	double received;
	struct accesses bytes_each; /* of an access that its CPUs make */
};

static bool is_counted(const struct frame *frame)
{
	return frame->task_counters & COUNTER_BIT(COUNTER_RMA) &&
	       frame->task_counters & COUNTER_BIT(COUNTER_LMA);
}

static struct accesses accesses_of(const struct frame *frame, const struct usage *usage,
				   struct sampled sampled)
{
	if (is_counted(frame))
		return (struct accesses){ (double)usage->counts[COUNTER_LMA],
					  (double)usage->counts[COUNTER_RMA] };
	return (struct accesses){ sampled.local.weight, sampled.remote.weight };
}

/* False if some socket's traffic is not known. */
static bool price_accesses(struct node_traffic *shares, const struct model *model)
{
	const struct frame *frame = model->frame;
	const struct frame_node *nodes = frame->nodes.items;
	double all_remote = 0, all_prices = 0, others = -1;

	for (size_t i = 0; i < frame->nodes.count; i++) {
		shares[i].all = accesses_of(frame, &nodes[i].total,
					    activity_sampled(&model->machine, nodes[i].node.id));
		all_remote += shares[i].all.remote;
		others += nodes[i].node.cpu_count > 0;
	}
	for (size_t i = 0; i < frame->nodes.count; i++)
		if (nodes[i].node.cpu_count)
			shares[i].received =
				shares[i].all.local +
				(others > 0 ? (all_remote - shares[i].all.remote) / others : 0);
	for (size_t i = 0; i < frame->nodes.count; i++) {
		struct figure bytes = traffic_bytes(traffics_find(
			&model->traffics, SCOPE_SOCKET, nodes[i].node.socket, MEDIUM_DRAM));
		double received = 0;

		if (!nodes[i].node.cpu_count)
			continue;
		if (bytes.state != FIGURE_KNOWN)
			return false;
		for (size_t j = 0; j < frame->nodes.count; j++)
			received += nodes[j].node.socket == nodes[i].node.socket
					    ? shares[j].received
					    : 0;
		shares[i].bytes_each.local = received ? bytes.number / received : 0;
		all_prices += shares[i].bytes_each.local;
	}
	for (size_t i = 0; others > 0 && i < frame->nodes.count; i++)
		shares[i].bytes_each.remote = (all_prices - shares[i].bytes_each.local) / others;
	return true;
}

static void estimate(struct activity *activity, const struct frame *frame,
		     const struct node_traffic *shares)
{
	struct measured measured = { &activity->total, frame->task_counters };
	struct figure sampled =
		metric_sampled_remote_percent(&activity->sampled.remote, &activity->sampled.local);

	if (is_counted(frame) ? metric_count(measured, COUNTER_RMA).state != FIGURE_KNOWN ||
					metric_count(measured, COUNTER_LMA).state != FIGURE_KNOWN
			      : sampled.state != FIGURE_KNOWN || sampled.is_estimate)
		return;
	activity->dram_bytes = (struct figure){ FIGURE_KNOWN, .is_estimate = true };
	array_for_each(part, &activity->nodes) {
		const struct frame_node *node = frame_find_node(frame, part->node);
		struct accesses made = accesses_of(frame, &part->usage, part->sampled);
		struct accesses each = node ? shares[node - frame->nodes.items].bytes_each
					    : (struct accesses){ 0 };

		activity->dram_bytes.number += made.local * each.local + made.remote * each.remote;
	}
}

static void estimate_each(struct activity **activities, size_t count, const struct frame *frame,
			  const struct node_traffic *shares)
{
	for (size_t i = 0; i < count; i++)
		if (activities[i])
			estimate(activities[i], frame, shares);
}

void model_share_traffic(struct model *model)
{
	const struct frame *frame = model->frame;
	struct node_traffic *shares;

	/* A share of time is no share of accesses. */
	if (!model->traffics.count || (!is_counted(frame) && frame_has_estimates(frame)))
		return;
	shares = ecalloc(frame->nodes.count, sizeof(*shares));
	if (price_accesses(shares, model)) {
		estimate_each(model->processes, frame->processes.count, frame, shares);
		estimate_each(model->threads, frame->threads.count, frame, shares);
	}
	free(shares);
}
