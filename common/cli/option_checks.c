#include "option_checks.h"

#include "base/util.h"
#include "option_values.h"
#include "recording/recorder.h"
#include "view/comparison.h"
#include <string.h>
#include <unistd.h>

static int check_sort_key(const struct options *options, struct error *err)
{
	array_for_each(view, &options->views)
		if (view_find_column(*view, options->sort_key))
			return 0;
	error_set(err, -EINVAL, "--sort '%.100s' is no title or key: expected one of",
		  options->sort_key);
	for (const enum column_id *id = options->views.items[0]->data_columns; *id; id++)
		list_choice(err, columns[*id].key, id == options->views.items[0]->data_columns);
	return -EINVAL;
}

static int check_format(const struct options *options, struct error *err)
{
	const struct format *format = options->format;

	if (options->command == COMMAND_DOCTOR && (format->takes_one_view || format->is_page))
		return error_set(err, -EINVAL, "doctor prints text or json, not %s", format->name);
	if (options->command == COMMAND_DIFF && (format->only_view || format->is_page))
		return error_set(err, -EINVAL, "diff prints text, json or csv, not %s",
				 format->name);
	return 0;
}

/* --objects and the view each bring the other. A page has the view anyway, for a file with them. */
static void settle_objects(struct options *options)
{
	bool has_view = false;

	array_for_each(view, &options->views)
		has_view |= ((*view)->needs & NEED_OBJECTS) != 0;
	options->wants_objects |= has_view && options->names_views;
	if (options->wants_objects && !has_view &&
	    !(options->format->takes_one_view && options->views.count) &&
	    !options->format->only_view)
		array_append(&options->views, view_find("objects"));
}

static int settle_views(struct options *options, struct error *err)
{
	const char *only_view = options->format->only_view;
	const struct view *usual =
		options->command == COMMAND_DIFF ? &comparison_views[0] : &views[0];
	int rc;

	if (options->command == COMMAND_RECORD || options->command == COMMAND_SERVE)
		return 0;
	rc = check_format(options, err);
	if (rc < 0)
		return rc;
	options->wants_total |= options->format->is_page;
	if (!options->views.count && options->format->is_page)
		for (size_t i = 0; html_default_view(i); i++)
			array_append(&options->views, html_default_view(i));
	if (!options->views.count &&
	    (only_view || !options->wants_objects || !options->format->takes_one_view))
		array_append(&options->views, only_view ? view_find(only_view) : usual);
	settle_objects(options);
	if (options->format->takes_one_view && options->views.count > 1)
		return error_set(err, -EINVAL, "--format %s takes one view", options->format->name);
	if (only_view && options->views.items[0] != view_find(only_view))
		return error_set(err, -EINVAL, "--format %s is for the view %s",
				 options->format->name, only_view);
	if (options->event != CHAIN_EACH && !(options_sample_needs(options) & NEED_CHAINS))
		return error_set(err, -EINVAL, "--event is for the view chains");
	if (only_view && options->event == CHAIN_EACH)
		options->event = CHAIN_LOAD;
	options->wants_verdict = options->argv && options->format == &formats[0];
	array_for_each(view, &options->views)
		options->wants_verdict &= *view != view_find("advice");
	return options->sort_key ? check_sort_key(options, err) : 0;
}

static bool is_standard(const char *path)
{
	return path && !strcmp(path, "-");
}

static int check_input(const struct options *options, struct error *err)
{
	const struct time_range *range = &options->range;

	if (options->command == COMMAND_REPLAY && !options->input_path)
		return error_set(err, -EINVAL, "replay needs a file");
	if (options->command == COMMAND_DIFF && !options->input_path)
		return error_set(err, -EINVAL, "diff needs two files");
	if (is_standard(options->before_path) && is_standard(options->input_path))
		return error_set(err, -EINVAL, "only one of the files can be standard input");
	if (options->input_path && options->argv)
		return error_set(err, -EINVAL, "give either -i or a command, not both");
	if ((range->from.kind || range->to.kind) && !options->input_path)
		return error_set(err, -EINVAL, "--from and --to are for a file; give it with -i");
	/* From one time of day to an earlier one is across midnight. */
	if (range->to.kind && range->to.kind != MOMENT_CLOCK &&
	    range->from.kind == range->to.kind && range->from.ns >= range->to.ns)
		return error_set(err, -EINVAL, "--from must be before --to");
	return 0;
}

static int settle_recording(struct options *options, struct error *err)
{
	if (options->command == COMMAND_RECORD) {
		options->record_path = options->output_path;
		options->output_path = NULL;
		return options->record_path ? 0 : error_set(err, -EINVAL, "record needs -o FILE");
	}
	if (options->keep_bytes && !options->record_path)
		return error_set(err, -EINVAL, "--keep is for --record");
	if (is_standard(options->record_path) && is_standard(options->output_path ?: "-"))
		return error_set(err, -EINVAL,
				 "the report and --record cannot both go to standard output");
	return 0;
}

static bool is_same_file(const char *path, const char *output)
{
	struct stat one, other;

	if (!path || !output || is_standard(output))
		return false;
	if (is_standard(path) ? fstat(STDIN_FILENO, &one) : stat(path, &one))
		return !strcmp(path, output);
	return S_ISREG(one.st_mode) && !stat(output, &other) && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}

/* Whether the file that the recording replaces would be renamed to @path. */
static bool puts_aside_onto(const struct options *options, const char *path)
{
	char *real = options->record_path && !options->keep_bytes
			     ? replaceable_path(options->record_path)
			     : NULL;
	char *old = real ? easprintf("%s" OLD_RECORDING_SUFFIX, real) : NULL;
	char *typed = real ? easprintf("%s" OLD_RECORDING_SUFFIX, options->record_path) : NULL;
	bool is_same = is_same_file(path, old) || is_same_file(path, typed);

	free(real);
	free(old);
	free(typed);
	return is_same;
}

static int check_outputs(const struct options *options, struct error *err)
{
	const char *outputs[] = { options->output_path, options->dump_path, options->log_path,
				  options->textfile_path, options->record_path };
	struct stat input;

	if (options->keep_bytes && options->input_path && !stat(options->input_path, &input) &&
	    recorder_rotates(options->record_path, &input))
		return error_set(err, -EINVAL, "%s is the input, and would be rotated away",
				 options->input_path);
	if (puts_aside_onto(options, options->input_path))
		return error_set(err, -EINVAL,
				 "%s is the input, and the earlier %s would take its place",
				 options->input_path, options->record_path);
	for (size_t i = 0; i < COUNT_OF(outputs); i++) {
		if (is_same_file(options->input_path, outputs[i]) ||
		    is_same_file(options->before_path, outputs[i]))
			return error_set(err, -EINVAL, "%s is the input, and would be overwritten",
					 outputs[i]);
		if (outputs[i] && !is_standard(outputs[i]) && puts_aside_onto(options, outputs[i]))
			return error_set(err, -EINVAL,
					 "%s is an output, and the earlier %s would take its place",
					 outputs[i], options->record_path);
		if (i + 1 < COUNT_OF(outputs) && !is_standard(options->record_path) &&
		    is_same_file(options->record_path, outputs[i]))
			return error_set(err, -EINVAL,
					 "%s is the recording, and would be overwritten",
					 outputs[i]);
	}
	return 0;
}

int options_settle(struct options *options, struct error *err)
{
	int rc;

	if (options->argv && options->scope.pids.count)
		return error_set(err, -EINVAL, "give either -p or a command, not both");
	if (options->scope.with_descendants && !options->scope.pids.count)
		return error_set(err, -EINVAL, "--descendants needs -p");
	if (options->min_latency && options->sampler == SAMPLER_SOFTWARE)
		return error_set(err, -EINVAL, "--min-latency needs a hardware sampler");
	if (options->names_address && options->textfile_path)
		return error_set(err, -EINVAL, "give either --listen or --textfile, not both");
	if (options->wants_self_test && options->sysroot)
		return error_set(err, -EINVAL,
				 "--self-test runs on this machine, not on --sysroot");
	options->scope.only_command = options->argv;
	options->wants_total |= options->scope.only_command;
	rc = check_input(options, err) ?: settle_recording(options, err);
	if (rc < 0)
		return rc;
	return check_outputs(options, err) ?: settle_views(options, err);
}
