#include "view/replay_summary.h"

#include "base/util.h"
#include "getters.h"
#include "view/table.h"

static size_t slot_at(const struct replay_summary *summary, uint64_t ns)
{
	uint64_t since_ns = MIN(excess(ns, summary->start_ns), summary->length_ns);

	return MIN(share_of(SUMMARY_SLOTS, since_ns, summary->length_ns), SUMMARY_SLOTS - 1);
}

static void add_slot(struct summary_slot *sum, const struct summary_slot *more)
{
	sum->traffic = MAX(sum->traffic, more->traffic);
	sum->has_traffic |= more->has_traffic;
	sum->has_finding |= more->has_finding;
	sum->begins_finding |= more->begins_finding;
}

/* Not from the processes whose share is withheld, since the screen shows none for them. */
static struct summary_slot traffic_of(const struct model *model, const struct scope *scope)
{
	struct summary_slot slot = { 0 };
	struct table table = { 0 };
	double sum = 0;

	table_add_processes(&table, model, &(struct selection){ .scope = scope });
	array_for_each(row, &table.rows) {
		struct figure remote = row_remote_accesses(row);

		if (remote.state != FIGURE_KNOWN)
			continue;
		slot.has_traffic = true;
		sum += remote.number;
	}
	table_free(&table);
	slot.traffic = (float)MIN(sum / seconds_of(model->frame->interval_ns ?: 1), 1e30);
	return slot;
}

static bool has_seen(const struct findings *earlier, const struct finding *finding)
{
	array_for_each(known, earlier)
		if (finding_is_current(known) && known->kind == finding->kind &&
		    known->from.ns == finding->from.ns)
			return true;
	return false;
}

static void follow_findings(struct replay_summary *summary, struct summary_slot *slot,
			    const struct model *model, const struct scope *scope)
{
	struct findings earlier = { 0 };

	/* Only their times and states are read, which outlast the history. */
	array_for_each(finding, &summary->advice.findings)
		array_append(&earlier, *finding);
	advice_history_add(&summary->advice, model,
			   &(struct advice_query){ scope, FEW_CANDIDATES });
	array_for_each(finding, &summary->advice.findings) {
		if (finding->state != FINDING_SEEN)
			continue;
		slot->has_finding = true;
		slot->begins_finding |= !has_seen(&earlier, finding);
	}
	array_free(&earlier);
}

void replay_summary_add(struct replay_summary *summary, const struct timeline *timeline,
			const struct model *model, const struct scope *scope)
{
	const struct frame *frame = model->frame;
	struct summary_slot slot = traffic_of(model, scope);

	if (!summary->slots) {
		summary->slots = ecalloc(SUMMARY_SLOTS, sizeof(*summary->slots));
		summary->start_ns = timeline->start_ns;
		summary->length_ns = excess(timeline->end_ns, timeline->start_ns) ?: 1;
	}
	follow_findings(summary, &slot, model, scope);
	if (slot.begins_finding && summary->beginnings.count < MAX_SUMMARY_FINDINGS)
		array_append(&summary->beginnings, frame->end_ns);
	for (size_t i = slot_at(summary, excess(frame->end_ns, frame->interval_ns));
	     i <= slot_at(summary, excess(frame->end_ns, 1)); i++) {
		add_slot(&summary->slots[i], &slot);
		slot.begins_finding = false;
	}
}

struct summary_slot replay_summary_of(const struct replay_summary *summary, uint64_t from_ns,
				      uint64_t to_ns)
{
	struct summary_slot sum = { 0 };
	size_t first, end;

	/* The file may have grown since. */
	if (!summary->slots || from_ns >= summary->start_ns + summary->length_ns)
		return sum;
	first = slot_at(summary, from_ns);
	end = to_ns >= summary->start_ns + summary->length_ns ? SUMMARY_SLOTS
							      : slot_at(summary, to_ns);
	for (size_t i = first; i < MAX(end, first + 1); i++)
		add_slot(&sum, &summary->slots[i]);
	return sum;
}

uint64_t replay_summary_next_finding(const struct replay_summary *summary, uint64_t ns)
{
	array_for_each(beginning, &summary->beginnings)
		if (*beginning > ns)
			return *beginning;
	return summary->is_whole && summary->beginnings.count ? summary->beginnings.items[0] : 0;
}

void replay_summary_free(struct replay_summary *summary)
{
	free(summary->slots);
	array_free(&summary->beginnings);
	advice_history_free(&summary->advice);
}
