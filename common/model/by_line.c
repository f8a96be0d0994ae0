/* Cache lines that loads found modified in another CPU's cache, and who line accesses what in them.
 */
#include "base/util.h"
#include "grouping.h"

/* Accesses this close together may well be to one variable. */
#define WORD_BYTES 4
#define WORDS (CACHE_LINE_BYTES / WORD_BYTES)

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

	return COMPARE(a->key.line, b->key.line) ?: COMPARE(b->hitm, a->hitm) ?: COMPARE(b->loads + b->stores, a->loads + a->stores) ?: COMPARE(a, b);
}

/* Every process's line accesses of the lines with a HITM that the filter's tasks line access, line
 * by line. */
static int find_line_accesses(struct line_accesses *line_accesses,
			      const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	struct idmap contended = { 0 }, wanted = { 0 };
	int rc = 0;

	array_for_each(line_access, &profile->line_accesses)
		if (!rc && line_access->hitm &&
		    (!filter->line || filter->line == line_access->key.line))
			rc = idmap_put_index(&contended, line_access->key.line, 0);
	array_for_each(line_access, &profile->line_accesses)
		if (!rc &&
		    filter_has_task(filter, line_access->key.process, line_access->key.tid) &&
		    idmap_get(&contended, line_access->key.line))
			rc = idmap_put_index(&wanted, line_access->key.line, 0);
	array_for_each(line_access, &profile->line_accesses)
		if (!rc && idmap_get(&wanted, line_access->key.line) &&
		    !array_append(line_accesses, line_access))
			rc = -ENOMEM;
	array_sort(line_accesses, compare_line_accesses);
	idmap_free(&contended);
	idmap_free(&wanted);
	return rc;
}

static void add_line_access(struct sample_group *group, const struct line_access *line_access)
{
	group->loads += line_access->loads;
	group->stores += line_access->stores;
	group->hitm += line_access->hitm;
	group->weight += (double)line_access->hitm;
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

static int describe_line(struct sample_group *line, const struct line_access **line_accesses,
			 size_t count, const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	struct word words[WORDS] = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		const struct line_access *line_access = line_accesses[i];
		int offset = (int)(line_access->key.address % CACHE_LINE_BYTES);
		struct word *word = &words[offset / WORD_BYTES];
		char buffer[LOCATION_LABEL_SIZE];

		/* It is shown as the process with the worst of it sees it. */
		if (line->key.process == NO_ENTRY && filter->processes[line_access->key.process]) {
			line->key.process = line_access->key.process;
			line->start = line_access->key.address - (uint64_t)offset;
			line->area = line_access->area;
			line->variable = line_access->key.variable;
		}
		add_line_access(line, line_access);
		word->hitm += line_access->hitm;
		if (line_access->key.tid < 1)
			continue;
		word->tid = !word->tid || word->tid == line_access->key.tid ? line_access->key.tid
									    : NO_TASK;
		word->writes += line_access->stores + line_access->atomics;
		rc = ids_insert(&line->offsets, offset) ?: ids_insert(&line->tids, line_access->key.tid) ?:
		     ids_insert(&line->pids, profile_process_key(profile, line_access->key.process).id) ?:
		     strings_add(&line->names, "%s", location_label(profile, line_access->key.location, buffer));
	}
	line->sharing = sharing_of(words, line, profile->hitm);
	return rc;
}

static void share_among_all(struct sample_groups *groups)
{
	double whole = 0;

	array_for_each(group, groups)
		whole += group->weight;
	array_for_each(group, groups)
		group->whole = whole;
}

int group_by_line(struct sample_groups *groups, const struct sample_filter *filter)
{
	struct line_accesses line_accesses = { 0 };
	int rc = find_line_accesses(&line_accesses, filter);

	for (size_t first = 0, after = 0; !rc && first < line_accesses.count; first = after) {
		struct sample_group *line = array_push(groups);

		while (after < line_accesses.count &&
		       line_accesses.items[after]->key.line == line_accesses.items[first]->key.line)
			after++;
		if (line) {
			*line = group_for(NO_ENTRY);
			line->key.first = line_accesses.items[first]->key.line;
		}
		rc = line ? describe_line(line, line_accesses.items + first, after - first, filter)
			  : -ENOMEM;
	}
	array_free(&line_accesses);
	share_among_all(groups);
	return rc;
}

int group_by_offset(struct sample_groups *groups, const struct sample_filter *filter)
{
	struct line_accesses line_accesses = { 0 };
	int rc = find_line_accesses(&line_accesses, filter);

	for (size_t i = 0; !rc && i < line_accesses.count; i++) {
		const struct line_access *line_access = line_accesses.items[i];
		struct sample_group wanted = group_for(line_access->key.process), *group;

		wanted.key.first = wanted.start = line_access->key.address;
		wanted.key.second =
			location_identity(profile_of(filter), line_access->key.location);
		wanted.key.kind = (uint32_t)line_access->key.tid;
		wanted.tid = line_access->key.tid;
		wanted.location = line_access->key.location;
		wanted.area = line_access->area;
		wanted.variable = line_access->key.variable;
		group = groups_find(groups, &wanted);
		if (group)
			add_line_access(group, line_access);
		else
			rc = -ENOMEM;
	}
	array_free(&line_accesses);
	share_among_all(groups);
	return rc ?: groups_list_locations(groups, profile_of(filter), false);
}

int samples_mark_sharers(const struct sample_filter *filter, bool *processes)
{
	struct line_accesses line_accesses = { 0 };
	int rc = find_line_accesses(&line_accesses, filter);

	array_for_each(line_access, &line_accesses)
		processes[(*line_access)->key.process] = true;
	array_free(&line_accesses);
	return rc;
}
