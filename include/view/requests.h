/* What tables and windows need looked up. These only add to a request, which cli hands on. */
#ifndef NUMATOP_VIEW_REQUESTS_H
#define NUMATOP_VIEW_REQUESTS_H
#include "view/table.h"

/* The command lines of the processes that ran, or of all. */
void request_add_commands(struct request *request, const struct model *model, bool with_idle);
/* What the columns @shown need, for @count rows from @first. */
void request_add_rows(struct request *request, const struct table *table,
		      const enum column_id *shown, size_t first, size_t count);
/* The names that a table of @filter's samples shows, if it has these @needs. */
void request_add_names(struct request *request, const struct sample_filter *filter,
		       unsigned int needs);
#endif
