#include "base/ids.h"

#include "base/util.h"

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

void ids_sort(struct ids *ids)
{
	array_sort(ids, compare_ids);
}

bool ids_contain(const struct ids *sorted, int id)
{
	return sorted->count && bsearch(&id, sorted->items, sorted->count, sizeof(id), compare_ids);
}

void ids_insert(struct ids *sorted, int id)
{
	if (ids_contain(sorted, id))
		return;
	array_append(sorted, id);
	ids_sort(sorted);
}
