#include "unattended.h"

#include "base/clock.h"
#include "base/util.h"
#include "lookups.h"

/* A command's pages can be located only while it runs, and it may not run for long. */
#define COMMAND_PLACEMENT_INTERVAL_NS (200 * NS_PER_MS)
/* A recording has a timeline, which a short command should fill too. */
#define COMMAND_RECORDING_INTERVAL_NS NS_PER_S
/* So has a page, but a shorter interval has too few samples for an estimate. */
#define PAGE_INTERVAL_NS NS_PER_S
/* A service runs all year, so it gives up the groups of the briefest tasks for fewer wake-ups. */
#define SERVICE_IDENTIFY_NS (100 * NS_PER_MS)

static uint64_t interval_for(const struct options *options)
{
	if (options->format->is_page && !options->intervals)
		return options->interval_ns ?: PAGE_INTERVAL_NS;
	if (options->interval_ns || !options->argv || options->intervals)
		return options->interval_ns ?: DEFAULT_INTERVAL_NS;
	array_for_each(view, &options->views)
		if (view_needs_process_lookups(*view, options->format->is_for_people))
			return COMMAND_PLACEMENT_INTERVAL_NS;
	if (options_want_advice(options))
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
				 NEED_ONLY_UNCORE_BYTES | NEED_BALANCING | NEED_CGROUP_BALANCING |
				 NEED_DEVICES |
				 (run->options->sampler == SAMPLER_HARDWARE ? lines : 0),
	};
	struct file_options file = { .is_played = true,
				     .interval_ns = interval_ns,
				     .needs = lines };

	return run->options->input_path ? run_start_file(run, file, err)
					: run_start(run, live, err);
}

int unattended_start(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	uint64_t interval_ns = interval_for(options);
	struct live_options live = {
		.first_interval_ns = interval_ns,
		.interval_ns = interval_ns,
		.request = { options_frame_needs(options),
			     options->event < CHAIN_CACHE ? COUNTER_BIT(options->event) : 0 },
		.waits_for_downloads = options->command == COMMAND_REPORT || options->argv,
	};
	bool is_whole = options->wants_total && !options->record_path && !options->intervals &&
			!options->format->is_page;
	struct file_options file = { .interval_ns = is_whole ? 0 : interval_ns,
				     .needs = live.request.needs & SAMPLE_NEEDS };

	if (options->command == COMMAND_SERVE)
		return start_service(run, interval_ns, err);
	if (options->input_path)
		return run_start_file(run, file, err);
	if (options->format->is_page && options->argv && !options->interval_ns &&
	    !options->intervals)
		live.first_interval_ns = COMMAND_PLACEMENT_INTERVAL_NS;
	return run_start(run, live, err);
}

int unattended_next(struct run *run, int output_fd, const struct frame **frame, struct error *err)
{
	int event;

	do
		event = run_wait(run, NO_FD, output_fd, frame, err);
	while (event == RUN_RESULTS || event == RUN_RESIZE);
	return MIN(event, 0);
}

static bool named_processes_are_gone(const struct scope *scope, const struct frame *frame)
{
	array_for_each(process, &frame->processes)
		if (!process->has_exited &&
		    (ids_contain(&scope->pids, process->key.id) || process->is_descendant))
			return false;
	return scope->pids.count;
}

struct model *unattended_model(struct run *run, const struct frame *frame)
{
	struct model *model = model_build(frame);

	if (run->options->input_path)
		return model;
	lookups_for_options(run, model);
	if (named_processes_are_gone(&run->options->scope, model->frame))
		run_finish(run);
	return model;
}

static void keep_sharers(bool *kept, const struct model *model, const struct scope *scope)
{
	size_t count = model->frame->profile->processes.count;
	bool *sharers = ecalloc(count, sizeof(*sharers));
	struct sample_filter filter;

	sample_filter_of_scope(&filter, model, scope);
	samples_mark_sharers(&filter, sharers);
	for (size_t i = 0; i < count; i++)
		if (sharers[i] && model->sampled_processes[i] >= 0)
			kept[model->sampled_processes[i]] = true;
	sample_filter_free(&filter);
	free(sharers);
}

const struct frame *unattended_narrow(struct run *run, struct model *model)
{
	const struct scope *scope = &run->options->scope;
	const struct frame *frame = model->frame;
	bool *kept = NULL;

	if (!scope_is_everything(scope)) {
		kept = ecalloc(frame->processes.count, sizeof(*kept));
		for (size_t i = 0; i < frame->processes.count; i++)
			kept[i] = scope_includes(scope, &frame->processes.items[i]);
		if (frame->profile)
			keep_sharers(kept, model, scope);
	}
	model_free(model);
	frame = session_narrow(run->session, frame, kept);
	free(kept);
	return frame;
}

int unattended_close(struct run *run, int rc)
{
	if (!rc || (rc == -EPIPE && run->child.pid && child_has_exited(&run->child)))
		rc = run_exit_status(run);
	run_close(run);
	return rc;
}
