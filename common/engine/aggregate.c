#include "engine/aggregate.h"

#include "base/util.h"
#include "locations.h"

enum {
	LATENCY_BITS = 7,
	CREDIT_PER_PROOF = 3,
	/* Each CPU's samples come in a run, so credit must last for a whole run. */
	MAX_CREDIT = 4096
};

/* With & and |, because no branch predictor can tell where the next sample's data was. */
static enum locality locality_of(const struct aggregator *aggregator, const struct sample *sample)
{
	const struct memory_access *access = &sample->access;
	bool is_stall = sample->event == SAMPLED_STALL, is_load = sample->event == SAMPLED_LOAD;
	bool has_locality =
		is_stall | (is_load & (level_is_memory(access->level) | access->is_remote));
	bool knows_nodes = sample->memory_node != NO_NODE && sample->cpu_node != NO_NODE;
	bool trusts_local = !(is_stall | access->may_be_remote | aggregator->doubts_local);
	bool is_remote =
		access->is_remote | (knows_nodes & (sample->memory_node != sample->cpu_node));
	bool is_local = (!is_remote) & (knows_nodes | trusts_local);

	_Static_assert(!LOCALITY_NONE, "it is what the product below gives for the rest");
	return has_locality * (is_remote * LOCALITY_REMOTE + is_local * LOCALITY_LOCAL);
}

static uint32_t round_latency(uint32_t cycles)
{
	int dropped_bits = 32 - LATENCY_BITS - __builtin_clz(cycles);

	return dropped_bits > 0 ? cycles >> dropped_bits << dropped_bits : cycles;
}

/* Processes that share a mapping see its lines at different addresses, but at the same offsets. */
static uint64_t line_of(const struct step *step, uint64_t address, const struct mapping *mapping)
{
	uint64_t owner =
		address_is_kernel(address)
			? 0
			: task_key_number(profile_process_key(step->profile, step->process));

	if (mapping && mapping->entry.is_shared) {
		owner = hash_text(mapping->entry.inode ^ (uint64_t)mapping->entry.device << 32, "");
		address += mapping->entry.offset - mapping->entry.start;
	}
	return hash_text(hash_text(owner, "") +
				 (address >> __builtin_ctz(profile_line_bytes(step->profile))),
			 "");
}

/*
 * Whether a load that another chip served is of a line that bounces. Its cache is proved by the
 * data source, or by a page of this node, which its DRAM cannot hold. Once is no bouncing: data
 * that is only read comes that way too. Each further proof stands for a few loads the other way.
 */
static bool is_bouncing(const struct step *step, const struct sample *sample,
			const struct mapping *mapping)
{
	uint64_t line = line_of(step, sample->access.address, mapping);
	struct peer_line *known = &step->aggregator->backlog->peer_lines[line % PEER_LINES];
	bool is_proved =
		sample->access.level == LEVEL_REMOTE_CACHE ||
		(sample->memory_node != NO_NODE && sample->memory_node == sample->cpu_node);

	if (!sample->access.address)
		return false;
	if (known->line != line) {
		if (is_proved)
			*known = (struct peer_line){ line };
		return false;
	}
	if (is_proved)
		known->credit = MIN(known->credit + CREDIT_PER_PROOF, MAX_CREDIT);
	else if (known->credit)
		known->credit--;
	else
		return false;
	return true;
}

static void add_line_access(const struct step *step, const struct sample *sample,
			    const struct hist_entry *entry, const struct mapping *mapping)
{
	const struct memory_access *access = &sample->access;

	if (!(step->aggregator->request.needs & NEED_LINES) || !access->address || step->is_guest)
		return;
	profile_add_line_access(step->profile,
				&(struct line_access){
					.key = { line_of(step, access->address, mapping),
						 access->address, step->process, sample->tid,
						 entry->key.location, entry->key.variable },
					.area = entry->key.area,
					.loads = !access->is_store,
					.stores = access->is_store,
					.atomics = access->is_locked,
					.hitm = entry->key.is_hitm && !access->is_store,
				});
}

static void add_page(const struct step *step, const struct sample *sample,
		     const struct hist_entry *entry, const struct mapping *mapping)
{
	const struct frame_request *request = &step->aggregator->request;
	uint64_t bytes = request->focus ? step->aggregator->page_bytes : REGION_BYTES;

	if (request->focus ? sample->process.id == request->focus : request->needs & NEED_REGIONS)
		profile_add_page(
			step->profile,
			&(struct profile_page){
				{ MAX(sample->access.address & -bytes, mapping->entry.start),
				  step->process, sample->tid, entry->key.memory_node },
				entry->sum });
}

void aggregate_backlog(const struct aggregator *aggregator)
{
	struct backlog *backlog = aggregator->backlog;
	struct profile *profile = aggregator->profile;

	hash_table_warm(&profile->index.entries, &profile->entries, backlog->entries,
			backlog->entry_count);
	hash_table_warm(&profile->index.latencies, &profile->latencies, backlog->latencies,
			backlog->latency_count);
	for (size_t i = 0; i < backlog->entry_count; i++)
		profile_add_entry(profile, backlog->entries[i]);
	for (size_t i = 0; i < backlog->latency_count; i++)
		profile_add_latency(profile, &backlog->latencies[i]);
	backlog->entry_count = backlog->latency_count = 0;
	backlog->process.id = 0;
}

static void add_access(const struct step *step, const struct sample *sample,
		       struct hist_entry *entry)
{
	const struct aggregator *aggregator = step->aggregator;
	const struct memory_access *access = &sample->access;
	struct mapping *mapping = mapping_at(step, access->address);
	bool is_load = sample->event == SAMPLED_LOAD;

	entry->sum.timed = access->latency > 0;
	entry->sum.cycles = access->latency;
	entry->sum.pages = sample->is_first_on_page;
	entry->sum.timed_weight = access->latency ? entry->sum.weight : 0;
	entry->sum.weighted_cycles = access->latency * entry->sum.weight;
	entry->key.area = area_at(
		step, access->address,
		mapping && aggregator->merges_areas ? address_space_first(step->space) : mapping);
	entry->key.level = access->level;
	entry->key.locality = locality_of(aggregator, sample);
	entry->key.is_hitm = access->is_hitm;
	if (access->may_be_peer && is_bouncing(step, sample, mapping)) {
		entry->key.level = LEVEL_REMOTE_CACHE;
		entry->key.is_hitm = true;
	}
	/* A page that served a remote access, and is now here, has moved since. */
	if ((entry->key.level != LEVEL_REMOTE_DRAM) | (sample->memory_node != sample->cpu_node))
		entry->key.memory_node = (int16_t)sample->memory_node;
	if (aggregator->request.needs & NEED_VARIABLES)
		entry->key.variable = variable_location(step, access->address, mapping);
	if (sample->event != SAMPLED_STALL)
		add_line_access(step, sample, entry, mapping);
	if (sample->is_for_lines)
		return;
	if (is_load && access->latency && !aggregator->omits_latencies)
		aggregator->backlog->latencies[aggregator->backlog->latency_count++] =
			(struct profile_latency){ { step->process, sample->tid,
						    round_latency(access->latency),
						    entry->key.locality },
						  1,
						  entry->sum.weight };
	if (mapping && sample->event != SAMPLED_STORE)
		add_page(step, sample, entry, mapping);
}

static uint32_t chain_location(const struct step *step, const struct sample *sample)
{
	uint64_t frames[MAX_CALL_DEPTH];

	return frames_location(step, frames, sample_frames(step, sample, frames));
}

static uint32_t process_of(const struct aggregator *aggregator, struct task_key key)
{
	struct backlog *backlog = aggregator->backlog;

	if (!key.id || !task_key_equal(backlog->process, key)) {
		backlog->process = key;
		backlog->process_index = profile_add_process(aggregator->profile, key);
	}
	return backlog->process_index;
}

void aggregate(const struct aggregator *aggregator, const struct sample *sample,
	       struct address_space *space)
{
	struct step step = {
		.aggregator = aggregator,
		.profile = aggregator->profile,
		.space = space,
		.process = process_of(aggregator, sample->process),
		.is_guest = sample_may_be_guests(aggregator, sample, space),
	};
	double weight = (double)(sample->period ?: 1);
	struct backlog *backlog = aggregator->backlog;
	/* Made in its place, because copying it straight after the narrow stores would stall. */
	struct hist_entry *entry = &backlog->entries[backlog->entry_count];

	if (step.process == NO_ENTRY) {
		step.profile->dropped++;
		return;
	}
	entry->key = (typeof(entry->key)){ step.process,
					   sample->tid,
					   NO_ENTRY,
					   NO_ENTRY,
					   NO_ENTRY,
					   (int16_t)sample->cpu_node,
					   NO_NODE,
					   (uint8_t)sample->event,
					   .object_number = sample->object_number };
	entry->sum = (struct sample_sum){ .samples = 1,
					  .weight = weight,
					  .squared_weights = weight * weight };
	if (!step.profile->omits_code)
		entry->key.location = chain_location(&step, sample);
	if (sample->event >= SAMPLED_LOAD && sample->event <= SAMPLED_STALL)
		add_access(&step, sample, entry);
	else if (sample->event == SAMPLED_HIDDEN)
		entry->key.area = special_area(&step, AREA_UNRESOLVED);
	/* A sample has at most one latency, so those fit too. */
	if (!sample->is_for_lines && ++backlog->entry_count == MAX_WARMED)
		aggregate_backlog(aggregator);
}

void aggregate_describe(struct frame *frame, unsigned int needs)
{
	struct profile *profile = frame->profile;

	profile->has_chains = needs & NEED_CHAINS;
	profile->has_lines = needs & NEED_LINES;
	profile->has_regions = needs & NEED_REGIONS;
	if (profile->hitm != HITM_EXACT && needs & NEED_LINES && needs & NEED_DATA_SOURCES)
		notes_add(&frame->notes,
			  profile->hitm == HITM_AS_PEER ? NOTE_HITM_AS_PEER : NOTE_HITM_UNKNOWN);
}

void aggregate_areas(const struct aggregator *aggregator, struct task_key process,
		     struct address_space *space)
{
	struct step step = { aggregator, aggregator->profile, space,
			     profile_add_process(aggregator->profile, process) };

	if (step.process == NO_ENTRY)
		return;
	address_space_for_each(mapping, space)
		if (mapping->entry.is_accessible)
			area_of_mapping(&step, mapping);
}
