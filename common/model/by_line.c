/* Cache lines that loads found modified in another CPU's cache, and who uses what in them. */
#include "base/util.h"
#include "grouping.h"

/* Accesses this close together may well be to one variable. */
#define WORD_BYTES 4
#define WORDS (MAX_CACHE_LINE_BYTES / WORD_BYTES)

struct line_accesses {
	ARRAY_FIELDS(const struct line_access *);
};

/* Who has used one word of a line. */
struct word {
	pid_t tid; /* of the first; NO_TASK once there is another */
	uint64_t hitm, writes;
};

static int compare_line_accesses(const void *left, const void *right)
{
	const struct line_access *a = *(const struct line_access *const *)left,
				 *b = *(const struct line_access *const *)right;

	if (a->key.line != b->key.line)
		return COMPARE(a->key.line, b->key.line);
	if (a->hitm != b->hitm)
		return COMPARE(b->hitm, a->hitm);
	return COMPARE(b->loads + b->stores, a->loads + a->stores) ?: COMPARE(a, b);
}

/* Every process's accesses to the lines with a HITM that the filter's tasks use, line by line. */
static struct line_accesses find_line_accesses(const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	struct idmap contended = { 0 }, wanted = { 0 };
	struct line_accesses accesses = { 0 };

	array_for_each(access, &profile->line_accesses)
		if (access->hitm && (!filter->line || filter->line == access->key.line))
			idmap_put_index(&contended, access->key.line, 0);
	array_for_each(access, &profile->line_accesses)
		if (filter_has_task(filter, access->key.process, access->key.tid) &&
		    idmap_get(&contended, access->key.line))
			idmap_put_index(&wanted, access->key.line, 0);
	array_for_each(access, &profile->line_accesses)
		if (idmap_get(&wanted, access->key.line))
			array_append(&accesses, access);
	array_sort(&accesses, compare_line_accesses);
	idmap_free(&contended);
	idmap_free(&wanted);
	return accesses;
}

static void add_line_access(struct sample_group *group, const struct line_access *access)
{
	group->loads += access->loads;
	group->stores += access->stores;
	group->hitm += access->hitm;
	group->weight += (double)access->hitm;
}

static bool is_written_beside(const struct word words[WORDS], const struct word *own)
{
	for (const struct word *word = words; word < words + WORDS; word++)
		if (word != own && word->writes && (word->tid != own->tid || own->tid == NO_TASK))
			return true;
	return false;
}

/*
 * A load that finds the line modified is true sharing if threads share its word and write to it,
 * and false sharing if instead another thread was seen to write to another word. The kind is that
 * of three quarters of those loads.
 */
static enum sharing sharing_of(const struct word words[WORDS], const struct sample_group *line,
			       enum hitm_detection detection)
{
	uint64_t truly = 0, falsely = 0;
	int used = 0;

	for (int i = 0; i < WORDS; i++)
		used += words[i].tid != 0;
	for (int i = 0; i < WORDS; i++) {
		/* A HITM proves a write, but a peer's cache also serves what is only read. */
		bool is_written = words[i].writes || (used == 1 && detection == HITM_EXACT);

		if (words[i].tid == NO_TASK && is_written)
			truly += words[i].hitm;
		else if (is_written_beside(words, &words[i]))
			falsely += words[i].hitm;
	}
	if (line->hitm < 2 || line->tids.count < 2)
		return SHARING_UNKNOWN;
	if (4 * truly >= 3 * line->hitm)
		return SHARING_TRUE;
	return 4 * falsely >= 3 * line->hitm ? SHARING_FALSE : SHARING_UNKNOWN;
}

static void add_member(struct sample_group *line, const struct profile *profile, uint32_t variable)
{
	const struct profile_location *location =
		variable == NO_ENTRY ? NULL : &profile->locations.items[variable];

	if (location && location->name && location->detail)
		strings_add(&line->members, "%s%s", location->name, location->detail);
}

static void describe_line(struct sample_group *line, const struct line_access **accesses,
			  size_t count, const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	struct word words[WORDS] = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct line_access *access = accesses[i];
		int offset = (int)(access->key.address % profile_line_bytes(profile));
		struct word *word = &words[offset / WORD_BYTES];
		char buffer[LOCATION_LABEL_SIZE];

		/* It is shown as the process with the worst of it sees it. */
		if (line->key.process == NO_ENTRY && filter->processes[access->key.process]) {
			line->key.process = access->key.process;
			line->start = access->key.address - (uint64_t)offset;
			line->area = access->area;
			line->variable = access->key.variable;
		}
		add_line_access(line, access);
		add_member(line, profile, access->key.variable);
		word->hitm += access->hitm;
		if (access->key.tid < 1)
			continue;
		word->tid = !word->tid || word->tid == access->key.tid ? access->key.tid : NO_TASK;
		word->writes += access->stores + access->atomics;
		ids_insert(&line->offsets, offset);
		ids_insert(&line->tids, access->key.tid);
		ids_insert(&line->pids, profile_process_key(profile, access->key.process).id);
		strings_add(&line->names, "%s",
			    location_label(profile, access->key.location, buffer));
	}
	line->sharing = sharing_of(words, line, profile->hitm);
}

static void share_among_all(struct sample_groups *groups)
{
	double whole = 0;

	array_for_each(group, groups)
		whole += group->weight;
	array_for_each(group, groups)
		group->whole = whole;
}

void group_by_line(struct sample_groups *groups, const struct sample_filter *filter)
{
	struct line_accesses accesses = find_line_accesses(filter);

	for (size_t first = 0, after = 0; first < accesses.count; first = after) {
		struct sample_group *line = array_push(groups);

		while (after < accesses.count &&
		       accesses.items[after]->key.line == accesses.items[first]->key.line)
			after++;
		*line = group_for(NO_ENTRY);
		line->key.first = accesses.items[first]->key.line;
		describe_line(line, accesses.items + first, after - first, filter);
	}
	array_free(&accesses);
	share_among_all(groups);
}

void group_by_offset(struct sample_groups *groups, const struct sample_filter *filter)
{
	struct line_accesses accesses = find_line_accesses(filter);

	for (size_t i = 0; i < accesses.count; i++) {
		const struct line_access *access = accesses.items[i];
		struct sample_group wanted = group_for(access->key.process);

		wanted.key.first = wanted.start = access->key.address;
		wanted.key.second = location_identity(profile_of(filter), access->key.location);
		wanted.key.kind = (uint32_t)access->key.tid;
		wanted.tid = access->key.tid;
		wanted.location = access->key.location;
		wanted.area = access->area;
		wanted.variable = access->key.variable;
		add_line_access(groups_find(groups, &wanted), access);
	}
	array_free(&accesses);
	array_for_each(group, groups)
		add_member(group, profile_of(filter), group->variable);
	share_among_all(groups);
	groups_list_locations(groups, profile_of(filter), false);
}

void samples_mark_sharers(const struct sample_filter *filter, bool *processes)
{
	struct line_accesses accesses = find_line_accesses(filter);

	array_for_each(access, &accesses)
		processes[(*access)->key.process] = true;
	array_free(&accesses);
}
