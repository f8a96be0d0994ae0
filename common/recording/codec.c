/*
 * The tags of a recording. They are released: a tag keeps its meaning for ever, and so does each
 * number of an enum that is stored. New data gets a new tag, which is absent where it is zero.
 */
#include "recording/codec.h"

#include "base/util.h"
#include "wire.h"

#define MAX_UNCORE_COUNTS 16384
#define MAX_TASKS (1 << 22)
#define MAX_ENTRIES (2 * TOTAL_PROFILE_LIMIT)
#define ENTRIES "entries in a table of samples"
#define MAX_FRAME_BYTES GIB

_Static_assert(SAMPLED_LOAD == 16 && SAMPLED_MOVED == 21 && LEVEL_IO == 10 &&
		       AREA_UNRESOLVED == 4 && ACCESS_SAMPLES == 3 && UNCORE_AGENT == 3 &&
		       MEDIUM_QPI == 4 && QUANTITY_MISSES == 24 && QUANTITY_WRITE_DATA_SLOTS == 36,
	       "recordings hold these numbers");

/* clang-format off */
static const struct wire_field number_fields[] = { { 1, WIRE_SIGNED, 0, sizeof(int) }, { 0 } };
#define OWNER struct note
static const struct wire_field text_fields[] = { TEXT(1, text), ENUM(2, code, NOTE_CODES, NOTE_OTHER), { 0 } };
#undef OWNER

#define OWNER struct usage
static const struct wire_field usage_fields[] = {
	NUMBER(1, cpu_ns),
	NUMBER(2, doubt_ns),
	NUMBER(3, counts[COUNTER_RMA]),
	NUMBER(4, counts[COUNTER_LMA]),
	NUMBER(5, counts[COUNTER_INSTRUCTIONS]),
	NUMBER(6, counts[COUNTER_CYCLES]),
	NUMBER(7, covered_ns[COUNTER_RMA]),
	NUMBER(8, covered_ns[COUNTER_LMA]),
	NUMBER(9, covered_ns[COUNTER_INSTRUCTIONS]),
	NUMBER(10, covered_ns[COUNTER_CYCLES]),
	NUMBER(11, counting_ns),
	NUMBER(12, flags),
	NUMBER(13, samples),
	NUMBER(14, moves),
	{ 0 },
};
#undef OWNER

#define OWNER struct frame_node
static const struct wire_field node_fields[] = {
	BELOW(1, node.id, INT16_MAX),
	NUMBER(2, node.socket),
	TEXT(3, node.cpus),
	TEXT(4, node.online_cpus),
	BELOW(5, node.cpu_count, MAX_CPUS + 1),
	LIST(6, node.distances, number_fields, MAX_NODES, "distances of a node"),
	NUMBER(7, node.memory[MEMORY_TOTAL]),
	NUMBER(8, node.memory[MEMORY_FREE]),
	NUMBER(9, node.memory[MEMORY_ACTIVE]),
	NUMBER(10, node.memory[MEMORY_INACTIVE]),
	NUMBER(11, node.memory[MEMORY_DIRTY]),
	NUMBER(12, node.memory[MEMORY_WRITEBACK]),
	NUMBER(13, node.memory[MEMORY_MAPPED]),
	RECORD(14, total, usage_fields),
	RECORD(15, unattributed, usage_fields),
	NUMBER(16, capacity_ns),
	NUMBER(17, node.memory[MEMORY_FILE_PAGES]),
	NUMBER(18, node.memory[MEMORY_SHARED]),
	NUMBER(19, known_page_events),
	NUMBER(20, page_events[PAGES_MISSED]),
	NUMBER(21, page_events[PAGES_FOREIGN]),
	NUMBER(22, page_events[PAGES_PROMOTED]),
	NUMBER(23, page_events[PAGES_HINT_FAULTED]),
	NUMBER(24, page_events[PAGES_MIGRATED]),
	{ 0 },
};
#undef OWNER

#define OWNER struct node_bytes
static const struct wire_field node_bytes_fields[] = {
	NUMBER(1, node),
	NUMBER(2, bytes),
	NUMBER(3, parts[PART_HEAP]),
	NUMBER(4, parts[PART_STACK]),
	NUMBER(5, parts[PART_ANONYMOUS]),
	NUMBER(6, parts[PART_FILE]),
	NUMBER(7, parts[PART_SHARED]),
	NUMBER(8, parts[PART_HUGE]),
	{ 0 },
};
#undef OWNER

#define OWNER struct placement
static const struct wire_field placement_fields[] = {
	NUMBER(1, failure),
	LIST(2, residency, node_bytes_fields, MAX_NODES, "nodes"),
	FLAG(3, residency.is_estimate),
	NUMBER(4, read_ns),
	CHARS(5, residency.policy),
	TEXT(6, affinity.cpus),
	TEXT(7, affinity.cpuset_cpus),
	TEXT(8, affinity.cpuset_nodes),
	TEXT(9, affinity.cpuset),
	CHARS(11, affinity.arguments),
	{ 0 },
};
#undef OWNER

#define OWNER struct frame_process
static const struct wire_field process_fields[] = {
	NUMBER(1, key.id),
	NUMBER(2, key.start_ns),
	CHARS(3, name.text),
	FLAG(4, name.is_known),
	FLAG(5, has_exited),
	FLAG(6, is_kernel),
	FLAG(7, in_command),
	NUMBER(8, uid),
	TEXT(9, cgroups),
	TEXT(10, command),
	POINTER(11, placement, placement_fields),
	NUMBER(12, unlisted_threads),
	TEXT(13, user),
	TEXT(14, pod),
	NUMBER(15, tree),
	CHARS(16, tree_name.text),
	{ 0 },
};
#undef OWNER

#define OWNER struct frame_thread
static const struct wire_field thread_fields[] = {
	NUMBER(1, key.id),
	NUMBER(2, key.start_ns),
	CHARS(3, name.text),
	FLAG(4, name.is_known),
	FLAG(5, has_exited),
	NUMBER(6, process),
	{ 0 },
};
#undef OWNER

#define OWNER struct frame_usage
static const struct wire_field thread_usage_fields[] = {
	NUMBER(1, thread),
	NUMBER(2, node),
	RECORD(3, usage, usage_fields),
	{ 0 },
};
#undef OWNER

#define OWNER struct profile_process
static const struct wire_field sampled_process_fields[] = {
	NUMBER(1, key.pid),
	NUMBER(2, key.start_ns),
	{ 0 },
};
#undef OWNER

#define OWNER struct profile_area
static const struct wire_field area_fields[] = {
	NUMBER(1, key.process),
	ENUM(2, key.kind, AREA_KINDS, AREA_UNKNOWN),
	NUMBER(3, key.start),
	NUMBER(4, end),
	NUMBER(5, key.identity),
	NUMBER(6, offset),
	NUMBER(7, inode),
	NUMBER(8, device),
	TEXT(9, name),
	FLAG(10, is_executable),
	FLAG(11, is_shared),
	{ 0 },
};
#undef OWNER

#define OWNER struct profile_location
static const struct wire_field location_fields[] = {
	NUMBER(1, key.address),
	NUMBER(2, key.area),
	NUMBER(3, key.caller),
	TEXT(4, name),
	NUMBER(5, name_offset),
	TEXT(6, source),
	FLAG(7, was_looked_up),
	{ 0 },
};
#undef OWNER

#define OWNER struct sample_sum
static const struct wire_field sum_fields[] = {
	NUMBER(1, samples),
	NUMBER(2, timed),
	NUMBER(3, cycles),
	REAL(4, weight),
	REAL(5, timed_weight),
	REAL(6, weighted_cycles),
	REAL(7, squared_weights),
	NUMBER(8, pages),
	{ 0 },
};
#undef OWNER

#define OWNER struct hist_entry
static const struct wire_field entry_fields[] = {
	NUMBER(1, key.process),
	NUMBER(2, key.tid),
	NUMBER(3, key.area),
	NUMBER(4, key.location),
	NUMBER(5, key.variable),
	NUMBER(6, key.cpu_node),
	NUMBER(7, key.memory_node),
	NUMBER(8, key.event),
	ENUM(9, key.level, LEVELS, LEVEL_UNKNOWN),
	ENUM(10, key.locality, LOCALITIES, LOCALITY_NONE),
	BELOW(11, key.is_hitm, 2),
	RECORD(12, sum, sum_fields),
	{ 0 },
};
#undef OWNER

#define OWNER struct profile_latency
static const struct wire_field latency_fields[] = {
	NUMBER(1, key.process),
	NUMBER(2, key.tid),
	NUMBER(3, key.cycles),
	ENUM(4, key.locality, LOCALITIES, LOCALITY_NONE),
	NUMBER(5, samples),
	REAL(6, weight),
	{ 0 },
};
#undef OWNER

#define OWNER struct profile_page
static const struct wire_field region_fields[] = {
	NUMBER(1, key.process),
	NUMBER(2, key.tid),
	NUMBER(3, key.address),
	NUMBER(4, key.node),
	RECORD(5, sum, sum_fields),
	{ 0 },
};
#undef OWNER

#define OWNER struct line_access
static const struct wire_field line_access_fields[] = {
	NUMBER(1, key.process),
	NUMBER(2, key.tid),
	NUMBER(3, key.line),
	NUMBER(4, key.address),
	NUMBER(5, area),
	NUMBER(6, key.location),
	NUMBER(7, key.variable),
	NUMBER(8, loads),
	NUMBER(9, stores),
	NUMBER(10, atomics),
	NUMBER(11, hitm),
	{ 0 },
};
#undef OWNER

#define OWNER struct profile
static const struct wire_field profile_fields[] = {
	CHARS(1, sampler),
	TEXT(2, absence),
	NUMBER(3, counters),
	FLAG(4, has_chains),
	FLAG(5, has_lines),
	FLAG(6, has_regions),
	NUMBER(7, nominal_khz),
	NUMBER(8, simplified),
	NUMBER(9, dropped),
	LIST(10, processes, sampled_process_fields, MAX_ENTRIES, ENTRIES),
	LIST(11, areas, area_fields, MAX_ENTRIES, ENTRIES),
	LIST(12, locations, location_fields, MAX_ENTRIES, ENTRIES),
	LIST(13, entries, entry_fields, MAX_ENTRIES, ENTRIES),
	LIST(14, latencies, latency_fields, MAX_ENTRIES, ENTRIES),
	LIST(15, pages, region_fields, MAX_ENTRIES, ENTRIES),
	LIST(16, line_accesses, line_access_fields, MAX_ENTRIES, ENTRIES),
	NUMBER(17, min_latency),
	FLAG(18, only_l3_misses),
	FLAG(19, is_estimated),
	FLAG(20, pages_migrated),
	ENUM(21, hitm, HITM_DETECTIONS, HITM_UNKNOWN),
	{ 0 },
};
#undef OWNER

#define OWNER struct uncore_count
static const struct wire_field uncore_fields[] = {
	ENUM(1, key.kind, UNCORE_KINDS, UNCORE_KINDS),
	ENUM(2, key.medium, MEDIA, MEDIA),
	ENUM(3, key.quantity, QUANTITIES, QUANTITIES),
	NUMBER(4, key.socket),
	NUMBER(5, key.node),
	NUMBER(6, key.id),
	CHARS(7, pmu),
	NUMBER(8, value),
	ENUM(9, state, COUNT_UNKNOWN, COUNT_UNKNOWN),
	{ 0 },
};
#undef OWNER

#define OWNER struct frame
static const struct wire_field frame_fields[] = {
	NUMBER(1, end_ns),
	NUMBER(2, end_unix_ns),
	NUMBER(3, interval_ns),
	NUMBER(4, capacity_ns),
	CHARS(5, cpu_title),
	ENUM(6, access, ACCESS_LEVELS, ACCESS_SYSTEM),
	NUMBER(7, task_counters),
	NUMBER(8, node_counters),
	NUMBER(9, statistical_cpus),
	NUMBER(10, samples),
	NUMBER(11, lost),
	NUMBER(12, self_cpu_ns),
	NUMBER(13, live_processes),
	NUMBER(14, live_threads),
	FLAG(15, knows_sampled_nodes),
	FLAG(16, is_narrowed),
	LIST(17, notes, text_fields, MAX_NOTES, "notes"),
	LIST(18, nodes, node_fields, MAX_NODES, "nodes"),
	LIST(19, processes, process_fields, MAX_TASKS, "processes"),
	LIST(20, threads, thread_fields, MAX_TASKS, "threads"),
	LIST(21, usages, thread_usage_fields, MAX_TASKS, "pairs of thread and node"),
	POINTER(22, profile, profile_fields),
	LIST(23, uncore, uncore_fields, MAX_UNCORE_COUNTS, "uncore counts"),
	FLAG(24, has_uncore_details),
	{ 0 },
};
#undef OWNER
/* clang-format on */

/* A note is stored with its sentence, so that a release which lacks its code can show it. */
int frame_encode(struct bytes *out, const struct frame *frame, struct limit *passed)
{
	struct frame stored = *frame;
	int rc;

	stored.notes = (struct notes){ 0 };
	array_for_each(note, &frame->notes)
		*array_push(&stored.notes) = (struct note){ note->code, .text = note_format(note) };
	rc = wire_encode(out, frame_fields, &stored, passed);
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
	struct frame *frame = calloc(1, sizeof(*frame));
	int rc = frame ? wire_decode(frame, frame_fields, bytes, size, MAX_FRAME_BYTES, passed)
		       : -ENOMEM;

	rc = rc ?: frame_check(frame, passed);
	if (rc < 0) {
		frame_free(frame);
		return rc;
	}
	frame->is_recorded = true;
	make_printable(frame->cpu_title);
	if (frame->profile)
		settle_profile(frame->profile, frame->cpu_title);
	*out = frame;
	return 0;
}
