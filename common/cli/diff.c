/* numatop diff */
#include "cli/commands.h"

#include "base/sink.h"
#include "base/util.h"
#include "unattended.h"
#include "view/comparison.h"

#define EXIT_GATE 3

/* The model's frame lasts until @run is closed. */
static int read_total(struct model **model, struct run *run, const char *path, struct error *err)
{
	const struct frame *frame;
	int rc = run_start_file(
		run,
		(struct file_options){ path, .needs = NEED_ACCESSES |
						      options_sample_needs(run->options) },
		err);

	while (!rc && !(rc = unattended_next(run, NO_FD, &frame, err)) && frame)
		session_add_to_total(run->session, unattended_narrow(run, model_build(frame)));
	if (rc < 0)
		return rc;
	session_stop(run->session);
	run_tell_warnings(run);
	*model = model_build(session_take_total(run->session, true));
	return 0;
}

static int apply_gate(const struct comparison *comparison, double max_points, struct error *err)
{
	struct rises rises = { 0 };

	/* A gate that can compare nothing must not pass. */
	if (!comparison_find_rises(comparison, max_points, &rises))
		return error_set(err, -ENODATA,
				 "--fail-above has nothing to compare: no busy process has a "
				 "remote share, by the same method, in both files");
	array_for_each(rise, &rises) {
		char text[CELL_SIZE];

		snprintf(text, sizeof(text),
			 "the remote share of %s rose by %.1f points, which is above %g",
			 rise->name, rise->points, max_points);
		complain(text);
	}
	free(rises.items);
	return rises.count ? EXIT_GATE : 0;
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
			     struct comparison *comparisons, struct error *err)
{
	struct named_table tables[COMPARISON_VIEWS];
	struct report report = { models[1]->frame, tables, 0, true, .before = models[0]->frame };
	struct terminal terminal = { 0 };
	struct sink sink;
	int rc = sink_open_whole(&sink, options->output_path, err);

	if (!rc && options->format == &formats[0])
		report.terminal = terminal_measure(&terminal, sink.fd);
	for (int i = 0; i < COMPARISON_VIEWS; i++) {
		struct table table = comparisons[i].table;

		if (!i && report.terminal)
			table.rows.count = comparison_put_idle_last(&comparisons[i]);
		if (table.rows.count < comparisons[i].table.rows.count)
			notes_add(&report.notes, NOTE_IDLE_LEFT_OUT);
		table.rows.count = MIN(table.rows.count, options->top ?: SIZE_MAX);
		if (is_shown(options, &comparison_views[i], &table))
			tables[report.table_count++] =
				(struct named_table){ comparison_views[i].name, table };
	}
	if (!rc)
		options->format->write(sink.file, &report);
	notes_free(&report.notes);
	strings_free(&terminal.told);
	return sink_close(&sink, rc, err);
}

/* Unless they are asked for, objects are compared only where both files were recorded with them. */
static bool is_compared(const struct options *options, const struct view *view,
			struct model *const models[2])
{
	const struct profile *before = models[0]->frame->profile,
			     *after = models[1]->frame->profile;

	return !(view->needs & NEED_OBJECTS) || options->wants_objects ||
	       (before && after && before->has_objects && after->has_objects);
}

int diff_main(const struct options *options, struct error *err)
{
	struct view_request request = options_view_request(options);
	struct comparison comparisons[COMPARISON_VIEWS] = { 0 };
	struct model *models[2] = { 0 };
	/* Signals keep their default effect: half a comparison is no use. */
	struct run before = { .options = options, .signal_fd = NO_FD, .deadline_ns = UINT64_MAX };
	struct run after = before;
	int rc = read_total(&models[0], &before, options->before_path, err);

	if (!rc)
		rc = read_total(&models[1], &after, options->input_path, err);
	for (int i = 0; !rc && i < COMPARISON_VIEWS; i++)
		if (is_compared(options, &comparison_views[i], models))
			comparison_build(&comparisons[i], &comparison_views[i], models, &request);
	if (!rc)
		rc = write_comparisons(options, models, comparisons, err);
	/* The verdict does not depend on whether anybody reads the table. */
	if ((!rc || rc == -EPIPE) && options->has_gate)
		rc = apply_gate(&comparisons[0], options->gate_points, err);
	for (int i = 0; i < COMPARISON_VIEWS; i++)
		comparison_free(&comparisons[i]);
	model_free(models[0]);
	model_free(models[1]);
	run_close(&before);
	run_close(&after);
	return rc;
}
