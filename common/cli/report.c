/* numatop report */
#include "cli/commands.h"

#include "base/util.h"
#include "frame/total.h"
#include "gather.h"
#include "narrow.h"
#include "recording/recorder.h"

#define VERDICT_FINDINGS 2

struct reporter {
	const struct options *options;
	struct run run;
	struct sink sink;
	struct recorder recorder;
	struct total total;
	struct series_set series;
	bool has_written;
};

/* A format without a place for the summary gets it on stderr. */
static int summarise_samples(const struct reporter *reporter, const struct model *model,
			     struct sample_summary *summary)
{
	struct sample_filter filter;
	char text[CELL_SIZE];
	int rc = sample_filter_of_scope(&filter, model, &reporter->options->scope);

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

/* A page's charts need every row, so it cuts its tables itself. */
static void prepare_page(struct reporter *reporter, struct report *report,
			 struct view_request *request)
{
	series_rank(&reporter->series);
	report->series = &reporter->series;
	report->event = request->event;
	report->top = request->top;
	request->top = 0;
}

static int write_report(struct reporter *reporter, const struct model *model, struct error *err)
{
	const struct options *options = reporter->options;
	struct view_request request = options_view_request(options);
	struct named_table *tables = calloc(options->views.count, sizeof(*tables));
	struct report report = { model->frame, tables, 0, !reporter->has_written };
	const char *gap = chains_explain_absence(model->frame, options->event);
	struct sample_summary summary;
	struct table verdict = { 0 };
	int rc = 0;

	if (gap)
		notes_add(&model->frame->notes, NOTE_CHAINS_NOT_RECORDED);

	if (options->format->is_page)
		prepare_page(reporter, &report, &request);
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
		if (!rc && view->needs & UNCORE_NEEDS && !named->table.rows.count)
			rc = view_explain_no_uncore(model->frame, view);
	}
	if (!rc && options->wants_verdict) {
		rc = view_build(&verdict, view_find("advice"), model,
				&(struct view_request){ &options->scope, .top = VERDICT_FINDINGS });
		report.verdict = &verdict;
	}
	if (!rc && !options->format->has_notes)
		rc = run_tell(&reporter->run, &model->frame->notes);
	rc = rc ?: options->format->write(reporter->sink.file, &report);
	rc = rc ? error_no_memory(err) : sink_flush(&reporter->sink, err);
	reporter->has_written = true;
	while (report.table_count)
		table_free(&tables[--report.table_count].table);
	table_free(&verdict);
	free(tables);
	return rc;
}

/* Frees @frame. */
static int write_frame(struct reporter *reporter, struct frame *frame, struct error *err)
{
	struct model *model = model_build(frame);
	int rc = model ? write_report(reporter, model, err) : error_no_memory(err);

	model_free(model);
	return rc;
}

/* A recording's intervals are added up to make longer ones. */
static bool sums_frames(const struct options *options)
{
	return options->wants_total || (options->input_path && options->interval_ns);
}

/* Frees @frame. */
static int add_to_total(struct reporter *reporter, struct frame *frame, struct error *err)
{
	const struct options *options = reporter->options;
	uint64_t slack_ns = frame->interval_ns / 2;
	int rc = total_add(&reporter->total, frame);

	frame_free(frame);
	if (rc < 0)
		return error_no_memory(err);
	if (options->wants_total ||
	    reporter->total.frame->interval_ns + slack_ns < options->interval_ns) {
		reporter->run.frames -= !options->wants_total;
		return 0;
	}
	return write_frame(reporter, total_take(&reporter->total), err);
}

static int take_frame(struct reporter *reporter, struct frame *frame, struct error *err)
{
	const struct options *options = reporter->options;
	struct model *model;
	int rc = gather_frame(&reporter->run, frame, &model, err);

	if (rc < 0)
		return rc;
	if (options->format->is_page && series_add(&reporter->series, model, &options->scope) < 0) {
		model_free(model);
		return error_no_memory(err);
	}
	if (!sums_frames(options) && !options->record_path) {
		rc = write_report(reporter, model, err);
		model_free(model);
		return rc;
	}
	frame = narrow_to_scope(model, &options->scope, &reporter->total.processes);
	if (!frame)
		return error_no_memory(err);
	if (options->record_path && (rc = recorder_add(&reporter->recorder, frame, err)) < 0) {
		frame_free(frame);
		return rc;
	}
	return sums_frames(options) ? add_to_total(reporter, frame, err)
				    : write_frame(reporter, frame, err);
}

static int report_frames(struct reporter *reporter, struct error *err)
{
	int event = 0, rc = 0;

	while (!rc && event != RUN_END) {
		struct frame *frame = NULL;

		event = run_wait(&reporter->run, NO_FD, reporter->sink.fd, &frame, err);
		rc = event == RUN_FRAME ? take_frame(reporter, frame, err) : MIN(event, 0);
	}
	if (rc < 0 || !reporter->total.frame)
		return rc;
	array_for_each(warning, source_warnings(reporter->run.source))
		notes_add(&reporter->total.frame->notes, .text = *warning);
	return write_frame(reporter, total_take(&reporter->total), err);
}

/* A bad input leaves the output as it was, and a bad output leaves the command unstarted. */
static int start(struct reporter *reporter, struct error *err)
{
	const struct options *options = reporter->options;
	bool stdout_is_data;
	int rc = 0;

	if (options->input_path)
		rc = run_prepare(&reporter->run, options, false, err)
			     ?: gather_start(&reporter->run, err);
	if (!rc && options->record_path)
		rc = recorder_open(&reporter->recorder, options->record_path, options->keep_bytes,
				   err);
	rc = rc ?: sink_open(&reporter->sink, options->output_path, err);
	if (rc < 0 || options->input_path)
		return rc;
	stdout_is_data = reporter->recorder.sink.is_stdout ||
			 (reporter->sink.is_stdout &&
			  (!options->format->is_for_people || options->format->is_page));
	return run_prepare(&reporter->run, options, stdout_is_data, err)
		       ?: gather_start(&reporter->run, err);
}

int report_main(const struct options *options, struct error *err)
{
	struct reporter reporter = { .options = options };
	int rc = start(&reporter, err) ?: report_frames(&reporter, err);

	rc = sink_close(&reporter.sink, recorder_close(&reporter.recorder, rc, err), err);
	total_free(&reporter.total);
	series_free(&reporter.series);
	return gather_finish(&reporter.run, rc);
}
