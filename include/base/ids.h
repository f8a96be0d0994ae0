/* A list of numbers, such as PIDs or nodes. A zeroed one is empty. */
#ifndef NUMATOP_BASE_IDS_H
#define NUMATOP_BASE_IDS_H
#include "base/array.h"

struct ids {
	ARRAY_FIELDS(int);
};

void ids_sort(struct ids *ids);
bool ids_contain(const struct ids *sorted, int id);
/* Puts @id in its place, unless it is there.  */
void ids_insert(struct ids *sorted, int id);
#endif
