/* Rows of the screen that stand for several processes. */
#ifndef NUMATOP_VIEW_FOLDING_H
#define NUMATOP_VIEW_FOLDING_H
#include "view/table.h"

/* Each takes a table of processes, and may be used once on it. */
void table_fold_idle_kernel(struct table *table);
void table_fold_services(struct table *table);
/* Leaves only the processes of that service. */
void table_keep_service(struct table *table, uint64_t service);
void fold_free(struct fold *fold);
#endif
