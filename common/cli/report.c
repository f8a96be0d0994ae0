/* numatop report */
#include "cli/commands.h"

#include "recording/recorder.h"
#include "unattended.h"
#include <string.h>

#define VERDICT_FINDINGS 2

struct reporter {
	const struct options *options;
	struct run run;
	struct sink sink;
	struct recorder recorder;
	struct series_set series;
	struct advice_history advice;
	struct terminal terminal;
	bool has_written;
};

/* A format without a place for the summary gets it on stderr. */
static struct sample_summary summarise_samples(const struct options *options,
					       const struct model *model)
{
	struct sample_summary summary;
	struct sample_filter filter;
	char text[CELL_SIZE];

	sample_filter_of_scope(&filter, model, &options->scope);
	summary = samples_summarise(&filter);
	sample_filter_free(&filter);
	if (summary.samples && !options->format->has_notes && options_sample_needs(options)) {
		samples_describe(model->frame->profile, &summary, true, text, sizeof(text));
		complain(text);
	}
	return summary;
}

/* A file's directory, or a command's arguments, could be a secret. */
static const char *input_of(const struct options *options)
{
	if (options->argv)
		return basename(options->argv[0]);
	if (!options->input_path)
		return "live";
	return strcmp(options->input_path, "-") ? basename(options->input_path) : "standard input";
}

/* A page's charts need every row, so it cuts its tables itself. */
static void prepare_page(struct reporter *reporter, struct report *report,
			 struct view_request *request)
{
	series_rank(&reporter->series);
	report->series = &reporter->series;
	report->input = input_of(reporter->options);
	report->event = request->event;
	report->top = request->top;
	request->top = 0;
	request->is_for_reading = request->ranks_by_remote = true;
}

static void build_table(struct named_table *named, const struct view *view,
			const struct model *model, const struct view_request *request,
			struct notes *notes)
{
	struct note absence;

	named->name = view->name;
	view_build(&named->table, view, model, request);
	view_explain_placement(&named->table, 0, SIZE_MAX, notes);
	view_explain_gaps(view->needs, model->frame, notes);
	if (!named->table.rows.count && view_find_absence(view, model->frame, &absence))
		notes_add_note(notes, &absence);
}

static bool is_shown(const struct view *view, const struct options *options,
		     const struct frame *frame)
{
	return !(view->needs & NEED_OBJECTS) || options->wants_objects ||
	       (frame->profile && frame->profile->has_objects);
}

static void write_report(struct reporter *reporter, const struct model *model)
{
	const struct options *options = reporter->options;
	struct view_request request = options_view_request(options);
	struct named_table *tables = ecalloc(options->views.count, sizeof(*tables));
	struct report report = { model->frame, tables, 0, !reporter->has_written };
	enum note_code no_chains = chains_explain_absence(model->frame, options->event);
	struct sample_summary summary;
	struct table verdict = { 0 };

	request.advice =
		(struct advice_query){ .history = &reporter->advice, options->wants_total };
	if (no_chains)
		notes_add(&report.notes, no_chains);
	if (options->format == &formats[0])
		report.terminal = terminal_measure(&reporter->terminal, reporter->sink.fd);
	request.is_for_reading = report.terminal;
	if (options->format->is_page)
		prepare_page(reporter, &report, &request);
	if (model->frame->profile) {
		summary = summarise_samples(options, model);
		report.sampling = &summary;
		view_explain_names(options_sample_needs(options), model->frame, &summary,
				   &report.notes);
	}
	array_for_each(view, &options->views)
		if (is_shown(*view, options, model->frame))
			build_table(&tables[report.table_count++], *view, model, &request,
				    &report.notes);
	if (options->wants_verdict) {
		view_build(&verdict, view_find("advice"), model,
			   &(struct view_request){ &options->scope, .top = VERDICT_FINDINGS,
						   .advice = request.advice });
		report.verdict = &verdict;
	}
	if (!options->format->has_notes) {
		run_tell_notes(&reporter->run, &model->frame->notes);
		run_tell_notes(&reporter->run, &report.notes);
	}
	options->format->write(reporter->sink.file, &report);
	reporter->has_written = true;
	for (size_t i = 0; i < report.table_count; i++)
		table_free(&tables[i].table);
	table_free(&verdict);
	notes_free(&report.notes);
	free(tables);
}

static void follow_findings(struct reporter *reporter, const struct model *model)
{
	if (options_want_advice(reporter->options))
		advice_history_add(&reporter->advice, model,
				   &(struct advice_query){ &reporter->options->scope });
}

/* Frees @model, and gives its frame back. */
static int report_model(struct reporter *reporter, struct model *model, struct error *err)
{
	write_report(reporter, model);
	if (!reporter->options->wants_total)
		follow_findings(reporter, model);
	run_drop_model(&reporter->run, model);
	return sink_flush(&reporter->sink, err);
}

/* A recording's intervals are added up to make longer ones. */
static bool sums_frames(const struct options *options)
{
	return options->wants_total || (options->input_path && options->interval_ns);
}

/* Gives @frame back. */
static int add_to_total(struct reporter *reporter, const struct frame *frame, struct error *err)
{
	struct session *session = reporter->run.session;
	uint64_t slack_ns = frame->interval_ns / 2;
	uint64_t total_ns = session_add_to_total(session, frame);

	if (reporter->options->wants_total)
		return 0;
	if (total_ns + slack_ns >= reporter->options->interval_ns)
		return report_model(reporter, model_build(session_take_total(session, false)), err);
	/* -n counts the longer intervals. */
	reporter->run.frames--;
	return 0;
}

static int take_frame(struct reporter *reporter, const struct frame *frame, struct error *err)
{
	const struct options *options = reporter->options;
	struct model *model = unattended_model(&reporter->run, frame);
	int rc;

	if (options->wants_total)
		follow_findings(reporter, model);
	if (options->format->is_page)
		series_add(&reporter->series, model, &options->scope, &reporter->advice.findings);
	if (!sums_frames(options) && !options->record_path)
		return report_model(reporter, model, err);
	frame = unattended_narrow(&reporter->run, model);
	if (options->record_path && (rc = recorder_add(&reporter->recorder, frame, err)) < 0)
		return rc;
	return sums_frames(options) ? add_to_total(reporter, frame, err)
				    : report_model(reporter, model_build(frame), err);
}

/* Some rules of advice count a process's threads. */
static bool needs_threads(const struct options *options)
{
	array_for_each(view, &options->views)
		if ((*view)->add_rows == table_add_threads)
			return true;
	return options_want_advice(options);
}

static int report_frames(struct reporter *reporter, struct error *err)
{
	struct run *run = &reporter->run;
	const struct frame *frame;
	int rc = 0;

	if (!needs_threads(reporter->options))
		session_merge_threads(run->session);
	while (!rc && !(rc = unattended_next(run, reporter->sink.fd, &frame, err)) && frame)
		rc = take_frame(reporter, frame, err);
	/* A recording cannot have it, and its replay must print the same. */
	if (!reporter->options->record_path)
		session_add_last_cost_to_total(run->session);
	frame = rc ? NULL : session_take_total(run->session, true);
	return frame ? report_model(reporter, model_build(frame), err) : rc;
}

/* A bad input leaves the output as it was, and a bad output leaves the command unstarted. */
static int start(struct reporter *reporter, struct error *err)
{
	const struct options *options = reporter->options;
	struct run *run = &reporter->run;
	bool stdout_is_data;
	int rc = 0;

	if (options->input_path)
		rc = run_prepare(run, options, false, err) ?: unattended_start(run, err);
	if (!rc && options->record_path)
		rc = recorder_open(&reporter->recorder, options->record_path, options->keep_bytes,
				   err);
	if (!rc && options->wants_total)
		rc = sink_open_whole(&reporter->sink, options->output_path, err);
	else if (!rc)
		rc = sink_open(&reporter->sink, options->output_path, err);
	if (rc < 0 || options->input_path)
		return rc;
	stdout_is_data = reporter->recorder.sink.is_stdout ||
			 (reporter->sink.is_stdout &&
			  (!options->format->is_for_people || options->format->is_page));
	return run_prepare(run, options, stdout_is_data, err) ?: unattended_start(run, err);
}

int report_main(const struct options *options, struct error *err)
{
	struct reporter reporter = { .options = options,
				     .advice.keeps_ended = options->wants_total };
	int rc = start(&reporter, err) ?: report_frames(&reporter, err);

	rc = sink_close(&reporter.sink, recorder_close(&reporter.recorder, rc, err), err);
	strings_free(&reporter.terminal.told);
	series_free(&reporter.series);
	advice_history_free(&reporter.advice);
	return unattended_close(&reporter.run, rc);
}
