/* numatop report */
#include "commands.h"

#include "base/clock.h"
#include "base/util.h"
#include "frame/total.h"
#include "narrow.h"
#include "run.h"
#include "sink.h"

/* How long a report waits for a process that holds its mmap lock. */
#define DETAIL_PATIENCE_NS (400 * NS_PER_MS)
/* A command's pages can be located only while it runs, and it may not run for long. */
#define COMMAND_PLACEMENT_INTERVAL_NS (200 * NS_PER_MS)

struct reporter {
	const struct options *options;
	struct run run;
	struct sink sink;
	struct total total;
	struct strings notes_told;
	bool has_written;
};

static struct view_request request_from(const struct options *options)
{
	return (struct view_request){ &options->scope, options->sort_key, options->top,
				      options->format->is_for_people, options->event };
}

static bool needs_details(const struct view *view)
{
	for (const enum column_id *id = view->data_columns; *id; id++)
		if (columns[*id].details & ~DETAIL_NAMES)
			return true;
	return false;
}

static int ask_for_rows(const struct reporter *reporter, const struct model *model,
			const struct view *view)
{
	struct view_request request = request_from(reporter->options);
	struct table table;
	int rc;

	/* The top rows are not known yet if they depend on the details, or on the future. */
	if (reporter->options->wants_total ||
	    (request.sort_key &&
	     columns[column_find(view->data_columns, request.sort_key)].details))
		request.top = 0;
	rc = view_build(&table, view, model, &request);
	table_ask(&table, table.columns, 0, SIZE_MAX, reporter->run.source);
	table_free(&table);
	return rc;
}

static int filter_for(struct sample_filter *filter, const struct options *options,
		      const struct model *model)
{
	return sample_filter_init(filter, model, &(struct selection){ .scope = &options->scope },
				  (struct task_key){ 0 });
}

static int add_names(struct reporter *reporter, const struct model *model)
{
	struct sample_filter filter;
	int rc =
		filter_for(&filter, reporter->options, model)
			?: sample_filter_ask_names(&filter, options_sample_needs(reporter->options),
						   reporter->run.source);

	sample_filter_free(&filter);
	return rc ?: run_answer_fully(&reporter->run, model->frame);
}

static int add_details(struct reporter *reporter, const struct model *model)
{
	const struct run *run = &reporter->run;
	int rc = 0;

	if (reporter->options->scope.filter) {
		run_ask_commands(run, model, false);
		rc = run_answer(run, model->frame, DETAIL_PATIENCE_NS / 2);
	}
	array_for_each(view, &reporter->options->views)
		if (rc >= 0 && needs_details(*view))
			rc = ask_for_rows(reporter, model, *view)
				     ?: run_answer(run, model->frame, DETAIL_PATIENCE_NS);
	return rc >= 0 && model->frame->profile ? add_names(reporter, model) : MIN(rc, 0);
}

static int tell_new_notes(struct reporter *reporter, const struct frame *frame)
{
	array_for_each(note, &frame->notes) {
		size_t told = reporter->notes_told.count;

		if (strings_add(&reporter->notes_told, "%s", *note) < 0)
			return -ENOMEM;
		if (reporter->notes_told.count > told)
			complain(*note);
	}
	return 0;
}

/* A format without a place for the summary gets it on stderr. */
static int summarise_samples(const struct reporter *reporter, const struct model *model,
			     struct sample_summary *summary)
{
	struct sample_filter filter;
	char text[CELL_SIZE];
	int rc = filter_for(&filter, reporter->options, model);

	if (!rc)
		*summary = samples_summarise(&filter);
	sample_filter_free(&filter);
	if (!rc && summary->samples && !reporter->options->format->has_notes &&
	    options_sample_needs(reporter->options)) {
		samples_describe(model->frame->profile, summary, text, sizeof(text));
		complain(text);
	}
	return rc;
}

static int write_report(struct reporter *reporter, const struct model *model, struct error *err)
{
	const struct options *options = reporter->options;
	struct view_request request = request_from(options);
	struct named_table *tables = calloc(options->views.count, sizeof(*tables));
	struct report report = { model->frame, tables, 0, !reporter->has_written };
	struct sample_summary summary;
	int rc = tables ? 0 : -ENOMEM;

	if (!rc && model->frame->profile) {
		rc = summarise_samples(reporter, model, &summary);
		report.sampling = &summary;
	}

	while (!rc && report.table_count < options->views.count) {
		const struct view *view = options->views.items[report.table_count];
		struct named_table *named = &tables[report.table_count++];

		named->name = view->name;
		rc = view_build(&named->table, view, model, &request)
			     ?: view_explain_placement(&named->table, 0, SIZE_MAX,
						       &model->frame->notes);
	}
	if (!rc && !options->format->has_notes)
		rc = tell_new_notes(reporter, model->frame);
	rc = rc ?: options->format->write(reporter->sink.file, &report);
	rc = rc ? error_no_memory(err) : sink_flush(&reporter->sink, err);
	reporter->has_written = true;
	while (report.table_count)
		table_free(&tables[--report.table_count].table);
	free(tables);
	return rc;
}

static bool named_processes_are_gone(const struct scope *scope, const struct frame *frame)
{
	array_for_each(process, &frame->processes)
		if (!process->has_exited && ids_contain(&scope->pids, process->key.id))
			return false;
	return scope->pids.count;
}

/* Frees @model. */
static int add_to_total(struct reporter *reporter, struct model *model, struct error *err)
{
	struct frame *frame =
		narrow_to_scope(model, &reporter->options->scope, &reporter->total.processes);
	int rc = frame ? total_add(&reporter->total, frame) : -ENOMEM;

	frame_free(frame);
	return rc ? error_no_memory(err) : 0;
}

static int take_frame(struct reporter *reporter, struct frame *frame, struct error *err)
{
	struct model *model = model_build(frame);
	int rc = !model || add_details(reporter, model) < 0 ? error_no_memory(err) : 0;

	if (!rc && named_processes_are_gone(&reporter->options->scope, frame))
		run_finish(&reporter->run);
	if (!rc && reporter->options->wants_total)
		return add_to_total(reporter, model, err);
	rc = rc ?: write_report(reporter, model, err);
	model_free(model);
	return rc;
}

static int write_total(struct reporter *reporter, struct error *err)
{
	struct model *model = model_build(total_take(&reporter->total));
	int rc = model ? write_report(reporter, model, err) : error_no_memory(err);

	model_free(model);
	return rc;
}

static uint64_t interval_for(const struct options *options)
{
	if (options->interval_ns)
		return options->interval_ns;
	array_for_each(view, &options->views)
		if (options->argv && !options->intervals && needs_details(*view))
			return COMMAND_PLACEMENT_INTERVAL_NS;
	return DEFAULT_INTERVAL_NS;
}

static int report_frames(struct reporter *reporter, struct error *err)
{
	const struct options *options = reporter->options;
	struct sampling_wish wish = { options_sample_needs(options),
				      options->event < CHAIN_CACHE ? COUNTER_BIT(options->event)
								   : 0 };
	uint64_t interval_ns = interval_for(options);
	int rc = run_start(&reporter->run,
			   (struct live_options){ .first_interval_ns = interval_ns,
						  .interval_ns = interval_ns,
						  .wish = wish },
			   err);

	while (!rc) {
		struct frame *frame = NULL;
		int event = run_wait(&reporter->run, NO_FD, reporter->sink.fd, &frame, err);

		if (event == RUN_END)
			return reporter->total.frame ? write_total(reporter, err) : 0;
		rc = event == RUN_FRAME ? take_frame(reporter, frame, err) : MIN(event, 0);
	}
	return rc;
}

int report_main(const struct options *options, struct error *err)
{
	struct reporter reporter = { .options = options };
	int rc = sink_open(&reporter.sink, options->output_path, err);
	bool stdout_is_data = reporter.sink.is_stdout && !options->format->is_for_people;

	rc = rc ?: run_prepare(&reporter.run, options, stdout_is_data, err);
	rc = rc ?: report_frames(&reporter, err);
	rc = sink_close(&reporter.sink, rc, err);
	if (!rc ||
	    (rc == -EPIPE && reporter.run.child.pid && child_has_exited(&reporter.run.child)))
		rc = run_exit_status(&reporter.run);
	run_close(&reporter.run);
	total_free(&reporter.total);
	strings_free(&reporter.notes_told);
	return rc;
}
