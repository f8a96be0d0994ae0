/* The traffic of the last few intervals, for the screen's sparklines. */
#ifndef NUMATOP_VIEW_HISTORY_H
#define NUMATOP_VIEW_HISTORY_H
#include "model/model.h"
#include "view/value.h"

/* A zeroed one is empty. */
struct history {
	struct idmap trends; /* by the traffic's key */
	uint64_t end_ns;
};

/* A frame that does not follow the last, as after a seek, starts it anew. */
void history_add(struct history *history, const struct model *model);
/* @history and @traffic may be NULL. */
struct value history_trend(const struct history *history, const struct traffic *traffic);
void history_free(struct history *history);
#endif
