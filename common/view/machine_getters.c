/* The values of the columns about a node's memory, NUMA balancing, and devices. */
#include "getters.h"

#include "model/node_kind.h"

static struct value unless_zero(uint64_t number)
{
	return number ? of_number((double)number) : UNKNOWN_VALUE;
}

TEXT_GETTER(node_kind, row->text ?: node_kind_name(node_kind_of(row->frame, row->node)))

struct value get_read_bandwidth(const struct row *row)
{
	return unless_zero(row->node->node.traits.read_bytes_per_s);
}

struct value get_read_latency(const struct row *row)
{
	return unless_zero(row->node->node.traits.read_latency_ns);
}

struct value get_reclaimable(const struct row *row)
{
	return of_natural(node_reclaimable_bytes(&row->node->node));
}

struct value get_shmem(const struct row *row)
{
	return of_natural(row->node->node.memory[MEMORY_SHARED]);
}

struct value get_node_thp(const struct row *row)
{
	return of_natural(node_thp_bytes(&row->node->node));
}

struct value get_pool_total(const struct row *row)
{
	return of_natural(node_pool_bytes(&row->node->node));
}

struct value get_pool_free(const struct row *row)
{
	return of_natural(node_free_pool_bytes(&row->node->node));
}

struct value get_pages_migrated(const struct row *row)
{
	const struct frame_process *process = row->process;

	return process->has_migrations && !process->has_migration_gap
		       ? of_number((double)process->pages_migrated)
		       : UNKNOWN_VALUE;
}

struct value get_preferred_node(const struct row *row)
{
	return of_natural((int64_t)row->process->preferred_node - 1);
}

static struct value cgroup_event(const struct row *row, enum cgroup_event event)
{
	const struct frame_cgroup *cgroup =
		frame_find_cgroup(row->frame, row->task_group->name.path);

	return cgroup && !(cgroup->unknown_events >> event & 1)
		       ? of_number((double)cgroup->events[event])
		       : UNKNOWN_VALUE;
}

GETTER(group_migrated, cgroup_event, CGROUP_MIGRATED)
GETTER(group_hint_faults, cgroup_event, CGROUP_HINT_FAULTED)
GETTER(group_promoted, cgroup_event, CGROUP_PROMOTED)
GETTER(group_demoted, cgroup_event, CGROUP_DEMOTED)

static const char *const device_classes[DEVICE_CLASSES] = { NULL, "network", "storage",
							    "accelerator" };

TEXT_GETTER(device_address, row->device->address)
TEXT_GETTER(device_class, device_classes[row->device->class])
TEXT_GETTER(device_name, row->device->name)

struct value get_device_node(const struct row *row)
{
	return of_natural(row->device->node);
}

struct value get_irq_nodes(const struct row *row)
{
	return row->device->irq_nodes.count ? of_list(&row->device->irq_nodes) : UNKNOWN_VALUE;
}

struct value get_device_pids(const struct row *row)
{
	return row->device->knows_pids ? of_list(&row->device->pids) : UNKNOWN_VALUE;
}
