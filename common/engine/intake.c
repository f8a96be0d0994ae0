#include "engine/intake.h"

void intake_set_owner(const struct intake *intake, struct sample *sample,
		      const struct record *record, const struct thread *thread)
{
	sample->process = thread ? thread->process->key : (struct task_key){ 0 };
	sample->tid = thread ? thread->key.id : 0;
	sample->cpu_node = topology_node_of(intake->topology, record->cpu);
}

static void count_losses(struct intake *intake, const struct record *record)
{
	if (record->kind == RECORD_LOST)
		intake->lost.in_rings += record->lost;
	/* At the end of a file, without a time, perf sums up what LOST records have mostly told. */
	else if (record->kind == RECORD_LOST_SAMPLES && !record->time_ns)
		intake->lost.by_perf += record->lost;
	else if (record->kind == RECORD_LOST_SAMPLES)
		intake->lost.by_hardware += record->lost;
	/* How many were lost is not known, but at least one was. */
	else if (record->kind == RECORD_AUX && record->aux.flags & PERF_AUX_FLAG_TRUNCATED)
		intake->lost.by_hardware++;
	intake->was_throttled |= record->kind == RECORD_THROTTLE;
}

bool intake_side_band(struct intake *intake, const struct record *record,
		      struct maps_change *change)
{
	const struct process *process = idmap_get(&intake->tasks->processes, (uint64_t)record->pid);

	count_losses(intake, record);
	if (record->pid < 1 || record->tid < 1)
		return false;
	*change = (struct maps_change){ .pid = record->pid };
	switch (record->kind) {
	case RECORD_MAP:
		change->kind = MAPS_MMAP;
		change->mapping = record->mapping;
		return true;
	case RECORD_FORK:
		change->kind = MAPS_FORK;
		change->parent = record->parent.pid;
		/* perf makes up such records, without a time, for the tasks that were there. */
		return record->pid == record->tid && record->time_ns;
	case RECORD_NAME:
		change->kind = MAPS_EXEC;
		return record->name.is_exec && record->pid == record->tid;
	case RECORD_EXIT:
		/* An address space lasts as long as any thread, which need not be the main one. */
		change->kind = MAPS_EXIT;
		return process && tasks_has_exited(intake->tasks, process) &&
		       process->last_to_exit == record->tid;
	default:
		return false;
	}
}

uint64_t intake_new_losses(const struct intake *intake)
{
	return MAX(intake->lost.in_rings, intake->lost.by_perf) + intake->lost.by_hardware -
	       intake->lost.reported;
}

void intake_end_interval(struct intake *intake, struct frame *frame)
{
	if (frame)
		frame->lost += intake_new_losses(intake);
	if (frame && intake->was_throttled)
		notes_add(&frame->notes, NOTE_SAMPLER_THROTTLED);
	intake->lost.reported += intake_new_losses(intake);
	intake->was_throttled = false;
}
