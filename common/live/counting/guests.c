#include "live/counting/guests.h"

#include "base/util.h"
#include "host/kvm.h"

static void withhold(struct frame *frame, struct frame_usage *entry)
{
	struct frame_node *node = frame_find_node(frame, entry->node);
	struct usage *usage = &entry->usage;

	for (int counter = 0; counter < COUNTERS; counter++) {
		if (node) {
			node->total.counts[counter] =
				excess(node->total.counts[counter], usage->counts[counter]);
			node->total.covered_ns[counter] =
				excess(node->total.covered_ns[counter], usage->covered_ns[counter]);
		}
		usage->counts[counter] = usage->covered_ns[counter] = 0;
	}
	if (node)
		node->total.counting_ns = excess(node->total.counting_ns, usage->counting_ns);
	usage->counting_ns = 0;
}

static bool is_known(const struct guests *guests, struct task_key key)
{
	array_for_each(known, guests)
		if (task_key_equal(*known, key))
			return true;
	return false;
}

static bool runs_guest(struct guests *guests, const struct frame_process *process,
		       const struct sysroot *root)
{
	if (is_known(guests, process->key))
		return true;
	if (process->is_kernel || !kvm_process_runs_guest(root, process->key.id))
		return false;
	array_append(guests, process->key);
	return true;
}

static void forget_exited(struct guests *guests, const struct sysroot *root)
{
	size_t kept = 0;

	array_for_each(known, guests)
		if (kvm_process_runs_guest(root, known->id))
			guests->items[kept++] = *known;
	guests->count = kept;
}

void guests_withhold_counts(struct guests *guests, struct frame *frame, const struct sysroot *root)
{
	size_t last = SIZE_MAX;
	bool is_guest = false, saw_guest = false;

	array_for_each(entry, &frame->usages) {
		size_t process = frame->threads.items[entry->thread].process;

		/* A process's entries follow one another. */
		if (process != last)
			is_guest = runs_guest(guests, &frame->processes.items[process], root);
		last = process;
		saw_guest |= is_guest;
		if (is_guest)
			withhold(frame, entry);
	}
	forget_exited(guests, root);
	if (saw_guest)
		notes_add(&frame->notes, NOTE_GUESTS_NOT_COUNTED);
}
