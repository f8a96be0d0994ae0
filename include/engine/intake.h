/*
 * Where the records of a sampler enter the engine, from a ring or from a file. They leave as
 * samples that know their task, and as changes to address spaces. Losses are counted on the way.
 */
#ifndef NUMATOP_ENGINE_INTAKE_H
#define NUMATOP_ENGINE_INTAKE_H
#include "engine/aggregate.h"
#include "engine/maps_table.h"
#include "engine/tasks.h"

/* Zero it, and set the first two. */
struct intake {
	struct tasks *tasks; /* it must have had the records about tasks up to the one at hand */
	const struct topology *topology;
	struct {
		uint64_t in_rings, by_perf, by_hardware, reported;
	} lost;
	bool was_throttled;
};

static inline enum sampled_event sampled_event_of(const struct memory_access *access)
{
	return access->is_store ? SAMPLED_STORE : SAMPLED_LOAD;
}

/* @thread is NULL if the task is not certain, and the sample then belongs to PID 0. */
void intake_set_owner(const struct intake *intake, struct sample *sample,
		      const struct record *record, const struct thread *thread);

/* Fills in the rest but for the event and the access. @period is how many events it stands for. */
static inline void intake_sample(struct sample *sample, const struct record *record,
				 uint64_t period)
{
	sample->memory_node = NO_NODE;
	sample->is_guest = record->sample.is_guest;
	sample->period = period;
	sample->ip = record->sample.ip;
	sample->chain = record->sample.chain;
	sample->chain_length = record->sample.chain_length;
}

/* Takes any other record. Returns whether it makes a *@change, whose name is in the record. */
bool intake_side_band(struct intake *intake, const struct record *record,
		      struct maps_change *change);

/* The losses that no frame has had yet. */
uint64_t intake_new_losses(const struct intake *intake);
/* Gives @frame the losses and notes since the last call. With NULL they are nobody's. */
void intake_end_interval(struct intake *intake, struct frame *frame);
#endif
