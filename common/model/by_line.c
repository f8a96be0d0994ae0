/* Cache lines that loads found modified in another CPU's cache, and who touches what in them. */
#include "base/util.h"
#include "grouping.h"

/* Accesses this close together may well be to one variable. */
#define WORD_BYTES 4
#define WORDS (CACHE_LINE_BYTES / WORD_BYTES)

struct touches {
	ARRAY_FIELDS(const struct profile_touch *);
};

/* Who has used one word of a line. */
struct word {
	pid_t tid; /* of the first; NO_TASK once there is another */
	uint64_t hitm, writes;
};

static int compare_touches(const void *left, const void *right)
{
	const struct profile_touch *a = *(const struct profile_touch *const *)left,
				   *b = *(const struct profile_touch *const *)right;

	return COMPARE(a->key.line, b->key.line) ?: COMPARE(b->hitm, a->hitm) ?: COMPARE(b->loads + b->stores, a->loads + a->stores) ?: COMPARE(a, b);
}

/* Every process's touches of the lines with a HITM that the filter's tasks touch, line by line. */
static int find_touches(struct touches *touches, const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	struct idmap contended = { 0 }, wanted = { 0 };
	int rc = 0;

	array_for_each(touch, &profile->touches)
		if (!rc && touch->hitm && (!filter->line || filter->line == touch->key.line))
			rc = idmap_put_index(&contended, touch->key.line, 0);
	array_for_each(touch, &profile->touches)
		if (!rc && filter_has_task(filter, touch->key.process, touch->key.tid) &&
		    idmap_get(&contended, touch->key.line))
			rc = idmap_put_index(&wanted, touch->key.line, 0);
	array_for_each(touch, &profile->touches)
		if (!rc && idmap_get(&wanted, touch->key.line) && !array_append(touches, touch))
			rc = -ENOMEM;
	array_sort(touches, compare_touches);
	idmap_free(&contended);
	idmap_free(&wanted);
	return rc;
}

static void add_touch(struct sample_group *group, const struct profile_touch *touch)
{
	group->loads += touch->loads;
	group->stores += touch->stores;
	group->hitm += touch->hitm;
	group->weight += (double)touch->hitm;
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

static int describe_line(struct sample_group *line, const struct profile_touch **touches,
			 size_t count, const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	struct word words[WORDS] = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		const struct profile_touch *touch = touches[i];
		int offset = (int)(touch->key.address % CACHE_LINE_BYTES);
		struct word *word = &words[offset / WORD_BYTES];
		char buffer[SITE_LABEL_SIZE];

		/* It is shown as the process with the worst of it sees it. */
		if (line->key.process == NO_ENTRY && filter->processes[touch->key.process]) {
			line->key.process = touch->key.process;
			line->start = touch->key.address - (uint64_t)offset;
			line->area = touch->area;
			line->variable = touch->key.variable;
		}
		add_touch(line, touch);
		word->hitm += touch->hitm;
		if (touch->key.tid < 1)
			continue;
		word->tid = !word->tid || word->tid == touch->key.tid ? touch->key.tid : NO_TASK;
		word->writes += touch->stores + touch->atomics;
		rc = ids_insert(&line->offsets, offset) ?: ids_insert(&line->tids, touch->key.tid) ?:
		     ids_insert(&line->pids, profile_process_key(profile, touch->key.process).id) ?:
		     strings_add(&line->names, "%s", site_label(profile, touch->key.site, buffer));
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
	struct touches touches = { 0 };
	int rc = find_touches(&touches, filter);

	for (size_t first = 0, after = 0; !rc && first < touches.count; first = after) {
		struct sample_group *line = array_push(groups);

		while (after < touches.count &&
		       touches.items[after]->key.line == touches.items[first]->key.line)
			after++;
		if (line) {
			*line = group_for(NO_ENTRY);
			line->key.first = touches.items[first]->key.line;
		}
		rc = line ? describe_line(line, touches.items + first, after - first, filter)
			  : -ENOMEM;
	}
	array_free(&touches);
	share_among_all(groups);
	return rc;
}

int group_by_offset(struct sample_groups *groups, const struct sample_filter *filter)
{
	struct touches touches = { 0 };
	int rc = find_touches(&touches, filter);

	for (size_t i = 0; !rc && i < touches.count; i++) {
		const struct profile_touch *touch = touches.items[i];
		struct sample_group wanted = group_for(touch->key.process), *group;

		wanted.key.first = wanted.start = touch->key.address;
		wanted.key.second = site_identity(profile_of(filter), touch->key.site);
		wanted.key.kind = (uint32_t)touch->key.tid;
		wanted.tid = touch->key.tid;
		wanted.site = touch->key.site;
		wanted.area = touch->area;
		wanted.variable = touch->key.variable;
		group = groups_find(groups, &wanted);
		if (group)
			add_touch(group, touch);
		else
			rc = -ENOMEM;
	}
	array_free(&touches);
	share_among_all(groups);
	return rc ?: groups_list_sites(groups, profile_of(filter), false);
}

int samples_mark_sharers(const struct sample_filter *filter, bool *processes)
{
	struct touches touches = { 0 };
	int rc = find_touches(&touches, filter);

	array_for_each(touch, &touches)
		processes[(*touch)->key.process] = true;
	array_free(&touches);
	return rc;
}
