#include "engine/spe_owner.h"

#include <string.h>

void switch_history_add(struct switch_history *history, const struct record *record)
{
	struct presence presence = {
		record->time_ns,
		record->pid,
		record->tid,
		record->cpu,
		.is_arrival = record->kind == RECORD_SWITCH_IN,
		.is_leaving = record->kind == RECORD_SWITCH_OUT,
	};

	/* Nobody is known to have run just before or after a loss. */
	if (record->kind == RECORD_LOST)
		presence = (struct presence){ record->time_ns, ID_RELEASED, ID_RELEASED, -1 };
	else if (record->kind != RECORD_SAMPLE && !presence.is_arrival && !presence.is_leaving)
		return;
	array_append(history, presence);
}

void switch_history_trim(struct switch_history *history, size_t count)
{
	if (history->count <= count)
		return;
	memmove(history->items, history->items + history->count - count,
		count * sizeof(*history->items));
	history->count = count;
	/* Who ran before it is no longer known. */
	history->items[0].is_arrival = true;
}

static bool has_happened(const struct presence *presence, uint64_t time_ns)
{
	return presence->time_ns < time_ns ||
	       (presence->time_ns == time_ns && presence->is_arrival);
}

static const struct presence *owner_at(const struct switch_history *history, uint64_t time_ns)
{
	const struct presence *seen = history->items;
	size_t next = 0, high = history->count;

	while (next < high) {
		size_t middle = next + (high - next) / 2;

		if (has_happened(&seen[middle], time_ns))
			next = middle + 1;
		else
			high = middle;
	}
	/* Whoever is seen next was running, unless that is its arrival. */
	if (next < history->count && !seen[next].is_arrival && seen[next].tid != ID_RELEASED)
		return &seen[next];
	if (next < history->count && seen[next].pid == ID_RELEASED && !seen[next].is_leaving)
		return NULL;
	return next && !seen[next - 1].is_leaving ? &seen[next - 1] : NULL;
}

void spe_make_record(struct record *record, const struct switch_history *history, uint64_t time_ns,
		     uint64_t ip, pid_t tid, int cpu)
{
	const struct presence *owner = NULL;

	if (history && time_ns && (tid < 0 || cpu < 0))
		owner = owner_at(history, time_ns);
	record->kind = RECORD_SAMPLE;
	record->time_ns = time_ns;
	record->pid = owner ? owner->pid : ID_RELEASED;
	record->tid = owner ? owner->tid : tid;
	record->cpu = owner && cpu < 0 ? owner->cpu : cpu;
	record->sample = (struct sample_fields){ .ip = ip };
}
