#include "frames.h"

#include "engine/page_node.h"
#include "platform/arch.h"

/* No real period is longer, and sums of squares of such weights still fit a recording. */
#define MAX_PERIOD (1ULL << 40)

void builder_begin(struct frame_builder *builder)
{
	const struct perf_data_options *options = &builder->reader->options;
	struct profile *profile =
		profile_new(options->interval_ns ? PROFILE_LIMIT : TOTAL_PROFILE_LIMIT);
	const struct arch *arch = builder->reader->environment.platform->arch;
	unsigned int needs = options->needs;

	profile->line_bytes = arch->cache_line_bytes;
	profile->omits_code = !(needs & (NEED_CHAINS | NEED_LINES | NEED_CODE_NAMES));
	builder->intake.tasks = &builder->tasks;
	builder->intake.topology = &builder->reader->environment.topology;
	builder->aggregator = (struct aggregator){
		.profile = profile,
		.interval = builder->aggregator.interval + 1,
		.request.needs = needs,
		.omits_latencies = !(needs & NEED_LATENCIES),
		.merges_areas = profile->omits_code &&
				!(needs & (NEED_AREAS | NEED_VARIABLES | NEED_REGIONS)),
		.unwinder = { symbols_have_source_lines() ? names_find_rule : NULL,
			      &builder->reader->names, arch->stack_registers.code_mask },
		.backlog = &builder->backlog,
	};
	builder->owner.usage = NULL;
	builder->samples = 0;
	builder->has_vague_locals = false;
}

void builder_free(struct frame_builder *builder)
{
	profile_free(builder->aggregator.profile);
	maps_table_free(&builder->maps);
	tasks_free(&builder->tasks);
}

static void find_owner(struct frame_builder *builder, const struct record *record)
{
	struct sample_owner *owner = &builder->owner;
	int node = topology_node_of(builder->intake.topology, record->cpu);
	struct thread *thread = tasks_sampled_thread(&builder->tasks, record->pid, record->tid);
	struct process_maps *maps = maps_table_get(&builder->maps, thread->process->key.id);

	*owner = (struct sample_owner){ record->pid, record->tid, record->cpu,
					thread_usage_on(thread, node),
					maps ? &maps->space : &builder->maps.empty };
	intake_set_owner(&builder->intake, &builder->sample, record, thread);
}

/* Every sample counts for its task, whatever its event. */
static inline void count_sample(struct frame_builder *builder, const struct record *record,
				uint64_t period)
{
	const struct sample_owner *owner = &builder->owner;

	if (!owner->usage || owner->tid != record->tid || owner->pid != record->pid ||
	    owner->cpu != record->cpu)
		find_owner(builder, record);
	owner->usage->samples++;
	builder->samples++;
	intake_sample(&builder->sample, record, MIN(period, MAX_PERIOD));
}

static inline void aggregate_access(struct frame_builder *builder)
{
	const struct environment *environment = &builder->reader->environment;

	builder->sample.event = sampled_event_of(&builder->sample.access);
	builder->has_vague_locals |=
		!page_node_infer(&builder->sample, &environment->topology, &environment->physical);
	aggregate(&builder->aggregator, &builder->sample, builder->owner.space);
}

static void add_sample(struct frame_builder *builder, const struct recorded_event *event,
		       const struct record *record)
{
	const struct sampler *sampler = event->plan.sampler;
	bool wants_chains = builder->aggregator.request.needs & NEED_CHAINS;
	struct sample *sample = &builder->sample;

	count_sample(builder, record, record->sample.period ?: event->period);
	if (!wants_chains)
		sample->chain_length = 0;
	sample->stack = NULL;
	if (wants_chains && record->sample.stack_size &&
	    user_stack_of(&builder->stack, &record->sample,
			  &builder->reader->environment.platform->arch->stack_registers))
		sample->stack = &builder->stack;
	if (sampler && sampler_decode(&event->plan, 0, &record->sample, &sample->access)) {
		builder->sampler_name = event->sampler_name;
		builder->aggregator.mistakes_guests = sampler->mistakes_guests;
		aggregate_access(builder);
	} else if (wants_chains && event->counter != NO_COUNTER) {
		sample->event = event->counter;
		aggregate(&builder->aggregator, &builder->sample, builder->owner.space);
	}
}

static void add_traced(struct frame_builder *builder, const struct queued *item)
{
	const struct traced_access *traced = (const void *)item->raw;
	struct record record;

	spe_make_record(&record,
			idmap_get(&builder->reader->traces.histories, (uint64_t)traced->cpu),
			traced->has_time ? item->time_ns : 0, traced->ip, traced->tid, traced->cpu);
	record.pid = tasks_pid_of(&builder->tasks, &record);
	count_sample(builder, &record, 1);
	builder->sample.stack = NULL;
	builder->sample.access = traced->access;
	aggregate_access(builder);
}

static bool has_no_task(const struct process_maps *maps, const void *tasks)
{
	return !idmap_get(&((const struct tasks *)tasks)->processes, (uint64_t)maps->pid);
}

static void add_side_band(struct frame_builder *builder, struct record *record)
{
	struct maps_change change;

	if (record->kind == RECORD_MAP && strlen(record->mapping.name) > MAX_PATH_BYTES) {
		limit_passed(&builder->passed, MAX_PATH_BYTES, "bytes in a path");
		return;
	}
	if (record->kind == RECORD_MAP)
		names_take_mapping(&builder->reader->names, record);
	builder->owner.usage = NULL;
	traces_take_switch(&builder->reader->traces, record);
	tasks_apply(&builder->tasks, record);
	/* Past the limit on tasks, a process that has no row gets no mappings either. */
	if (intake_side_band(&builder->intake, record, &change) &&
	    idmap_get(&builder->tasks.processes, (uint64_t)change.pid))
		maps_table_apply(&builder->maps, &change);
	if (tasks_forget_exited(&builder->tasks))
		maps_table_sweep(&builder->maps, has_no_task, &builder->tasks);
}

void builder_add(void *context, const struct queued *item)
{
	struct frame_builder *builder = context;
	const struct recorded_event *event =
		item->event ? builder->reader->events.items[item->event - 1] : NULL;
	struct record record;

	if (item->raw->type == PERF_RECORD_SAMPLE)
		builder->latest_ns = MAX(builder->latest_ns, item->time_ns);
	if (!event)
		add_traced(builder, item);
	else if (!record_decode_as(&record, item->raw, &event->format))
		builder->saw_damage = true;
	else if (record.kind == RECORD_SAMPLE)
		add_sample(builder, event, &record);
	else
		add_side_band(builder, &record);
}

uint64_t builder_new_losses(struct frame_builder *builder)
{
	builder->intake.lost.by_hardware += builder->reader->traces.damaged;
	builder->reader->traces.damaged = 0;
	return intake_new_losses(&builder->intake);
}

void builder_pass(void *context, const struct queued *item)
{
	struct frame_builder *builder = context;

	if (item->raw->type == PERF_RECORD_SAMPLE) {
		builder->latest_ns = MAX(builder->latest_ns, item->time_ns);
		return;
	}
	builder_add(builder, item);
	builder_new_losses(builder);
	intake_end_interval(&builder->intake, NULL);
}

static void add_nodes(struct frame *frame, const struct topology *topology)
{
	array_for_each(node, &topology->nodes)
		node_copy(&array_push(&frame->nodes)->node, node);
	array_for_each(usage, &frame->usages) {
		struct frame_node *row = frame_find_node(frame, usage->node);

		if (row)
			row->total.samples += usage->usage.samples;
	}
}

static void describe_profile(const struct frame_builder *builder, struct frame *frame)
{
	const struct reader *reader = builder->reader;
	const char *sampler = reader->events.sampler_name ?: builder->sampler_name;
	struct profile *profile = frame->profile;

	profile->hitm = reader->events.hitm;
	if (reader->traces.is_spe) {
		sampler = spe_sampler.name;
		profile->hitm = sampler_hitm_detection(&spe_sampler, reader->environment.platform);
	}
	snprintf(profile->sampler, sizeof(profile->sampler), "%s", sampler ?: "");
	profile->nominal_khz = reader->environment.cpu.nominal_khz;
	profile->min_latency = reader->events.min_latency;
	profile->only_l3_misses = reader->events.only_l3_misses;
	aggregate_describe(frame, reader->options.needs);
	profile->counters = profile->has_chains ? reader->events.counters : 0;
	if (!sampler) {
		notes_add(&frame->notes, NOTE_FILE_WITHOUT_SAMPLES);
		profile->absence = note_format(&(struct note){ NOTE_FILE_WITHOUT_SAMPLES });
	}
}

static void add_warnings(const struct frame_builder *builder)
{
	const struct reader *reader = builder->reader;
	const char *unknown = "some tasks or mappings are shown as unknown";

	if (builder->saw_damage)
		reader_warn(reader, "some damaged records were left out");
	if (reader->queue.has_misordered)
		reader_warn(reader, "its records are too far out of order, so some samples may "
				    "have the wrong task or mapping");
	reader_warn_of_limit(reader, builder->tasks.passed, unknown);
	reader_warn_of_limit(reader, builder->maps.passed, unknown);
	reader_warn_of_limit(reader, reader->names.passed, "further ones give no names");
}

int builder_end(struct frame_builder *builder, struct frame *frame, struct error *err)
{
	struct reader *reader = builder->reader;
	const struct topology *topology = &reader->environment.topology;

	aggregate_backlog(&builder->aggregator);
	frame->profile = builder->aggregator.profile;
	builder->aggregator.profile = NULL;
	frame->access = ACCESS_SAMPLES;
	frame->is_recorded = true;
	frame->samples = builder->samples;
	frame->knows_sampled_nodes =
		topology->nodes.count && (reader->events.have_cpus || reader->traces.have_cpus);
	environment_title(&reader->environment, frame->cpu_title, sizeof(frame->cpu_title));
	memcpy(frame->host, reader->environment.host, sizeof(frame->host));
	memcpy(frame->kernel, reader->environment.kernel, sizeof(frame->kernel));
	tasks_export_sampled(&builder->tasks, frame);
	add_nodes(frame, topology);
	builder_new_losses(builder);
	intake_end_interval(&builder->intake, frame);
	if (builder->has_vague_locals)
		notes_add(&frame->notes, NOTE_VAGUE_LOCAL_LOADS);
	describe_profile(builder, frame);
	add_warnings(builder);
	reader->names.trusts_jit_files = reader->environment.is_this_host;
	return names_look_up(&reader->names, frame->profile, reader->options.needs, err);
}
