/* Questions about columns and lists of them. */
#include "view/column.h"

#include <string.h>

enum column_id column_find(const enum column_id *list, const char *key)
{
	for (const enum column_id *id = list; *id; id++)
		if (!strcasecmp(columns[*id].key, key))
			return *id;
	while (*list && (!*key || strcasecmp(columns[*list].title, key) != 0))
		list++;
	return *list;
}

bool column_is_in(const enum column_id *list, enum column_id id)
{
	while (*list && *list != id)
		list++;
	return *list;
}

unsigned int columns_needs(const enum column_id *list)
{
	unsigned int needs = 0;

	for (; *list; list++)
		needs |= columns[*list].needs;
	return needs;
}

bool column_suits(enum column_id id, const struct frame *frame)
{
	return !columns[id].suits || columns[id].suits(frame);
}

bool column_is_dead(enum column_id id, const struct frame *frame)
{
	if (!frame || (id == COLUMN_REMOTE_PCT && frame_has_samples(frame)))
		return false;
	if (id == COLUMN_LATENCY_NS || id == COLUMN_LATENCY_CYCLES)
		return frame_has_estimates(frame);
	return columns[id].counters & ~(frame->task_counters | frame->node_counters);
}

enum column_id column_for_order(enum column_id id, const struct frame *frame)
{
	if (id == COLUMN_LOADS && frame_has_estimates(frame))
		return COLUMN_STALLS;
	return (id == COLUMN_CPU_S || id == COLUMN_CPU_PCT) && !column_suits(id, frame)
		       ? COLUMN_TASK_SAMPLES
		       : id;
}
