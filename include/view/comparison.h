/* The tables that `diff` prints: two runs side by side. */
#ifndef NUMATOP_VIEW_COMPARISON_H
#define NUMATOP_VIEW_COMPARISON_H
#include "view/view.h"

/* The processes of one name, or one socket, channel or link, before and after. */
struct namesakes {
	struct row sides[2];
	struct activity activities[2];
};

/* A zeroed one is empty. It borrows its models. */
struct comparison {
	ARRAY(struct namesakes) names;
	uint64_t work[2]; /* of all of them: CPU time, or else samples */
	struct table table;
};

#define COMPARISON_VIEWS 3
/* The first is of the processes. Ends with a row that has no name. */
extern const struct view comparison_views[];

/* Every row of @view, whatever the request's top. Returns 0 or -ENOMEM. Either way, free it. */
int comparison_build(struct comparison *comparison, const struct view *view,
		     struct model *const models[2], const struct view_request *request);
void comparison_free(struct comparison *comparison);
/* Whether the row did enough, before and after, for a change in its share to mean something. */
bool comparison_row_matters(const struct comparison *comparison, const struct row *row);
#endif
