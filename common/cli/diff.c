/* numatop diff */
#include "cli/commands.h"

#include "base/sink.h"
#include "base/util.h"
#include "frame/total.h"
#include "gather.h"
#include "narrow.h"
#include "view/comparison.h"

#define EXIT_GATE 3

static int add_frame(struct total *total, struct frame *frame, const struct scope *scope)
{
	struct model *model = model_build(frame);
	int rc;

	frame = model ? narrow_to_scope(model, scope, &total->processes) : NULL;
	rc = frame ? total_add(total, frame) : -ENOMEM;
	frame_free(frame);
	return rc;
}

static int read_total(struct model **model, const struct options *options, const char *path,
		      struct error *err)
{
	/* Signals keep their default effect: half a comparison is no use. */
	struct run run = { .options = options, .signal_fd = NO_FD, .deadline_ns = UINT64_MAX };
	struct total total = { 0 };
	int event = 0,
	    rc = run_start_file(&run, (struct file_options){ path, .needs = NEED_ACCESSES }, err);

	while (!rc && event != RUN_END) {
		struct frame *frame = NULL;

		event = run_wait(&run, NO_FD, NO_FD, &frame, err);
		rc = event == RUN_FRAME && add_frame(&total, frame, &options->scope) < 0
			     ? error_no_memory(err)
			     : MIN(event, 0);
	}
	if (!rc)
		array_for_each(warning, source_warnings(run.source))
			notes_add(&total.frame->notes, .text = *warning);
	if (!rc && !(*model = model_build(total_take(&total))))
		rc = error_no_memory(err);
	total_free(&total);
	run_close(&run);
	return rc;
}

/* A gate that can compare nothing must not pass. */
static int judge(const struct options *options, const struct comparison *comparison,
		 struct error *err)
{
	int status = -ENODATA;

	array_for_each(row, &comparison->table.rows) {
		struct figure change = columns[COLUMN_REMOTE_CHANGE].get(row).figure;
		char text[CELL_SIZE];

		if (change.state != FIGURE_KNOWN || !comparison_row_matters(comparison, row))
			continue;
		status = MAX(status, 0);
		if (value_plain_number(&(struct value){ change }) <= options->gate_points)
			continue;
		snprintf(text, sizeof(text),
			 "the remote share of %s rose by %.1f points, which is above %g",
			 row->process->name.text, change.number, options->gate_points);
		complain(text);
		status = EXIT_GATE;
	}
	return status < 0 ? error_set(err, status,
				      "--fail-above has nothing to compare: no busy process has a "
				      "remote share, by the same method, in both files")
			  : status;
}

/* Without --view, those that have rows. */
static bool is_shown(const struct options *options, const struct view *view,
		     const struct table *table)
{
	array_for_each(named, &options->views)
		if (*named == view)
			return true;
	return !options->names_views && !options->format->takes_one_view && table->rows.count;
}

static int write_comparisons(const struct options *options, struct model *const models[2],
			     const struct comparison *comparisons, struct error *err)
{
	struct named_table tables[COMPARISON_VIEWS];
	struct report report = { models[1]->frame, tables, 0, true, .before = models[0]->frame };
	struct sink sink;
	int rc = sink_open(&sink, options->output_path, err);

	for (int i = 0; i < COMPARISON_VIEWS; i++) {
		struct table table = comparisons[i].table;

		table.rows.count = MIN(table.rows.count, options->top ?: SIZE_MAX);
		if (is_shown(options, &comparison_views[i], &table))
			tables[report.table_count++] =
				(struct named_table){ comparison_views[i].name, table };
	}
	if (!rc && options->format->write(sink.file, &report) < 0)
		rc = error_no_memory(err);
	return sink_close(&sink, rc, err);
}

int diff_main(const struct options *options, struct error *err)
{
	struct view_request request = options_view_request(options);
	struct comparison comparisons[COMPARISON_VIEWS] = { 0 };
	struct model *models[2] = { 0 };
	int rc = read_total(&models[0], options, options->before_path, err)
			 ?: read_total(&models[1], options, options->input_path, err);

	for (int i = 0; !rc && i < COMPARISON_VIEWS; i++)
		if (comparison_build(&comparisons[i], &comparison_views[i], models, &request) < 0)
			rc = error_no_memory(err);
	rc = rc ?: write_comparisons(options, models, comparisons, err);
	/* The verdict does not depend on whether anybody reads the table. */
	if ((!rc || rc == -EPIPE) && options->has_gate)
		rc = judge(options, &comparisons[0], err);
	for (int i = 0; i < COMPARISON_VIEWS; i++)
		comparison_free(&comparisons[i]);
	model_free(models[0]);
	model_free(models[1]);
	return rc;
}
