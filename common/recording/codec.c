/*
 * The tags of a recording. They are released: a tag keeps its meaning for ever, and so does each
 * number of an enum that is stored. New data gets a new tag, which is absent where it is zero.
 * Plain values come from the lists in the frame's headers; these tables add keys and nested parts.
 */
#include "recording/codec.h"

#include "base/util.h"
#include "wire.h"

#define MAX_UNCORE_COUNTS 16384
#define MAX_TASKS (1 << 22)
#define MAX_ENTRIES (2 * TOTAL_PROFILE_LIMIT)
#define ENTRIES "entries in a table of samples"
#define MAX_FRAME_BYTES GIB
/* Stored for a process that is its own family. Most are, and their PIDs would not compress. */
#define OWN_FAMILY (-2)

_Static_assert(SAMPLED_LOAD == 16 && SAMPLED_MOVED == 21 && LEVEL_IO == 10 &&
		       AREA_UNRESOLVED == 4 && ACCESS_SAMPLES == 3 && UNCORE_AGENT == 3 &&
		       MEDIUM_CXL == 8 && QUANTITY_MISSES == 24 && QUANTITY_WRITE_DATA_SLOTS == 36,
	       "recordings hold these numbers");

/* clang-format off */
static const struct wire_field number_fields[] = { [1] = { WIRE_SIGNED, 0, sizeof(int) } };

#define OWNER struct note
static const struct wire_field note_fields[] = {
	VALUE(1, text),
	ENUM(2, code, NOTE_CODES, NOTE_OTHER),
};
#undef OWNER

#define OWNER struct usage
static const struct wire_field usage_fields[] = {
	USAGE_FIELDS(FIELD_CODE)
	VALUE(3, counts[COUNTER_RMA]),
	VALUE(4, counts[COUNTER_LMA]),
	VALUE(5, counts[COUNTER_INSTRUCTIONS]),
	VALUE(6, counts[COUNTER_CYCLES]),
	VALUE(7, covered_ns[COUNTER_RMA]),
	VALUE(8, covered_ns[COUNTER_LMA]),
	VALUE(9, covered_ns[COUNTER_INSTRUCTIONS]),
	VALUE(10, covered_ns[COUNTER_CYCLES]),
};
#undef OWNER

#define OWNER struct huge_pool
static const struct wire_field pool_fields[] = {
	VALUE(1, page_bytes),
	VALUE(2, bytes),
	VALUE(3, free_bytes),
	VALUE(4, is_all_reserved),
};
#undef OWNER

#define OWNER struct frame_node
static const struct wire_field node_fields[] = {
	NODE_FIELDS(FIELD_CODE)
	BELOW(1, node.id, INT16_MAX),
	VALUE(2, node.socket),
	VALUE(3, node.cpus),
	VALUE(4, node.online_cpus),
	BELOW(5, node.cpu_count, MAX_CPUS + 1),
	LIST(6, node.distances, number_fields, MAX_NODES, "distances of a node"),
	VALUE(7, node.memory[MEMORY_TOTAL]),
	VALUE(8, node.memory[MEMORY_FREE]),
	VALUE(9, node.memory[MEMORY_ACTIVE]),
	VALUE(10, node.memory[MEMORY_INACTIVE]),
	VALUE(11, node.memory[MEMORY_DIRTY]),
	VALUE(12, node.memory[MEMORY_WRITEBACK]),
	VALUE(13, node.memory[MEMORY_MAPPED]),
	RECORD(14, total, usage_fields),
	RECORD(15, unattributed, usage_fields),
	VALUE(17, node.memory[MEMORY_FILE_PAGES]),
	VALUE(18, node.memory[MEMORY_SHARED]),
	VALUE(20, page_events[PAGES_MISSED]),
	VALUE(21, page_events[PAGES_FOREIGN]),
	VALUE(22, page_events[PAGES_PROMOTED]),
	VALUE(23, page_events[PAGES_HINT_FAULTED]),
	VALUE(24, page_events[PAGES_MIGRATED]),
	VALUE(25, node.has_details),
	VALUE(26, node.memory[MEMORY_ACTIVE_FILE]),
	VALUE(27, node.memory[MEMORY_INACTIVE_FILE]),
	VALUE(28, node.memory[MEMORY_ANONYMOUS]),
	VALUE(29, node.memory[MEMORY_ANONYMOUS_THP]),
	VALUE(30, node.memory[MEMORY_SHARED_THP]),
	VALUE(31, node.memory[MEMORY_FILE_THP]),
	LIST(32, node.pools, pool_fields, MAX_HUGE_POOLS, "sizes of huge pages"),
	VALUE(33, node.isolated_cpus),
	ENUM(34, node.traits.device, NODE_DEVICES, NODE_DEVICE_UNKNOWN),
	VALUE(35, node.traits.tier),
	VALUE(36, node.traits.read_bytes_per_s),
	VALUE(37, node.traits.read_latency_ns),
};
#undef OWNER

#define OWNER struct node_bytes
static const struct wire_field node_bytes_fields[] = {
	VALUE(1, node),
	VALUE(2, bytes),
	VALUE(3, parts[PART_HEAP]),
	VALUE(4, parts[PART_STACK]),
	VALUE(5, parts[PART_ANONYMOUS]),
	VALUE(6, parts[PART_FILE]),
	VALUE(7, parts[PART_SHARED]),
	VALUE(8, parts[PART_HUGE]),
	VALUE(9, thp_bytes),
};
#undef OWNER

#define OWNER struct segment
static const struct wire_field segment_fields[] = {
	VALUE(1, id),
	VALUE(2, node),
	VALUE(3, bytes),
	VALUE(4, size),
	VALUE(5, huge_page_bytes),
	ENUM(6, kind, SEGMENT_KINDS, SEGMENT_SHARED_MEMORY),
	VALUE(7, other_users),
	VALUE(8, is_reachable),
	VALUE(9, name),
};
#undef OWNER

#define OWNER struct held_device
static const struct wire_field held_device_fields[] = {
	VALUE(1, name),
	VALUE(2, node),
};
#undef OWNER

#define OWNER struct placement
static const struct wire_field placement_fields[] = {
	VALUE(1, failure),
	LIST(2, residency, node_bytes_fields, MAX_NODES, "nodes"),
	VALUE(3, residency.is_estimate),
	VALUE(4, read_ns),
	VALUE(5, residency.policy),
	VALUE(6, affinity.cpus),
	VALUE(7, affinity.cpuset_cpus),
	VALUE(8, affinity.cpuset_nodes),
	VALUE(9, affinity.cpuset),
	VALUE(11, affinity.arguments),
	VALUE(12, affinity.has_all_threads),
	VALUE(13, affinity.threads_differ),
	VALUE(14, confirmed_ns),
	VALUE(23, affinity.parent_nodes),
	VALUE(15, binding_ns),
	VALUE(16, footprint.anonymous),
	VALUE(17, footprint.file),
	VALUE(18, footprint.shared),
	VALUE(19, footprint.hugetlb),
	LIST(20, devices, held_device_fields, MAX_DEVICES, "devices"),
	LIST(21, residency.segments, segment_fields, MAX_SEGMENTS, "segments of a process"),
	ENUM(22, residency.thp, THP_STATES, THP_UNKNOWN),
};
#undef OWNER

#define OWNER struct frame_process
static const struct wire_field process_fields[] = {
	PROCESS_FIELDS(FIELD_CODE)
	VALUE(1, key.id),
	VALUE(2, key.start_ns),
	VALUE(3, name.text),
	VALUE(4, name.is_known),
	POINTER(11, placement, placement_fields),
	VALUE(16, tree_name.text),
};
#undef OWNER

#define OWNER struct frame_thread
static const struct wire_field thread_fields[] = {
	THREAD_FIELDS(FIELD_CODE)
	VALUE(1, key.id),
	VALUE(2, key.start_ns),
	VALUE(3, name.text),
	VALUE(4, name.is_known),
	VALUE(6, process),
};
#undef OWNER

#define OWNER struct frame_usage
static const struct wire_field thread_usage_fields[] = {
	VALUE(1, thread),
	VALUE(2, node),
	RECORD(3, usage, usage_fields),
};
#undef OWNER

#define OWNER struct profile_process
static const struct wire_field sampled_process_fields[] = {
	VALUE(1, key.pid),
	VALUE(2, key.start_ns),
};
#undef OWNER

#define OWNER struct profile_area
static const struct wire_field area_fields[] = {
	VALUE(1, key.process),
	ENUM(2, key.kind, AREA_KINDS, AREA_UNKNOWN),
	VALUE(3, key.start),
	VALUE(4, end),
	VALUE(5, key.identity),
	VALUE(6, offset),
	VALUE(7, inode),
	VALUE(8, device),
	VALUE(9, name),
	VALUE(10, is_executable),
	VALUE(11, is_shared),
};
#undef OWNER

#define OWNER struct profile_location
static const struct wire_field location_fields[] = {
	VALUE(1, key.address),
	VALUE(2, key.area),
	VALUE(3, key.caller),
	VALUE(4, name),
	VALUE(5, name_offset),
	VALUE(6, source),
	VALUE(7, was_looked_up),
	VALUE(8, detail),
	VALUE(9, bytes),
};
#undef OWNER

#define OWNER struct profile_object
static const struct wire_field object_fields[] = {
	VALUE(1, key.process),
	ENUM(2, key.kind, OBJECT_KINDS, OBJECT_TOUCHED),
	VALUE(3, key.identity),
	VALUE(4, key.first_touch),
	VALUE(5, key.touch_node),
	VALUE(6, site),
	VALUE(7, bytes),
	VALUE(8, touches),
};
#undef OWNER

#define OWNER struct sample_sum
static const struct wire_field sum_fields[] = {
	SAMPLE_SUM_FIELDS(FIELD_CODE)
};
#undef OWNER

#define OWNER struct hist_entry
static const struct wire_field entry_fields[] = {
	VALUE(1, key.process),
	VALUE(2, key.tid),
	VALUE(3, key.area),
	VALUE(4, key.location),
	VALUE(5, key.variable),
	VALUE(6, key.cpu_node),
	VALUE(7, key.memory_node),
	VALUE(8, key.event),
	ENUM(9, key.level, LEVELS, LEVEL_UNKNOWN),
	ENUM(10, key.locality, LOCALITIES, LOCALITY_NONE),
	BELOW(11, key.is_hitm, 2),
	RECORD(12, sum, sum_fields),
	VALUE(13, key.object_number),
};
#undef OWNER

#define OWNER struct profile_latency
static const struct wire_field latency_fields[] = {
	VALUE(1, key.process),
	VALUE(2, key.tid),
	VALUE(3, key.cycles),
	ENUM(4, key.locality, LOCALITIES, LOCALITY_NONE),
	VALUE(5, samples),
	VALUE(6, weight),
};
#undef OWNER

#define OWNER struct profile_page
static const struct wire_field region_fields[] = {
	VALUE(1, key.process),
	VALUE(2, key.tid),
	VALUE(3, key.address),
	VALUE(4, key.node),
	RECORD(5, sum, sum_fields),
};
#undef OWNER

#define OWNER struct line_access
static const struct wire_field line_access_fields[] = {
	VALUE(1, key.process),
	VALUE(2, key.tid),
	VALUE(3, key.line),
	VALUE(4, key.address),
	VALUE(5, area),
	VALUE(6, key.location),
	VALUE(7, key.variable),
	VALUE(8, loads),
	VALUE(9, stores),
	VALUE(10, atomics),
	VALUE(11, hitm),
};
#undef OWNER

#define OWNER struct profile
static const struct wire_field profile_fields[] = {
	SAMPLER_FIELDS(FIELD_CODE)
	PROFILE_FIELDS(FIELD_CODE)
	LIST(10, processes, sampled_process_fields, MAX_ENTRIES, ENTRIES),
	LIST(11, areas, area_fields, MAX_ENTRIES, ENTRIES),
	LIST(12, locations, location_fields, MAX_ENTRIES, ENTRIES),
	LIST(13, entries, entry_fields, MAX_ENTRIES, ENTRIES),
	LIST(14, latencies, latency_fields, MAX_ENTRIES, ENTRIES),
	LIST(15, pages, region_fields, MAX_ENTRIES, ENTRIES),
	LIST(16, line_accesses, line_access_fields, MAX_ENTRIES, ENTRIES),
	LIST(25, objects, object_fields, MAX_ENTRIES, ENTRIES),
};
#undef OWNER

#define OWNER struct uncore_count
static const struct wire_field uncore_fields[] = {
	ENUM(1, key.kind, UNCORE_KINDS, UNCORE_KINDS),
	ENUM(2, key.medium, MEDIA, MEDIA),
	ENUM(3, key.quantity, QUANTITIES, QUANTITIES),
	VALUE(4, key.socket),
	VALUE(5, key.node),
	VALUE(6, key.id),
	VALUE(7, pmu),
	VALUE(8, value),
	ENUM(9, state, COUNT_UNKNOWN, COUNT_UNKNOWN),
};
#undef OWNER

#define OWNER struct frame_cgroup
static const struct wire_field cgroup_fields[] = {
	VALUE(1, path),
	VALUE(2, unknown_events),
	VALUE(3, events[CGROUP_MIGRATED]),
	VALUE(4, events[CGROUP_HINT_FAULTED]),
	VALUE(5, events[CGROUP_PROMOTED]),
	VALUE(6, events[CGROUP_DEMOTED]),
};
#undef OWNER

#define OWNER struct device
static const struct wire_field device_fields[] = {
	VALUE(1, address),
	VALUE(2, name),
	ENUM(3, class, DEVICE_CLASSES, DEVICE_OTHER),
	VALUE(4, node),
	LIST(5, irq_nodes, number_fields, MAX_NODES, "nodes"),
	LIST(6, pids, number_fields, MAX_TASKS, "processes"),
	VALUE(7, knows_pids),
	VALUE(8, has_files),
};
#undef OWNER

#define OWNER struct frame
static const struct wire_field frame_fields[] = {
	FRAME_FIELDS(FIELD_CODE)
	LIST(17, notes, note_fields, MAX_NOTES, "notes"),
	LIST(18, nodes, node_fields, MAX_NODES, "nodes"),
	LIST(19, processes, process_fields, MAX_TASKS, "processes"),
	LIST(20, threads, thread_fields, MAX_TASKS, "threads"),
	LIST(21, usages, thread_usage_fields, MAX_TASKS, "pairs of thread and node"),
	POINTER(22, profile, profile_fields),
	LIST(23, uncore, uncore_fields, MAX_UNCORE_COUNTS, "uncore counts"),
	LIST(29, cgroups, cgroup_fields, MAX_CGROUPS, "cgroups"),
	LIST(30, devices, device_fields, MAX_DEVICES, "devices"),
};
#undef OWNER
/* clang-format on */

static const struct wire_field frame_type = { WIRE_RECORD, .fields = frame_fields,
					      .tags = COUNT_OF(frame_fields) };

/* A note is stored with its sentence, so that a release which lacks its code can show it. */
/* It is its own inverse. */
static void swap_own_family(struct frame_process *process)
{
	if (process->key.id <= 0)
		return;
	if (process->family == process->key.id)
		process->family = OWN_FAMILY;
	else if (process->family == OWN_FAMILY)
		process->family = process->key.id;
}

int frame_encode(struct bytes *out, const struct frame *frame, struct limit *passed)
{
	struct frame stored = *frame;
	int rc;

	stored.notes = (struct notes){ 0 };
	array_for_each(note, &frame->notes)
		*array_push(&stored.notes) = (struct note){ note->code, .text = note_format(note) };
	array_clone(&stored.processes);
	array_for_each(process, &stored.processes)
		swap_own_family(process);
	rc = wire_encode(out, &frame_type, &stored, passed);
	array_free(&stored.processes);
	notes_free(&stored.notes);
	return rc;
}

/* For the words that a live frame has from us, and that are therefore printed as they are. */
static void make_printable(char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~')
			*text = '?';
}

/* A recording that lacks the field says HITM_EXACT, also where the sampler reported no HITM. */
static bool overstates_hitm(const struct profile *profile, const char *cpu_title)
{
	if (profile->hitm != HITM_EXACT)
		return false;
	if (!strcmp(profile->sampler, "SPE"))
		return strcmp(cpu_title, "HiSilicon hip12") != 0;
	return !strcmp(profile->sampler, "IBS") && !strcmp(cpu_title, "AMD Zen 3");
}

static void settle_profile(struct profile *profile, const char *cpu_title)
{
	size_t known = 0;

	make_printable(profile->sampler);
	if (overstates_hitm(profile, cpu_title))
		profile->hitm = HITM_UNKNOWN;
	profile->limit = TOTAL_PROFILE_LIMIT;
	/* A later release may sample other events. */
	array_for_each(entry, &profile->entries) {
		if (entry->key.event < COUNTERS ||
		    (entry->key.event >= SAMPLED_LOAD && entry->key.event < SAMPLED_EVENTS))
			profile->entries.items[known++] = *entry;
		else
			profile->dropped += entry->sum.samples;
	}
	profile->entries.count = known;
}

int frame_decode(struct frame **out, const uint8_t *bytes, size_t size, struct limit *passed)
{
	struct frame *frame = ecalloc(1, sizeof(*frame));
	int rc = wire_decode(frame, &frame_type, bytes, size, MAX_FRAME_BYTES, passed);

	rc = rc ?: frame_check(frame, passed);
	if (rc < 0) {
		frame_free(frame);
		return rc;
	}
	frame->is_recorded = true;
	array_for_each(process, &frame->processes)
		swap_own_family(process);
	make_printable(frame->cpu_title);
	if (frame->profile)
		settle_profile(frame->profile, frame->cpu_title);
	*out = frame;
	return 0;
}
