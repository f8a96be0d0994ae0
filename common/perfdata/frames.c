#include "frames.h"

enum {
	MISC_DROPPED_BY_FILTER = 1 << 15
};

#define NO_MEMORY_SAMPLES                                                                          \
	"No memory samples in this file: record them with `perf mem record -a --phys-data`"
#define VAGUE_LOCALS                                                                               \
	"This sampler's local loads can include other nodes': record with `--phys-data "           \
	"--sample-cpu` to tell them apart"

int builder_begin(struct frame_builder *builder)
{
	const struct perf_data_options *options = &builder->reader->options;
	struct frame *frame = calloc(1, sizeof(*frame));

	frame_free(builder->frame);
	builder->frame = frame;
	task_table_begin(&builder->tasks, frame);
	if (!frame)
		return -ENOMEM;
	frame->profile = profile_new(options->interval_ns ? PROFILE_LIMIT : TOTAL_PROFILE_LIMIT);
	if (!frame->profile)
		return -ENOMEM;
	frame->profile->omits_code =
		!(options->needs & (NEED_CHAINS | NEED_LINES | NEED_CODE_NAMES));
	builder->aggregator = (struct aggregator){
		.profile = frame->profile,
		.interval = builder->tasks.serial,
		.request.needs = options->needs,
		.omits_latencies = !(options->needs & NEED_LATENCIES),
		.merges_areas = frame->profile->omits_code &&
				!(options->needs & (NEED_AREAS | NEED_VARIABLES | NEED_REGIONS)),
		.backlog = &builder->backlog,
	};
	builder->was_throttled = builder->has_vague_locals = false;
	return 0;
}

void builder_free(struct frame_builder *builder)
{
	frame_free(builder->frame);
	task_table_free(&builder->tasks);
}

/* A source says only "here" or "elsewhere", so elsewhere is known only among two nodes. */
static int node_by_source(const struct topology *topology, const struct sample *sample)
{
	const struct memory_access *access = &sample->access;
	const struct node *nodes = topology->nodes.items;

	if (access->level == LEVEL_LOCAL_DRAM && topology->nodes.count == 1)
		return nodes[0].id;
	if (access->level == LEVEL_LOCAL_DRAM && !access->may_be_remote && !topology->has_sub_numa)
		return sample->cpu_node;
	if (access->level == LEVEL_REMOTE_DRAM && topology->nodes.count == 2 &&
	    sample->cpu_node != NO_NODE)
		return nodes[nodes[0].id == sample->cpu_node].id;
	return NO_NODE;
}

static void locate_access(struct frame_builder *builder, struct sample *sample)
{
	const struct environment *environment = &builder->reader->environment;
	struct memory_access *access = &sample->access;

	sample->event = access->is_store ? SAMPLED_STORE : SAMPLED_LOAD;
	sample->memory_node = physical_map_node(&environment->physical, access->physical);
	if (sample->memory_node == NO_NODE)
		sample->memory_node = node_by_source(&environment->topology, sample);
	if ((sample->memory_node != NO_NODE && sample->cpu_node != NO_NODE) ||
	    access->level != LEVEL_LOCAL_DRAM)
		return;
	/* No page can be looked up any more, and without these loads all would seem remote. */
	builder->has_vague_locals |=
		environment->topology.has_sub_numa ||
		(access->may_be_remote && environment->topology.nodes.count != 1);
	access->may_be_remote = false;
}

/* Counts it, and fills in who and where. Returns the mappings, or NULL if memory ran out. */
static inline struct address_space *
count_sample(struct frame_builder *builder, struct sample *sample, pid_t pid, pid_t tid, int cpu)
{
	int node = topology_node_of(&builder->reader->environment.topology, cpu);
	const struct recorded_thread *thread = task_table_count(&builder->tasks, pid, tid, node);

	if (!thread) {
		builder->failure = -ENOMEM;
		return NULL;
	}
	builder->frame->samples++;
	sample->process = thread->process_key;
	sample->tid = thread->key.id;
	sample->cpu_node = node;
	sample->memory_node = NO_NODE;
	return thread->process->mappings ? &thread->process->mappings->space
					 : &builder->no_mappings;
}

static void add_sample(struct frame_builder *builder, const struct recorded_event *event,
		       const struct record *record)
{
	const struct sampler *sampler = event->plan.sampler;
	bool wants_chains = builder->aggregator.request.needs & NEED_CHAINS;
	struct sample *sample = &builder->sample;
	struct address_space *space =
		count_sample(builder, sample, record->pid, record->tid, record->cpu);

	if (!space)
		return;
	if (sampler && sampler_decode(&event->plan, 0, &record->sample, &sample->access)) {
		builder->sampler_name = event->sampler_name;
		builder->aggregator.mistakes_guests = sampler->mistakes_guests;
		locate_access(builder, sample);
	} else if (wants_chains && event->counter != NO_COUNTER) {
		sample->event = event->counter;
	} else {
		return;
	}
	sample->is_guest = record->sample.is_guest;
	sample->ip = record->sample.ip;
	sample->chain = record->sample.chain;
	sample->chain_length = wants_chains ? record->sample.chain_length : 0;
	aggregate(&builder->aggregator, sample, space);
}

static void add_traced(struct frame_builder *builder, const struct queued *item)
{
	const struct traced_access *traced = (const void *)&item->raw;
	struct sample sample = { .ip = traced->ip, .access = traced->access };
	pid_t tid = traced->tid, pid = task_table_pid_of(&builder->tasks, tid);
	struct address_space *space;

	if (tid == NO_TASK && traced->has_time)
		traces_find_owner(&builder->reader->traces, traced->cpu, item->time_ns, &pid, &tid);
	space = count_sample(builder, &sample, pid, tid, traced->cpu);
	if (!space)
		return;
	locate_access(builder, &sample);
	aggregate(&builder->aggregator, &sample, space);
}

static void count_lost_samples(struct frame_builder *builder, const struct queued *item,
			       const struct record *record)
{
	if (item->raw.misc & MISC_DROPPED_BY_FILTER)
		return;
	/* At the end, without a time, perf sums up what LOST records have mostly told already. */
	if (record->time_ns)
		builder->lost.by_hardware += record->lost;
	else
		builder->lost.by_perf += record->lost;
}

uint64_t builder_new_losses(const struct frame_builder *builder)
{
	return MAX(builder->lost.in_rings, builder->lost.by_perf) + builder->lost.by_hardware +
	       builder->reader->traces.damaged - builder->lost.reported;
}

static int note_owner(struct frame_builder *builder, const struct record *record, bool is_running)
{
	return traces_note_owner(&builder->reader->traces, record->cpu,
				 is_running ? record->pid : NO_TASK,
				 is_running ? record->tid : NO_TASK, record->time_ns);
}

static int add_mapping(struct frame_builder *builder, struct record *record)
{
	if (strlen(record->mapping.name) > MAX_PATH_BYTES)
		return limit_passed(&builder->passed, MAX_PATH_BYTES, "bytes in a path");
	return names_take_mapping(&builder->reader->names, record)
		       ?: task_table_apply(&builder->tasks, record);
}

static int add_other(struct frame_builder *builder, const struct queued *item,
		     struct record *record)
{
	switch (record->kind) {
	case RECORD_MAP:
		return add_mapping(builder, record);
	case RECORD_FORK:
	case RECORD_EXIT:
	case RECORD_NAME:
		return task_table_apply(&builder->tasks, record);
	case RECORD_LOST:
		builder->lost.in_rings += record->lost;
		return note_owner(builder, record, false);
	case RECORD_LOST_SAMPLES:
		count_lost_samples(builder, item, record);
		return 0;
	case RECORD_AUX:
		/* How many were lost is not known, but at least one was. */
		builder->lost.by_hardware += record->aux.flags & PERF_AUX_FLAG_TRUNCATED;
		return 0;
	case RECORD_THROTTLE:
		builder->was_throttled = true;
		return 0;
	case RECORD_SWITCH_OUT:
		return note_owner(builder, record, false);
	default:
		/* What else is queued says that a thread arrives, or that its trace starts. */
		return note_owner(builder, record, true);
	}
}

void builder_add(void *context, const struct queued *item)
{
	struct frame_builder *builder = context;
	struct record record;

	if (item->raw.type == PERF_RECORD_SAMPLE)
		builder->latest_ns = MAX(builder->latest_ns, item->time_ns);
	if (!item->event)
		add_traced(builder, item);
	else if (!record_decode_as(&record, &item->raw, &item->event->format))
		builder->saw_damage = true;
	else if (record.kind == RECORD_SAMPLE)
		add_sample(builder, item->event, &record);
	else if (!builder->failure)
		builder->failure = add_other(builder, item, &record);
}

void builder_pass(void *context, const struct queued *item)
{
	struct frame_builder *builder = context;

	if (item->raw.type == PERF_RECORD_SAMPLE)
		return;
	builder_add(builder, item);
	builder->lost.reported += builder_new_losses(builder);
	builder->was_throttled = false;
}

static int add_nodes(struct frame *frame, const struct topology *topology)
{
	array_for_each(node, &topology->nodes) {
		struct frame_node *row = array_push(&frame->nodes);

		if (!row || node_copy(&row->node, node) < 0)
			return -ENOMEM;
	}
	array_for_each(usage, &frame->usages) {
		struct frame_node *row = frame_find_node(frame, usage->node);

		if (row)
			row->total.samples += usage->usage.samples;
	}
	return 0;
}

static int describe_profile(const struct frame_builder *builder, struct frame *frame)
{
	const struct reader *reader = builder->reader;
	const char *sampler = reader->events.sampler_name ?: builder->sampler_name;
	unsigned int needs = reader->options.needs;
	struct profile *profile = frame->profile;

	profile->hitm = reader->events.hitm;
	if (reader->traces.is_spe) {
		sampler = spe_sampler.name;
		profile->hitm = sampler_hitm_detection(&spe_sampler,
						       platform_find(&reader->environment.cpu));
	}
	snprintf(profile->sampler, sizeof(profile->sampler), "%s", sampler ?: "");
	profile->nominal_khz = reader->environment.cpu.nominal_khz;
	profile->min_latency = reader->events.min_latency;
	profile->only_l3_misses = reader->events.only_l3_misses;
	profile->has_chains = needs & NEED_CHAINS;
	profile->has_lines = needs & NEED_LINES;
	profile->has_regions = needs & NEED_REGIONS;
	profile->counters = profile->has_chains ? reader->events.counters : 0;
	if (sampler)
		return note_hitm_detection(frame, needs);
	return frame_set_text(&profile->absence, NO_MEMORY_SAMPLES)
		       ?: (notes_add(&frame->notes, NOTE_FILE_WITHOUT_SAMPLES), 0);
}

static int describe_frame(struct frame_builder *builder, struct frame *frame)
{
	const struct reader *reader = builder->reader;
	const struct topology *topology = &reader->environment.topology;

	frame->access = ACCESS_SAMPLES;
	frame->is_recorded = true;
	frame->knows_sampled_nodes =
		topology->nodes.count && (reader->events.have_cpus || reader->traces.have_cpus);
	frame->live_processes = frame->processes.count;
	frame->live_threads = frame->threads.count;
	frame->lost = builder_new_losses(builder);
	builder->lost.reported += frame->lost;
	environment_title(&reader->environment, frame->cpu_title, sizeof(frame->cpu_title));
	if ((builder->was_throttled && (notes_add(&frame->notes, NOTE_SAMPLER_THROTTLED), 0) < 0) ||
	    (builder->has_vague_locals &&
	     (notes_add(&frame->notes, NOTE_VAGUE_LOCAL_LOADS), 0) < 0))
		return -ENOMEM;
	return add_nodes(frame, topology) ?: describe_profile(builder, frame);
}

int builder_end(struct frame_builder *builder, struct frame **frame, struct error *err)
{
	struct reader *reader = builder->reader;
	int rc;

	aggregate_backlog(&builder->aggregator);
	if (builder->saw_damage)
		reader_warn(reader, "some damaged records were left out");
	if (reader->queue.has_misordered)
		reader_warn(reader, "its records are too far out of order, so some samples may "
				    "have the wrong task or mapping");
	reader_warn_of_limit(reader, builder->tasks.passed,
			     "some tasks or mappings are shown as unknown");
	reader_warn_of_limit(reader, reader->names.passed, "further ones give no names");
	if (describe_frame(builder, builder->frame) < 0)
		return error_no_memory(err);
	rc = names_look_up(&reader->names, builder->frame->profile, reader->options.needs, err);
	if (rc < 0)
		return rc;
	*frame = builder->frame;
	builder->frame = NULL;
	task_table_begin(&builder->tasks, NULL);
	return 0;
}
