/* Samples by the object that they are in. */
#include "base/util.h"
#include "object_names.h"
#include "tracker/protocol.h"

/* Of small blocks. A wrapper that we do not know must not make one row of all that it allocates. */
#define SITE_CALLERS 2
/* Neighbours share a granule of the touch map, so a trace of another node means nothing. */
#define MIN_NODE_SHARE 0.03
/* Page faults decide the first touch only where no access does. */
#define TOUCH_WEIGHT 1e-9

enum measure {
	MEASURE_BYTES, /* of each part of the object */
	MEASURE_SMALL, /* whether it has small blocks */
	MEASURE_TOUCHER,
	MEASURE_TOUCH_NODE,
	MEASURE_PAGE_NODE,
	MEASURE_MEMORY_NODE, /* this and the next are of the accesses that reached memory */
	MEASURE_CPU_NODE,
	MEASURES
};

struct amount {
	struct {
		uint64_t id;
		uint32_t group, measure;
	} key;
	double value;
};

struct amounts {
	ARRAY_FIELDS(struct amount);
	struct hash_table index;
};

/* Of one group, for each measure. */
struct leaders {
	double wholes[MEASURES], values[MEASURES];
	uint64_t ids[MEASURES];
};

const char *object_class_name(enum object_class class)
{
	static const char *const names[OBJECT_CLASSES] = {
		[CLASS_UNKNOWN] = "unknown",
		[CLASS_ALLOCATION] = "allocation",
		[CLASS_FIRST_TOUCH] = "first_touch",
		[CLASS_VARIABLE] = "variable",
		[CLASS_STACK] = "stack",
		[CLASS_FILE] = "file",
		[CLASS_SHARED] = "shared",
		[CLASS_MAPPING] = "mapping",
		[CLASS_TRACKER] = "tracker",
	};

	return names[class];
}

static const struct profile_object *object_of(const struct profile *profile,
					      const struct hist_entry *entry)
{
	return entry->key.object_number ? &profile->objects.items[entry->key.object_number - 1]
					: NULL;
}

/* Anonymous huge pages have a file too. */
static bool is_anonymous(const char *name)
{
	return !*name || !strcmp(name, "[heap]") ||
	       !strncmp(name, "/anon_hugepage", strlen("/anon_hugepage"));
}

static enum object_class class_of_area(const struct profile_area *area)
{
	if (!area || area->key.kind != AREA_MAPPING)
		return CLASS_UNKNOWN;
	if (!strcmp(area->name, "[stack]"))
		return CLASS_STACK;
	if (area->is_shared && (*area->name != '/' || strstr(area->name, " (deleted)") ||
				!strncmp(area->name, "/dev/shm/", strlen("/dev/shm/"))))
		return CLASS_SHARED;
	return *area->name == '/' && !is_anonymous(area->name) ? CLASS_FILE : CLASS_MAPPING;
}

/* The tracker's own accesses must not pass for the program's. */
static bool is_trackers(const struct profile *profile, const struct hist_entry *entry)
{
	if (!profile->has_objects || entry->key.location == NO_ENTRY || !profile->areas.items)
		return false;
	const struct profile_location *code = &profile->locations.items[entry->key.location];

	return !strcmp(basename(profile->areas.items[code->key.area].name), TRACKER_FILE);
}

static void classify_by_object(struct sample_group *group, const struct profile_object *object,
			       const struct sample_filter *filter)
{
	static const enum object_class classes[OBJECT_KINDS] = { CLASS_ALLOCATION,
								 CLASS_FIRST_TOUCH, CLASS_STACK,
								 CLASS_ALLOCATION };

	group->key.kind = classes[object->key.kind];
	group->key.first = filter->object_keys[object - profile_of(filter)->objects.items];
	group->location =
		object->key.kind == OBJECT_TOUCHED ? object->key.first_touch : object->site;
	group->tid = object->key.kind == OBJECT_STACK ? (pid_t)object->key.identity : 0;
}

static bool classify_object(struct sample_group *group, const struct hist_entry *entry,
			    const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	const struct profile_object *object = object_of(profile, entry);
	const struct profile_area *area =
		entry->key.area == NO_ENTRY ? NULL : &profile->areas.items[entry->key.area];
	const struct profile_location *variable =
		entry->key.variable == NO_ENTRY ? NULL
						: &profile->locations.items[entry->key.variable];
	enum object_class class = class_of_area(area);
	bool is_nameless = !area || class == CLASS_UNKNOWN || is_anonymous(area->name);

	if (is_trackers(profile, entry)) {
		group->key.kind = CLASS_TRACKER;
	} else if (variable && variable->name) {
		group->key.kind = CLASS_VARIABLE;
		group->key.first = hash_text(
			filter->merges_sites ? 0 : variable->key.address - variable->name_offset,
			variable->name);
		group->variable = entry->key.variable;
	} else if (object && class != CLASS_FILE &&
		   (object->key.kind != OBJECT_TOUCHED || is_nameless)) {
		classify_by_object(group, object, filter);
		group->key.kind = class == CLASS_SHARED ? class : group->key.kind;
	} else {
		group->key.kind = class;
		group->key.first =
			area ? hash_text(filter->merges_sites ? 0 : area->inode, area->name) : 0;
		group->area = entry->key.area;
	}
	return entry_is_access(entry);
}

static double *amount_of(struct amounts *amounts, size_t group, enum measure measure, uint64_t id)
{
	struct amount wanted = { { id, (uint32_t)group, measure } };
	uint32_t at = hash_table_find_or_add(&amounts->index, amounts, &wanted.key, NO_ENTRY);

	return &amounts->items[at].value;
}

static void add_part(struct amounts *amounts, size_t group, uint64_t part, uint64_t bytes)
{
	double *known = amount_of(amounts, group, MEASURE_BYTES, part);

	*known = MAX(*known, (double)bytes);
}

static void add_object(struct amounts *amounts, const struct sample_groups *groups,
		       const struct sample_group *group, const struct profile_object *object,
		       double weight)
{
	size_t at = (size_t)(group - groups->items);

	if (group->location != NO_ENTRY || group->tid)
		add_part(amounts, at,
			 hash_word(object->key.identity + object->key.kind, object->key.process),
			 object->bytes);
	if (object->key.kind == OBJECT_SMALL)
		*amount_of(amounts, at, MEASURE_SMALL, 0) = 1;
	if (object->key.first_touch == NO_ENTRY)
		return;
	*amount_of(amounts, at, MEASURE_TOUCHER, object->key.first_touch) += weight;
	if (object->key.touch_node != NO_NODE)
		*amount_of(amounts, at, MEASURE_TOUCH_NODE, (uint64_t)object->key.touch_node) +=
			weight;
}

static void add_entry(struct amounts *amounts, struct sample_groups *groups,
		      const struct sample_filter *filter, const struct hist_entry *entry)
{
	const struct profile *profile = profile_of(filter);
	struct sample_group wanted = group_for(filter_owner(filter, entry));
	const struct sample_group *group;
	size_t at;

	if (!filter_has_task(filter, entry->key.process, entry->key.tid) ||
	    !classify_object(&wanted, entry, filter))
		return;
	group = groups_find(groups, &wanted);
	at = (size_t)(group - groups->items);
	if (wanted.area != NO_ENTRY)
		add_part(amounts, at, wanted.area,
			 profile->areas.items[wanted.area].end -
				 profile->areas.items[wanted.area].key.start);
	if (object_of(profile, entry) && group->key.kind != CLASS_FILE &&
	    group->key.kind != CLASS_TRACKER)
		add_object(amounts, groups, group, object_of(profile, entry),
			   (double)entry->sum.samples);
	if (entry->key.memory_node == NO_NODE)
		return;
	*amount_of(amounts, at, MEASURE_PAGE_NODE, (uint64_t)entry->key.memory_node) +=
		(double)entry->sum.samples;
	if (entry->key.locality == LOCALITY_NONE || entry->key.cpu_node == NO_NODE ||
	    entry->key.is_hitm)
		return;
	*amount_of(amounts, at, MEASURE_MEMORY_NODE, (uint64_t)entry->key.memory_node) +=
		entry->sum.weight;
	*amount_of(amounts, at, MEASURE_CPU_NODE, (uint64_t)entry->key.cpu_node) +=
		entry->sum.weight;
}

/* These have a row even without a sampled access. */
static void add_touched(struct amounts *amounts, struct sample_groups *groups,
			const struct sample_filter *filter)
{
	array_for_each(object, &profile_of(filter)->objects) {
		struct sample_group wanted = group_for(
			filter->pools ? filter->pools[object->key.process] : object->key.process);

		if (!object->touches || filter->tid || !filter->processes[object->key.process])
			continue;
		classify_by_object(&wanted, object, filter);
		add_object(amounts, groups, groups_find(groups, &wanted), object,
			   TOUCH_WEIGHT * (double)object->touches);
	}
}

static void name_object(struct object_facts *facts, const struct sample_group *group,
			struct namer *namer)
{
	const struct profile *profile = namer->profile;
	struct named_frames touch = { 0 }, *frames = facts->class == CLASS_FIRST_TOUCH
							     ? &touch
							     : &facts->allocated_at;
	const char *area =
		group->area == NO_ENTRY ? "[not kept]" : profile->areas.items[group->area].name;

	if (group->variable != NO_ENTRY) {
		facts->name = estrdup(profile->locations.items[group->variable].name);
		facts->bytes = profile->locations.items[group->variable].bytes;
	} else if (group->location != NO_ENTRY) {
		size_t frame = namer_list(namer, frames, group->location);

		facts->name = estrdup(frames->names.items[frame]);
		facts->source = estrdup(frames->sources.items[frame]);
	} else if (facts->class == CLASS_TRACKER) {
		facts->name = estrdup("[numatop]");
	} else if (group->tid) {
		facts->name = easprintf("[stack:%d]", group->tid);
	} else {
		facts->name = estrdup(*area ? area : "[anon]");
	}
	named_frames_free(&touch);
}

static void describe_object(struct sample_group *group, const struct leaders *leaders,
			    struct namer *namer)
{
	struct object_facts *facts = group->object = ecalloc(1, sizeof(*facts));
	double located = leaders->wholes[MEASURE_MEMORY_NODE];

	facts->class = group->key.kind;
	facts->is_size_estimated =
		facts->class == CLASS_FIRST_TOUCH || leaders->wholes[MEASURE_SMALL];
	facts->bytes = (uint64_t)MIN(leaders->wholes[MEASURE_BYTES], (double)INT64_MAX);
	name_object(facts, group, namer);
	if (leaders->wholes[MEASURE_TOUCHER]) {
		size_t frame = namer_list(namer, &facts->first_touch,
					  (uint32_t)leaders->ids[MEASURE_TOUCHER]);

		facts->toucher = facts->first_touch.names.items[frame];
	}
	facts->hot_node = located ? (int)leaders->ids[MEASURE_MEMORY_NODE] : NO_NODE;
	facts->hot_share = located ? leaders->values[MEASURE_MEMORY_NODE] / located : 0;
	facts->far_node = NO_NODE;
	/* A share that is of code would not be withheld where stalls are hidden. */
	group->location = NO_ENTRY;
	group->tid = 0;
}

static void add_node(struct object_facts *facts, const struct amount *amount, double share)
{
	int node = (int)amount->key.id;

	if (amount->key.measure == MEASURE_TOUCH_NODE && share >= MIN_NODE_SHARE)
		ids_insert(&facts->touch_nodes, node);
	if (amount->key.measure == MEASURE_PAGE_NODE && share >= MIN_NODE_SHARE)
		ids_insert(&facts->page_nodes, node);
	if (amount->key.measure != MEASURE_CPU_NODE)
		return;
	if (node == facts->hot_node) {
		facts->near_share = share;
	} else if (share > facts->far_share) {
		facts->far_node = node;
		facts->far_share = share;
	}
}

static void describe_objects(struct sample_groups *groups, const struct amounts *amounts,
			     struct namer *namer)
{
	struct leaders *all = ecalloc(groups->count, sizeof(*all));

	array_for_each(amount, amounts) {
		struct leaders *leaders = &all[amount->key.group];

		leaders->wholes[amount->key.measure] += amount->value;
		if (amount->value > leaders->values[amount->key.measure]) {
			leaders->values[amount->key.measure] = amount->value;
			leaders->ids[amount->key.measure] = amount->key.id;
		}
	}
	for (size_t i = 0; i < groups->count; i++)
		describe_object(&groups->items[i], &all[i], namer);
	array_for_each(amount, amounts)
		if (amount->value)
			add_node(groups->items[amount->key.group].object, amount,
				 amount->value /
					 all[amount->key.group].wholes[amount->key.measure]);
	free(all);
}

static uint64_t key_of(const struct profile_object *object, struct namer *namer, bool merges_sites)
{
	uint32_t location =
		object->key.kind == OBJECT_TOUCHED ? object->key.first_touch : object->site;

	if (merges_sites)
		return namer_name_key(namer, location);
	if (object->key.kind == OBJECT_STACK)
		return object->key.identity;
	/* Large blocks of different stacks need not have been there together, so their sizes do not
	 * add up. */
	if (object->key.kind == OBJECT_ALLOCATED)
		return namer_call_key(namer, location, MAX_CALL_DEPTH);
	return namer_call_key(namer, location,
			      object->key.kind == OBJECT_SMALL ? SITE_CALLERS : 0) +
	       1;
}

void group_by_object(struct sample_groups *groups, const struct sample_filter *filter)
{
	struct sample_filter keyed = *filter;
	const struct profile *profile = profile_of(filter);
	uint64_t *keys = ecalloc(profile->objects.count, sizeof(*keys));
	struct namer namer = namer_new(profile);
	struct amounts amounts = { 0 };

	for (size_t i = 0; i < profile->objects.count; i++)
		if (filter->processes[profile->objects.items[i].key.process])
			keys[i] = key_of(&profile->objects.items[i], &namer, filter->merges_sites);
	keyed.object_keys = keys;
	add_touched(&amounts, groups, &keyed);
	groups_add_entries(groups, &keyed, classify_object);
	array_for_each(entry, &profile_of(filter)->entries)
		add_entry(&amounts, groups, &keyed, entry);
	describe_objects(groups, &amounts, &namer);
	namer_free(&namer);
	array_free(&amounts);
	hash_table_free(&amounts.index);
	free(keys);
}

void object_facts_free(struct object_facts *facts)
{
	if (!facts)
		return;
	free(facts->name);
	free(facts->source);
	named_frames_free(&facts->allocated_at);
	named_frames_free(&facts->first_touch);
	array_free(&facts->touch_nodes);
	array_free(&facts->page_nodes);
	free(facts);
}
