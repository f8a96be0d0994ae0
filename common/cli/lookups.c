#include "lookups.h"

#include "base/clock.h"
#include "view/requests.h"

/* How long a report waits for a process that holds its mmap lock. */
#define PROCESS_TIMEOUT_NS (400 * NS_PER_MS)
#define SCOPE_TIMEOUT_NS (200 * NS_PER_MS)
/* Large programs take seconds to read. Signals are looked at between the slices. */
#define NAMES_TIMEOUT_NS (20 * NS_PER_S)
#define NAMES_SLICE_NS (200 * NS_PER_MS)

bool lookups_start(struct run *run, const struct model *model, uint64_t timeout_ns)
{
	session_request(run->session, model->frame, &run->request);
	request_clear_lookups(&run->request);
	return session_wait(run->session, timeout_ns);
}

void lookups_await_names(struct run *run, const struct model *model)
{
	uint64_t deadline_ns = monotonic_ns() + NAMES_TIMEOUT_NS;

	while (!lookups_start(run, model, NAMES_SLICE_NS)) {
		if (run_is_told_to_stop(run) || monotonic_ns() > deadline_ns) {
			session_give_up(run->session, model->frame);
			return;
		}
	}
}

void lookups_take_results(struct run *run, struct model *model)
{
	model_attach(model, session_update(run->session, model_detach(model)));
}

void lookups_for_scope(struct run *run, struct model *model, bool with_idle)
{
	if (!run->options->scope.filter)
		return;
	request_add_commands(&run->request, model, with_idle);
	lookups_start(run, model, SCOPE_TIMEOUT_NS);
	lookups_take_results(run, model);
}

static void look_up_rows(struct run *run, const struct model *model, const struct view *view,
			 const struct view_request *rows, const enum column_id *shown)
{
	struct table table;

	view_build(&table, view, model, rows);
	request_add_rows(&run->request, &table, shown ?: table.columns, 0, SIZE_MAX);
	table_free(&table);
	lookups_start(run, model, PROCESS_TIMEOUT_NS);
}

static void look_up_view(struct run *run, const struct model *model, const struct view *view)
{
	struct view_request rows = options_view_request(run->options);
	enum column_id sort[] = { rows.sort_key ? view_find_column(view, rows.sort_key)
						: COLUMN_NONE,
				  COLUMN_NONE };

	/* The top rows are not known yet if they depend on the results, or on the future. */
	if (run->options->wants_total || columns_needs(sort))
		rows.top = 0;
	if (view_needs_process_lookups(view, rows.is_for_people))
		look_up_rows(run, model, view, &rows, NULL);
	else if (columns_needs(sort) & PROCESS_NEEDS)
		look_up_rows(run, model, view, &rows, sort);
}

/* In turn, so that what is printed comes first if placement is short of time. */
void lookups_for_options(struct run *run, struct model *model)
{
	/* Between them, these need all that any view or window shows of a process. */
	static const enum column_id recorded[] = { COLUMN_COMMAND, COLUMN_AFFINITY,
						   COLUMN_THP_BYTES, COLUMN_NONE };
	const struct options *options = run->options;
	const struct scope *scope = &options->scope;

	lookups_for_scope(run, model, scope->pids.count);
	array_for_each(view, &options->views)
		look_up_view(run, model, *view);
	if (options_want_advice(options) || options->record_path)
		advice_request(&run->request, model,
			       &(struct advice_query){ scope, options->command == COMMAND_SERVE
								      ? FEW_CANDIDATES
								      : 0 });
	if (options->record_path)
		look_up_rows(run, model, view_find("processes"), &(struct view_request){ scope },
			     recorded);
	else if (run->request.processes.count || run->request.coming.needs & NEED_DEVICES)
		lookups_start(run, model, PROCESS_TIMEOUT_NS);
	if (model->frame->profile) {
		struct sample_filter filter;

		/* Late command lines can bring more processes into the scope. */
		if (scope->filter)
			lookups_take_results(run, model);
		sample_filter_of_scope(&filter, model, scope);
		request_add_names(&run->request, &filter, options_frame_needs(options));
		sample_filter_free(&filter);
		/* For the whole machine, all day, reading every file's DWARF would cost too much.
		 */
		run->request.spares_cold_code = options->command == COMMAND_RECORD &&
						!options->argv && !scope->pids.count &&
						!options->wants_objects;
		lookups_await_names(run, model);
	}
	lookups_take_results(run, model);
}
