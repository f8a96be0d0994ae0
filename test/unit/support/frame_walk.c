#include "frame_walk.h"

#include "base/limits.h"
#include "dice.h"
#include "fixture.h"
#include <math.h>

#define LONGEST_TEXT 300

struct walk {
	uint64_t seed, dice;
	bool checks;
};

#define SET(field, value)                                                                          \
	do {                                                                                       \
		typeof(field) wanted = (typeof(field))(value);                                     \
                                                                                                   \
		if (walk->checks && (field) != wanted)                                             \
			fail_msg("seed %d: %s has changed", (int)walk->seed, #field);              \
		(field) = wanted;                                                                  \
	} while (0)
#define BELOW(field, limit) SET(field, dice_below(&walk->dice, limit))
#define FLAG(field) BELOW(field, 2)
#define ANY(field) SET(field, any_number(walk))
#define REAL(field) SET(field, ldexp((double)any_number(walk), (int)below(walk, 120) - 60))
#define INDEX(field, array) SET(field, optional_index(walk, (array).count))
#define CHARS(field) walk_chars(walk, field, sizeof(field))
#define LENGTH(array, length)                                                                      \
	do {                                                                                       \
		size_t wanted = (length);                                                          \
                                                                                                   \
		while (!walk->checks && (array).count < wanted)                                    \
			assert_non_null(array_push(&(array)));                                     \
		assert_int_equal((array).count, wanted);                                           \
	} while (0)

static uint64_t below(struct walk *walk, uint64_t limit)
{
	return dice_below(&walk->dice, limit);
}

/* Of every length and sign; and often zero, which is not stored. */
static uint64_t any_number(struct walk *walk)
{
	uint64_t kind = below(walk, 8), shift = below(walk, 64);
	uint64_t number = kind < 2 ? 0 : kind < 4 ? 1ULL << shift : dice_word(&walk->dice) >> shift;

	return kind % 2 ? ~number : number;
}

static uint32_t optional_index(struct walk *walk, size_t count)
{
	uint64_t index = below(walk, count + 1);

	return index < count ? (uint32_t)index : NO_ENTRY;
}

static void walk_bytes(struct walk *walk, char *text, size_t length, int first, int last)
{
	for (size_t i = 0; i < length; i++)
		SET(text[i], first + below(walk, last - first + 1));
	SET(text[length], 0);
}

static void walk_chars(struct walk *walk, char *text, size_t size)
{
	walk_bytes(walk, text, below(walk, 2) ? size - 1 : below(walk, size), 1, UINT8_MAX);
}

/* Returns whether there is one. */
static bool walk_pointer(struct walk *walk, void *address, size_t size, bool is_optional)
{
	bool is_there = !is_optional || below(walk, 3);
	void **pointer = address;

	if (is_there && !walk->checks)
		*pointer = calloc(1, size);
	assert_int_equal(*pointer != NULL, is_there);
	return *pointer;
}

static void walk_text(struct walk *walk, char **text, bool is_optional)
{
	size_t length = below(walk, 4) ? below(walk, LONGEST_TEXT) : 0;

	if (walk_pointer(walk, text, length + 1, is_optional))
		walk_bytes(walk, *text, length, 1, UINT8_MAX);
}

static void walk_usage(struct walk *walk, struct usage *usage)
{
	ANY(usage->cpu_ns);
	ANY(usage->doubt_ns);
	for (int counter = 0; counter < COUNTERS; counter++) {
		ANY(usage->counts[counter]);
		ANY(usage->covered_ns[counter]);
	}
	ANY(usage->counting_ns);
	ANY(usage->samples);
	ANY(usage->moves);
	ANY(usage->flags);
}

static void walk_node(struct walk *walk, struct frame_node *row, int place)
{
	SET(row->node.id, place * 256 + below(walk, 256));
	ANY(row->node.socket);
	walk_text(walk, &row->node.cpus, true);
	walk_text(walk, &row->node.online_cpus, true);
	BELOW(row->node.cpu_count, MAX_CPUS + 1);
	LENGTH(row->node.distances, below(walk, 5));
	array_for_each(distance, &row->node.distances)
		ANY(*distance);
	for (int field = 0; field < MEMORY_FIELDS; field++)
		ANY(row->node.memory[field]);
	FLAG(row->node.has_details);
	walk_text(walk, &row->node.isolated_cpus, true);
	BELOW(row->node.traits.device, NODE_DEVICES);
	ANY(row->node.traits.tier);
	ANY(row->node.traits.read_bytes_per_s);
	ANY(row->node.traits.read_latency_ns);
	LENGTH(row->node.pools, below(walk, 3));
	array_for_each(pool, &row->node.pools) {
		ANY(pool->page_bytes);
		ANY(pool->bytes);
		ANY(pool->free_bytes);
		FLAG(pool->is_all_reserved);
	}
	walk_usage(walk, &row->total);
	walk_usage(walk, &row->unattributed);
	ANY(row->capacity_ns);
	ANY(row->known_page_events);
	for (int event = 0; event < PAGE_EVENTS; event++)
		ANY(row->page_events[event]);
}

static void walk_segments(struct walk *walk, struct residency *residency)
{
	BELOW(residency->thp, THP_STATES);
	LENGTH(residency->segments, below(walk, 3));
	array_for_each(segment, &residency->segments) {
		ANY(segment->id);
		ANY(segment->node);
		ANY(segment->bytes);
		ANY(segment->size);
		ANY(segment->huge_page_bytes);
		BELOW(segment->kind, SEGMENT_KINDS);
		ANY(segment->other_users);
		FLAG(segment->is_reachable);
		walk_text(walk, &segment->name, true);
	}
}

static void walk_binding(struct walk *walk, struct placement *placement)
{
	ANY(placement->confirmed_ns);
	walk_text(walk, &placement->affinity.parent_nodes, true);
	ANY(placement->binding_ns);
	FLAG(placement->affinity.has_all_threads);
	FLAG(placement->affinity.threads_differ);
	ANY(placement->footprint.anonymous);
	ANY(placement->footprint.file);
	ANY(placement->footprint.shared);
	ANY(placement->footprint.hugetlb);
	LENGTH(placement->devices, below(walk, 2));
	array_for_each(device, &placement->devices) {
		CHARS(device->name);
		ANY(device->node);
	}
}

static void walk_placement(struct walk *walk, struct placement *placement)
{
	ANY(placement->failure);
	ANY(placement->read_ns);
	LENGTH(placement->residency, below(walk, 3));
	array_for_each(entry, &placement->residency) {
		ANY(entry->node);
		ANY(entry->bytes);
		ANY(entry->thp_bytes);
		for (int part = 0; part < MEMORY_PARTS; part++)
			ANY(entry->parts[part]);
	}
	FLAG(placement->residency.is_estimate);
	CHARS(placement->residency.policy);
	walk_text(walk, &placement->affinity.cpus, true);
	walk_text(walk, &placement->affinity.cpuset_cpus, true);
	walk_text(walk, &placement->affinity.cpuset_nodes, true);
	walk_text(walk, &placement->affinity.cpuset, true);
	CHARS(placement->affinity.arguments);
	walk_segments(walk, &placement->residency);
	walk_binding(walk, placement);
}

static void walk_task(struct walk *walk, struct task_key *key, struct task_name *name)
{
	ANY(key->id);
	ANY(key->start_ns);
	CHARS(name->text);
	FLAG(name->is_known);
}

static void walk_process(struct walk *walk, struct frame_process *process)
{
	walk_task(walk, &process->key, &process->name);
	FLAG(process->has_exited);
	FLAG(process->is_kernel);
	FLAG(process->in_command);
	ANY(process->unlisted_threads);
	ANY(process->uid);
	ANY(process->tree);
	ANY(process->family);
	FLAG(process->is_descendant);
	FLAG(process->lacks_cgroup_mates);
	FLAG(process->lacks_family);
	ANY(process->pages_migrated);
	FLAG(process->has_migrations);
	FLAG(process->has_migration_gap);
	ANY(process->preferred_node);
	CHARS(process->tree_name.text);
	walk_text(walk, &process->cgroups, true);
	walk_text(walk, &process->user, true);
	walk_text(walk, &process->pod, true);
	walk_text(walk, &process->command, true);
	if (walk_pointer(walk, &process->placement, sizeof(*process->placement), true))
		walk_placement(walk, process->placement);
}

static void walk_sum(struct walk *walk, struct sample_sum *sum)
{
	ANY(sum->samples);
	ANY(sum->timed);
	ANY(sum->cycles);
	ANY(sum->pages);
	REAL(sum->weight);
	REAL(sum->timed_weight);
	REAL(sum->weighted_cycles);
	REAL(sum->squared_weights);
}

/* The last location is a variable, and the others are code. */
static void walk_places(struct walk *walk, struct profile *profile)
{
	LENGTH(profile->processes, 1 + below(walk, 3));
	array_for_each(process, &profile->processes) {
		ANY(process->key.pid);
		ANY(process->key.start_ns);
	}
	LENGTH(profile->areas, 1 + below(walk, 3));
	array_for_each(area, &profile->areas) {
		BELOW(area->key.process, profile->processes.count);
		BELOW(area->key.kind, AREA_KINDS);
		ANY(area->key.identity);
		ANY(area->key.start);
		SET(area->end, area->key.start | any_number(walk));
		ANY(area->offset);
		ANY(area->inode);
		ANY(area->device);
		walk_text(walk, &area->name, false);
		FLAG(area->is_executable);
		FLAG(area->is_shared);
	}
	LENGTH(profile->locations, 1 + below(walk, 6));
	array_for_each(location, &profile->locations) {
		size_t index = (size_t)(location - profile->locations.items);

		ANY(location->key.address);
		BELOW(location->key.area, profile->areas.count);
		SET(location->key.caller, index + 1 == profile->locations.count
						  ? DATA_LOCATION
						  : optional_index(walk, index));
		walk_text(walk, &location->name, true);
		walk_text(walk, &location->source, true);
		ANY(location->name_offset);
		FLAG(location->was_looked_up);
	}
}

static void walk_entry(struct walk *walk, const struct profile *profile, struct hist_entry *entry)
{
	BELOW(entry->key.process, profile->processes.count);
	ANY(entry->key.tid);
	INDEX(entry->key.area, profile->areas);
	SET(entry->key.location, optional_index(walk, profile->locations.count - 1));
	INDEX(entry->key.variable, profile->locations);
	SET(entry->key.cpu_node, below(walk, MAX_NODES + 1) - 1);
	SET(entry->key.memory_node, below(walk, MAX_NODES + 1) - 1);
	SET(entry->key.event, below(walk, 2)
				      ? below(walk, COUNTERS)
				      : SAMPLED_LOAD + below(walk, SAMPLED_EVENTS - SAMPLED_LOAD));
	BELOW(entry->key.level, LEVELS);
	BELOW(entry->key.locality, LOCALITIES);
	FLAG(entry->key.is_hitm);
	walk_sum(walk, &entry->sum);
}

static void walk_samples(struct walk *walk, struct profile *profile)
{
	LENGTH(profile->entries, below(walk, 6));
	array_for_each(entry, &profile->entries)
		walk_entry(walk, profile, entry);
	LENGTH(profile->latencies, below(walk, 3));
	array_for_each(latency, &profile->latencies) {
		BELOW(latency->key.process, profile->processes.count);
		ANY(latency->key.tid);
		ANY(latency->key.cycles);
		BELOW(latency->key.locality, LOCALITIES);
		ANY(latency->samples);
		REAL(latency->weight);
	}
	LENGTH(profile->pages, below(walk, 3));
	array_for_each(page, &profile->pages) {
		BELOW(page->key.process, profile->processes.count);
		ANY(page->key.tid);
		ANY(page->key.address);
		ANY(page->key.node);
		walk_sum(walk, &page->sum);
	}
	LENGTH(profile->line_accesses, below(walk, 3));
	array_for_each(line_access, &profile->line_accesses) {
		BELOW(line_access->key.process, profile->processes.count);
		ANY(line_access->key.tid);
		ANY(line_access->key.line);
		ANY(line_access->key.address);
		SET(line_access->key.location, optional_index(walk, profile->locations.count - 1));
		INDEX(line_access->key.variable, profile->locations);
		INDEX(line_access->area, profile->areas);
		ANY(line_access->loads);
		ANY(line_access->stores);
		ANY(line_access->atomics);
		ANY(line_access->hitm);
	}
}

static void walk_profile(struct walk *walk, struct profile *profile)
{
	walk_bytes(walk, profile->sampler, below(walk, sizeof(profile->sampler)), ' ', '~');
	walk_text(walk, &profile->absence, true);
	FLAG(profile->pages_migrated);
	FLAG(profile->is_estimated);
	FLAG(profile->has_chains);
	FLAG(profile->has_lines);
	FLAG(profile->has_regions);
	FLAG(profile->only_l3_misses);
	BELOW(profile->hitm, HITM_DETECTIONS);
	BELOW(profile->line_bytes, MAX_CACHE_LINE_BYTES + 1);
	ANY(profile->counters);
	ANY(profile->nominal_khz);
	ANY(profile->min_latency);
	ANY(profile->simplified);
	ANY(profile->dropped);
	walk_places(walk, profile);
	walk_samples(walk, profile);
}

static void walk_lists(struct walk *walk, struct frame *frame)
{
	LENGTH(frame->notes, below(walk, 3));
	array_for_each(note, &frame->notes) {
		BELOW(note->code, NOTE_CODES);
		walk_text(walk, (char **)&note->text, false);
	}
	LENGTH(frame->nodes, below(walk, 5));
	array_for_each(node, &frame->nodes)
		walk_node(walk, node, (int)(node - frame->nodes.items));
	/* Sometimes so many that their count takes two bytes. */
	LENGTH(frame->processes, below(walk, below(walk, 50) ? 4 : 300));
	array_for_each(process, &frame->processes)
		walk_process(walk, process);
	LENGTH(frame->threads, below(walk, 2 * frame->processes.count + 1));
	array_for_each(thread, &frame->threads) {
		walk_task(walk, &thread->key, &thread->name);
		BELOW(thread->process, frame->processes.count);
		FLAG(thread->has_exited);
	}
	LENGTH(frame->usages, below(walk, 2 * frame->threads.count + 1));
	array_for_each(usage, &frame->usages) {
		BELOW(usage->thread, frame->threads.count);
		SET(usage->node, below(walk, MAX_NODES + 1) - 1);
		walk_usage(walk, &usage->usage);
	}
	LENGTH(frame->uncore, below(walk, 3));
	array_for_each(count, &frame->uncore) {
		ANY(count->key.socket);
		ANY(count->key.node);
		ANY(count->key.id);
		BELOW(count->key.kind, UNCORE_KINDS);
		BELOW(count->key.medium, MEDIA);
		BELOW(count->key.quantity, QUANTITIES);
		CHARS(count->pmu);
		ANY(count->value);
		BELOW(count->state, COUNT_UNKNOWN + 1);
	}
}

static void walk_ids(struct walk *walk, struct ids *ids)
{
	LENGTH(*ids, below(walk, 3));
	array_for_each(id, ids)
		ANY(*id);
}

static void walk_machine(struct walk *walk, struct frame *frame)
{
	FLAG(frame->knows_balancing_mode);
	ANY(frame->balancing_mode);
	ANY(frame->page_bytes);
	LENGTH(frame->cgroups, below(walk, 3));
	array_for_each(cgroup, &frame->cgroups) {
		walk_text(walk, &cgroup->path, false);
		ANY(cgroup->unknown_events);
		for (int event = 0; event < CGROUP_EVENTS; event++)
			ANY(cgroup->events[event]);
	}
	FLAG(frame->has_devices);
	LENGTH(frame->devices, below(walk, 3));
	array_for_each(device, &frame->devices) {
		CHARS(device->address);
		CHARS(device->name);
		BELOW(device->class, DEVICE_CLASSES);
		ANY(device->node);
		walk_ids(walk, &device->irq_nodes);
		walk_ids(walk, &device->pids);
		FLAG(device->has_files);
		FLAG(device->knows_pids);
	}
}

void frame_walk(struct frame *frame, uint64_t seed, bool checks)
{
	struct walk *walk = &(struct walk){ seed, seed, checks };

	ANY(frame->interval_ns);
	SET(frame->end_ns, frame->interval_ns | any_number(walk));
	ANY(frame->end_unix_ns);
	ANY(frame->capacity_ns);
	walk_bytes(walk, frame->cpu_title, below(walk, sizeof(frame->cpu_title)), ' ', '~');
	walk_bytes(walk, frame->host, below(walk, sizeof(frame->host)), 1, 255);
	walk_bytes(walk, frame->kernel, below(walk, sizeof(frame->kernel)), 1, 255);
	BELOW(frame->access, ACCESS_LEVELS);
	ANY(frame->task_counters);
	ANY(frame->node_counters);
	ANY(frame->statistical_cpus);
	ANY(frame->samples);
	ANY(frame->lost);
	ANY(frame->self_cpu_ns);
	ANY(frame->live_processes);
	ANY(frame->live_threads);
	FLAG(frame->knows_sampled_nodes);
	FLAG(frame->is_narrowed);
	FLAG(frame->has_uncore_details);
	walk_lists(walk, frame);
	walk_machine(walk, frame);
	if (walk_pointer(walk, &frame->profile, sizeof(*frame->profile), true))
		walk_profile(walk, frame->profile);
}
