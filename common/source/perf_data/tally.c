#include "tally.h"

enum {
	MISC_DROPPED_BY_FILTER = 1 << 15
};

#define NO_MEMORY_SAMPLES                                                                          \
	"No memory samples in this file: record them with `perf mem record -a --phys-data`"
#define VAGUE_LOCALS                                                                               \
	"This sampler's local loads can include other nodes': record with `--phys-data "           \
	"--sample-cpu` to tell them apart"

int tally_begin(struct tally *tally)
{
	const struct perf_data_options *options = &tally->reader->options;
	struct frame *frame = calloc(1, sizeof(*frame));

	frame_free(tally->frame);
	tally->frame = frame;
	task_table_begin(&tally->tasks, frame);
	if (!frame)
		return -ENOMEM;
	frame->profile = profile_new(options->interval_ns ? PROFILE_LIMIT : TOTAL_PROFILE_LIMIT);
	if (!frame->profile)
		return -ENOMEM;
	frame->profile->omits_code =
		!(options->needs & (SAMPLE_CHAINS | SAMPLE_LINES | SAMPLE_CODE_NAMES));
	tally->aggregator = (struct aggregator){
		.profile = frame->profile,
		.interval = tally->tasks.serial,
		.wish.needs = options->needs,
		.omits_latencies = !(options->needs & SAMPLE_LATENCIES),
		.merges_areas =
			frame->profile->omits_code &&
			!(options->needs & (SAMPLE_AREAS | SAMPLE_VARIABLES | SAMPLE_REGIONS)),
		.backlog = &tally->backlog,
	};
	tally->was_throttled = tally->has_vague_locals = false;
	return 0;
}

void tally_free(struct tally *tally)
{
	frame_free(tally->frame);
	task_table_free(&tally->tasks);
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

static void locate_access(struct tally *tally, struct sample *sample)
{
	const struct origin *origin = &tally->reader->origin;
	struct memory_access *access = &sample->access;

	sample->event = access->is_store ? SAMPLED_STORE : SAMPLED_LOAD;
	sample->memory_node = physical_map_node(&origin->physical, access->physical);
	if (sample->memory_node == NO_NODE)
		sample->memory_node = node_by_source(&origin->topology, sample);
	if ((sample->memory_node != NO_NODE && sample->cpu_node != NO_NODE) ||
	    access->level != LEVEL_LOCAL_DRAM)
		return;
	/* No page can be looked up any more, and without these loads all would seem remote. */
	tally->has_vague_locals |= origin->topology.has_sub_numa ||
				   (access->may_be_remote && origin->topology.nodes.count != 1);
	access->may_be_remote = false;
}

/* Counts it, and fills in who and where. Returns the mappings, or NULL if memory ran out. */
static inline struct address_space *count_sample(struct tally *tally, struct sample *sample,
						 pid_t pid, pid_t tid, int cpu)
{
	int node = topology_node_of(&tally->reader->origin.topology, cpu);
	const struct recorded_thread *thread = task_table_count(&tally->tasks, pid, tid, node);

	if (!thread) {
		tally->failure = -ENOMEM;
		return NULL;
	}
	tally->frame->samples++;
	sample->process = thread->process_key;
	sample->tid = thread->key.id;
	sample->cpu_node = node;
	sample->memory_node = NO_NODE;
	return thread->process->mappings ? &thread->process->mappings->space : &tally->no_mappings;
}

static void add_sample(struct tally *tally, const struct recorded_event *event,
		       const struct record *record)
{
	const struct sampler *sampler = event->plan.sampler;
	bool wants_chains = tally->aggregator.wish.needs & SAMPLE_CHAINS;
	struct sample *sample = &tally->sample;
	struct address_space *space =
		count_sample(tally, sample, record->pid, record->tid, record->cpu);

	if (!space)
		return;
	if (sampler && sampler_decode(&event->plan, 0, &record->sample, &sample->access)) {
		tally->sampler_name = event->sampler_name;
		tally->aggregator.mistakes_guests = sampler->mistakes_guests;
		locate_access(tally, sample);
	} else if (wants_chains && event->counter != NO_COUNTER) {
		sample->event = event->counter;
	} else {
		return;
	}
	sample->is_guest = record->sample.is_guest;
	sample->ip = record->sample.ip;
	sample->chain = record->sample.chain;
	sample->chain_length = wants_chains ? record->sample.chain_length : 0;
	aggregate(&tally->aggregator, sample, space);
}

static void add_traced(struct tally *tally, const struct queued *item)
{
	const struct traced_access *traced = (const void *)&item->raw;
	struct sample sample = { .ip = traced->ip, .access = traced->access };
	pid_t tid = traced->tid, pid = task_table_pid_of(&tally->tasks, tid);
	struct address_space *space;

	if (tid == NO_TASK && traced->has_time)
		traces_find_owner(&tally->reader->traces, traced->cpu, item->time_ns, &pid, &tid);
	space = count_sample(tally, &sample, pid, tid, traced->cpu);
	if (!space)
		return;
	locate_access(tally, &sample);
	aggregate(&tally->aggregator, &sample, space);
}

static void count_lost_samples(struct tally *tally, const struct queued *item,
			       const struct record *record)
{
	if (item->raw.misc & MISC_DROPPED_BY_FILTER)
		return;
	/* At the end, without a time, perf sums up what LOST records have mostly told already. */
	if (record->time_ns)
		tally->lost.by_hardware += record->lost;
	else
		tally->lost.by_perf += record->lost;
}

uint64_t tally_new_losses(const struct tally *tally)
{
	return MAX(tally->lost.in_rings, tally->lost.by_perf) + tally->lost.by_hardware +
	       tally->reader->traces.damaged - tally->lost.reported;
}

static int note_owner(struct tally *tally, const struct record *record, bool is_running)
{
	return traces_note_owner(&tally->reader->traces, record->cpu,
				 is_running ? record->pid : NO_TASK,
				 is_running ? record->tid : NO_TASK, record->time_ns);
}

static int add_mapping(struct tally *tally, struct record *record)
{
	if (strlen(record->mapping.name) > MOST_PATH_BYTES)
		return limit_passed(&tally->passed, MOST_PATH_BYTES, "bytes in a path");
	return names_take_mapping(&tally->reader->names, record)
		       ?: task_table_apply(&tally->tasks, record);
}

static int add_other(struct tally *tally, const struct queued *item, struct record *record)
{
	switch (record->kind) {
	case RECORD_MAP:
		return add_mapping(tally, record);
	case RECORD_FORK:
	case RECORD_EXIT:
	case RECORD_NAME:
		return task_table_apply(&tally->tasks, record);
	case RECORD_LOST:
		tally->lost.in_rings += record->lost;
		return note_owner(tally, record, false);
	case RECORD_LOST_SAMPLES:
		count_lost_samples(tally, item, record);
		return 0;
	case RECORD_AUX:
		/* How many were lost is not known, but at least one was. */
		tally->lost.by_hardware += record->aux.flags & PERF_AUX_FLAG_TRUNCATED;
		return 0;
	case RECORD_THROTTLE:
		tally->was_throttled = true;
		return 0;
	case RECORD_SWITCH_OUT:
		return note_owner(tally, record, false);
	default:
		/* What else is queued says that a thread arrives, or that its trace starts. */
		return note_owner(tally, record, true);
	}
}

void tally_add(void *context, const struct queued *item)
{
	struct tally *tally = context;
	struct record record;

	if (item->raw.type == PERF_RECORD_SAMPLE)
		tally->latest_ns = MAX(tally->latest_ns, item->time_ns);
	if (!item->event)
		add_traced(tally, item);
	else if (!record_decode_as(&record, &item->raw, &item->event->format))
		tally->saw_damage = true;
	else if (record.kind == RECORD_SAMPLE)
		add_sample(tally, item->event, &record);
	else if (!tally->failure)
		tally->failure = add_other(tally, item, &record);
}

void tally_pass(void *context, const struct queued *item)
{
	struct tally *tally = context;

	if (item->raw.type == PERF_RECORD_SAMPLE)
		return;
	tally_add(tally, item);
	tally->lost.reported += tally_new_losses(tally);
	tally->was_throttled = false;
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

static int describe_profile(const struct tally *tally, struct frame *frame)
{
	const struct reader *reader = tally->reader;
	const char *sampler = reader->events.sampler_name ?: tally->sampler_name;
	unsigned int needs = reader->options.needs;
	struct profile *profile = frame->profile;

	profile->hitm = reader->events.hitm;
	if (reader->traces.is_spe) {
		sampler = spe_sampler.name;
		profile->hitm =
			sampler_hitm_detection(&spe_sampler, platform_find(&reader->origin.cpu));
	}
	snprintf(profile->sampler, sizeof(profile->sampler), "%s", sampler ?: "");
	profile->nominal_khz = reader->origin.cpu.nominal_khz;
	profile->min_latency = reader->events.min_latency;
	profile->only_l3_misses = reader->events.only_l3_misses;
	profile->has_chains = needs & SAMPLE_CHAINS;
	profile->has_lines = needs & SAMPLE_LINES;
	profile->has_regions = needs & SAMPLE_REGIONS;
	profile->counters = profile->has_chains ? reader->events.counters : 0;
	if (sampler)
		return note_hitm_detection(frame, needs);
	return frame_set_text(&profile->absence, NO_MEMORY_SAMPLES)
		       ?: strings_add(&frame->notes, NO_MEMORY_SAMPLES);
}

static int describe_frame(struct tally *tally, struct frame *frame)
{
	const struct reader *reader = tally->reader;
	const struct topology *topology = &reader->origin.topology;

	frame->access = ACCESS_SAMPLES;
	frame->is_recorded = true;
	frame->knows_sampled_nodes =
		topology->nodes.count && (reader->events.have_cpus || reader->traces.have_cpus);
	frame->live_processes = frame->processes.count;
	frame->live_threads = frame->threads.count;
	frame->lost = tally_new_losses(tally);
	tally->lost.reported += frame->lost;
	origin_title(&reader->origin, frame->cpu_title, sizeof(frame->cpu_title));
	if ((tally->was_throttled && strings_add(&frame->notes, THROTTLED_NOTE) < 0) ||
	    (tally->has_vague_locals && strings_add(&frame->notes, VAGUE_LOCALS) < 0))
		return -ENOMEM;
	return add_nodes(frame, topology) ?: describe_profile(tally, frame);
}

int tally_end(struct tally *tally, struct frame **frame, struct error *err)
{
	struct reader *reader = tally->reader;
	int rc;

	aggregate_backlog(&tally->aggregator);
	if (tally->saw_damage)
		reader_warn(reader, "some damaged records were left out");
	if (reader->queue.has_misordered)
		reader_warn(reader, "its records are too far out of order, so some samples may "
				    "have the wrong task or mapping");
	reader_warn_of_limit(reader, tally->tasks.passed,
			     "some tasks or mappings are shown as unknown");
	reader_warn_of_limit(reader, reader->names.passed, "further ones give no names");
	if (describe_frame(tally, tally->frame) < 0)
		return error_no_memory(err);
	rc = names_look_up(&reader->names, tally->frame->profile, reader->options.needs, err);
	if (rc < 0)
		return rc;
	*frame = tally->frame;
	tally->frame = NULL;
	task_table_begin(&tally->tasks, NULL);
	return 0;
}
