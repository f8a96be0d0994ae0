/* The tables that `diff` prints: two runs side by side. */
#ifndef NUMATOP_VIEW_COMPARISON_H
#define NUMATOP_VIEW_COMPARISON_H
#include "view/view.h"

/* The processes or objects of one name, or one socket, channel or link, before and after. */
struct namesakes {
	struct row sides[2];
	struct activity activities[2];
};

/* A zeroed one is empty. It borrows its models. */
struct comparison {
	ARRAY(struct namesakes) names;
	uint64_t work[2]; /* of all of them: CPU time, or else samples */
	struct table table;
	struct table objects[2]; /* that the sides of its rows are in, if it is of objects */
};

#define COMPARISON_VIEWS 4
/* The first is of the processes. Ends with a row that has no name. */
extern const struct view comparison_views[];

/* Every row of @view, whatever the request's top. */
void comparison_build(struct comparison *comparison, const struct view *view,
		      struct model *const models[2], const struct view_request *request);
/* For processes. Returns how many were busy in either file; those keep their order. */
size_t comparison_put_idle_last(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* By how many percentage points the remote share of the processes of one name went up. */
struct rise {
	const char *name; /* borrowed and untrusted */
	double points;
};

struct rises {
	ARRAY_FIELDS(struct rise);
};

/*
 * The verdict of --fail-above on a comparison of processes: adds the busy ones that rose by more
 * than @max_points. False if no busy process has a share to compare.
 */
bool comparison_find_rises(const struct comparison *comparison, double max_points,
			   struct rises *rises);
#endif
