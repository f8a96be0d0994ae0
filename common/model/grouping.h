/* What the groupers share. */
#ifndef NUMATOP_MODEL_GROUPING_H
#define NUMATOP_MODEL_GROUPING_H
#include "model/samples.h"

/* Sets the key of @group, and what a new group is about. False leaves the entry out. */
typedef bool entry_classifier(struct sample_group *group, const struct hist_entry *entry,
			      const struct sample_filter *filter);

/* For a process, with nothing else known. */
struct sample_group group_for(uint32_t process);
/* The group with the key of @wanted, which a new one is a copy of. */
struct sample_group *groups_find(struct sample_groups *groups, const struct sample_group *wanted);
/* Adds the filter's entries to their groups, and sets the wholes. */
void groups_add_entries(struct sample_groups *groups, const struct sample_filter *filter,
			entry_classifier *classify);
/* Each process's weights add up to its whole. */
void groups_set_wholes(struct sample_groups *groups, const struct profile *profile);

/* Names each group by its location's label, and with @with_callers by its callers' too. */
void groups_list_locations(struct sample_groups *groups, const struct profile *profile,
			   bool with_callers);
/* Adds the functions at @location and at its callers. */
void named_frames_add(struct named_frames *frames, const struct profile *profile,
		      uint32_t location);
/* The same for one location alone. Returns that of its caller. */
uint32_t named_frames_add_one(struct named_frames *frames, const struct profile *profile,
			      uint32_t index);
void named_frames_free(struct named_frames *frames);
void object_facts_free(struct object_facts *facts); /* accepts NULL */
/* Like location_identity(), but it also tells apart what was inlined there. */
uint64_t inlined_identity(const struct profile *profile, uint32_t index);
/* Equal for locations that a reader takes for one: in one function, or at one unnamed address. */
uint64_t location_identity(const struct profile *profile, uint32_t index);

static inline const struct profile *profile_of(const struct sample_filter *filter)
{
	return filter->model->frame->profile;
}

static inline bool filter_has_task(const struct sample_filter *filter, uint32_t process, pid_t tid)
{
	return filter->processes[process] && (!filter->tid || filter->tid == tid);
}

static inline uint32_t filter_owner(const struct sample_filter *filter,
				    const struct hist_entry *entry)
{
	return filter->pools ? filter->pools[entry->key.process] : entry->key.process;
}

/* Or may be, in the case of a hidden stall. */
static inline bool entry_is_access(const struct hist_entry *entry)
{
	return entry->key.event >= SAMPLED_LOAD && entry->key.event <= SAMPLED_HIDDEN;
}

/* Stores are sampled at a rate of their own, and say nothing of where their data is. */
static inline bool entry_has_weight(const struct hist_entry *entry)
{
	return entry->key.event != SAMPLED_STORE;
}
#endif
