#include "gather.h"

#include "base/clock.h"
#include "base/util.h"

/* How long a report waits for a process that holds its mmap lock. */
#define DETAIL_TIMEOUT_NS (400 * NS_PER_MS)
/* A command's pages can be located only while it runs, and it may not run for long. */
#define COMMAND_PLACEMENT_INTERVAL_NS (200 * NS_PER_MS)
/* A recording has a timeline, which a short command should fill too. */
#define COMMAND_RECORDING_INTERVAL_NS NS_PER_S
/* So has a page, but a shorter interval has too few samples for an estimate. */
#define PAGE_INTERVAL_NS NS_PER_S
/* A service runs all year, so it gives up the groups of the briefest tasks for fewer wake-ups. */
#define SERVICE_IDENTIFY_NS (100 * NS_PER_MS)

static bool needs_details(const struct view *view)
{
	for (const enum column_id *id = view->data_columns; *id; id++)
		if (columns[*id].details & ~NEED_CODE_NAMES)
			return true;
	return false;
}

static bool gives_advice(const struct options *options)
{
	array_for_each(view, &options->views)
		if ((*view)->add_rows == table_add_findings)
			return true;
	return options->wants_verdict || options->command == COMMAND_SERVE;
}

static unsigned int sample_needs(const struct options *options)
{
	return options->record_path ? SAMPLE_NEEDS : options_sample_needs(options);
}

static uint64_t interval_for(const struct options *options)
{
	if (options->format->is_page && !options->intervals)
		return options->interval_ns ?: PAGE_INTERVAL_NS;
	if (options->interval_ns || !options->argv || options->intervals)
		return options->interval_ns ?: DEFAULT_INTERVAL_NS;
	array_for_each(view, &options->views)
		if (needs_details(*view))
			return COMMAND_PLACEMENT_INTERVAL_NS;
	if (gives_advice(options))
		return COMMAND_PLACEMENT_INTERVAL_NS;
	return options->record_path ? COMMAND_RECORDING_INTERVAL_NS : DEFAULT_INTERVAL_NS;
}

/* Findings are the home screen's, and those of contended lines if the sampler runs anyway. */
static int start_service(struct run *run, uint64_t interval_ns, struct error *err)
{
	const unsigned int lines = NEED_ACCESSES | NEED_LINES;
	struct live_options live = {
		.first_interval_ns = interval_ns,
		.interval_ns = interval_ns,
		.identify_ns = SERVICE_IDENTIFY_NS,
		.request.needs = NEED_GROUPS | NEED_IDLE_TASKS | NEED_BANDWIDTH |
				 NEED_ONLY_UNCORE_BYTES |
				 (run->options->sampler == SAMPLER_HARDWARE ? lines : 0),
	};
	struct file_options file = { .is_played = true,
				     .interval_ns = interval_ns,
				     .needs = lines };

	return run->options->input_path ? run_start_file(run, file, err)
					: run_start(run, live, err);
}

int gather_start(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	uint64_t interval_ns = interval_for(options);
	struct live_options live = {
		.first_interval_ns = interval_ns,
		.interval_ns = interval_ns,
		.request = { sample_needs(options),
			     options->event < CHAIN_CACHE ? COUNTER_BIT(options->event) : 0 },
	};
	bool is_whole = options->wants_total && !options->record_path && !options->intervals &&
			!options->format->is_page;

	if (options->command == COMMAND_SERVE)
		return start_service(run, interval_ns, err);
	array_for_each(view, &options->views)
		live.request.needs |= (*view)->needs;
	live.request.needs |= options->record_path ? NEED_ANY_UNCORE : 0;
	if (options->input_path)
		return run_start_file(
			run,
			(struct file_options){ .interval_ns = is_whole ? 0 : interval_ns,
					       .needs = live.request.needs & SAMPLE_NEEDS },
			err);
	if (options->format->is_page && options->argv && !options->interval_ns &&
	    !options->intervals)
		live.first_interval_ns = COMMAND_PLACEMENT_INTERVAL_NS;
	if (options->record_path)
		live.request.needs |= NEED_GROUPS | (options->argv ? 0 : NEED_IDLE_TASKS);
	return run_start(run, live, err);
}

static int ask_for_rows(const struct run *run, const struct model *model, const struct view *view)
{
	struct view_request request = options_view_request(run->options);
	struct table table;
	int rc;

	/* The top rows are not known yet if they depend on the details, or on the future. */
	if (run->options->wants_total ||
	    (request.sort_key &&
	     columns[column_find(view->data_columns, request.sort_key)].details))
		request.top = 0;
	rc = view_build(&table, view, model, &request);
	table_ask(&table, table.columns, 0, SIZE_MAX, run->source);
	table_free(&table);
	return rc;
}

/* What the home screen would ask for if it showed every process that ran. */
static int ask_for_recording(const struct run *run, const struct model *model)
{
	static const enum column_id shown[] = { COLUMN_COMMAND, COLUMN_MEMORY_ON, COLUMN_NONE };
	struct table table;
	int rc = view_build(&table, view_find("processes"), model,
			    &(struct view_request){ &run->options->scope });

	table_ask(&table, shown, 0, SIZE_MAX, run->source);
	table_free(&table);
	return rc;
}

static int add_names(struct run *run, const struct model *model)
{
	struct sample_filter filter;
	int rc = sample_filter_of_scope(&filter, model, &run->options->scope)
			 ?: sample_filter_ask_names(&filter, sample_needs(run->options),
						    run->source);

	sample_filter_free(&filter);
	return rc ?: run_answer_fully(run, model->frame);
}

static int add_details(struct run *run, const struct model *model)
{
	int rc = 0;

	if (run->options->scope.filter) {
		run_ask_commands(run, model, run->options->scope.pids.count);
		rc = run_answer(run, model->frame, DETAIL_TIMEOUT_NS / 2);
	}
	array_for_each(view, &run->options->views)
		if (rc >= 0 && needs_details(*view))
			rc = ask_for_rows(run, model, *view)
				     ?: run_answer(run, model->frame, DETAIL_TIMEOUT_NS);
	if (rc >= 0 && gives_advice(run->options)) {
		size_t most = run->options->command == COMMAND_SERVE ? FEW_CANDIDATES : 0;

		rc = findings_ask(model, &run->options->scope, most, run->source)
			     ?: run_answer(run, model->frame, DETAIL_TIMEOUT_NS);
	}
	if (rc >= 0 && run->options->record_path)
		rc = ask_for_recording(run, model)
			     ?: run_answer(run, model->frame, DETAIL_TIMEOUT_NS);
	/* The command lines that the source read unasked. */
	rc = rc < 0 ? rc : run_answer(run, model->frame, 0);
	return rc >= 0 && model->frame->profile ? add_names(run, model) : MIN(rc, 0);
}

static bool named_processes_are_gone(const struct scope *scope, const struct frame *frame)
{
	array_for_each(process, &frame->processes)
		if (!process->has_exited && ids_contain(&scope->pids, process->key.id))
			return false;
	return scope->pids.count;
}

int gather_frame(struct run *run, struct frame *frame, struct model **model, struct error *err)
{
	*model = model_build(frame);
	if (*model && run->options->input_path)
		return 0;
	if (!*model || add_details(run, *model) < 0) {
		model_free(*model);
		return error_no_memory(err);
	}
	if (named_processes_are_gone(&run->options->scope, frame))
		run_finish(run);
	return 0;
}

int gather_finish(struct run *run, int rc)
{
	if (!rc || (rc == -EPIPE && run->child.pid && child_has_exited(&run->child)))
		rc = run_exit_status(run);
	run_close(run);
	return rc;
}
