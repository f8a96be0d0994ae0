#include "slow_reader.h"

#include "base/clock.h"
#include "frame/request.h"
#include <unistd.h>

/* A budget is one part in this many of the wall time, and starts with a little in hand. */
#define BUDGET_DIVISOR 100
#define WALKS_HEAD_START_NS (50 * NS_PER_MS)
#define FILES_HEAD_START_NS (200 * NS_PER_MS) /* for a service of a thousand processes */
#define FILE_NS (20 * NS_PER_US)
#define LINK_NS (2 * NS_PER_US)
#define FILES_OF_A_BINDING 8
#define START_TOLERANCE_NS (100 * NS_PER_MS)
#define MAX_CONFIRMED_NS (60 * NS_PER_S)
#define MIGRATIONS_LIFE_NS (20 * NS_PER_MS)
#define DEVICES_LIFE_NS (60 * NS_PER_S)
#define IRQS_LIFE_NS (10 * NS_PER_S)
#define HOLDERS_LIFE_NS (10 * NS_PER_S)

static bool budget_allows(const struct slow_reader *reader, struct read_budget *budget)
{
	uint64_t now_ns = monotonic_ns();
	uint64_t head_start_ns =
		budget == &reader->walks ? WALKS_HEAD_START_NS : FILES_HEAD_START_NS;
	int64_t max_ns = (int64_t)MAX(head_start_ns, reader->interval_ns / BUDGET_DIVISOR);

	budget->left_ns += budget->filled_ns
				   ? (int64_t)((now_ns - budget->filled_ns) / BUDGET_DIVISOR)
				   : (int64_t)head_start_ns;
	budget->left_ns = MIN(budget->left_ns, max_ns);
	budget->filled_ns = now_ns;
	return budget->left_ns > 0;
}

static void charge_files(struct slow_reader *reader, size_t files, size_t links)
{
	reader->files.left_ns -= (int64_t)(files * FILE_NS + links * LINK_NS);
}

bool slow_reader_saw(const struct slow_reader *reader, struct task_key key, bool got_nothing)
{
	struct task_stat stat;

	return !task_read_stat(reader->root, key.id, key.id, &stat) &&
	       stat.start_ns <= key.start_ns + START_TOLERANCE_NS &&
	       (!got_nothing || stat.is_kernel);
}

/* Keeps the holders of the devices that are still there. */
static void list_devices(struct slow_reader *reader)
{
	struct devices fresh = { 0 };

	if (reader->devices_ns && monotonic_ns() < reader->devices_ns + DEVICES_LIFE_NS)
		return;
	/* A search goes by index. */
	if (reader->unsearched.count)
		return;
	devices_read(&fresh, reader->root);
	for (size_t i = 0; i < MIN(fresh.count, reader->devices.count); i++) {
		struct device *old = &reader->devices.items[i];

		if (strcmp(old->address, fresh.items[i].address) != 0)
			break;
		fresh.items[i].knows_pids = old->knows_pids;
		fresh.items[i].pids = old->pids;
		old->pids = (struct ids){ 0 };
	}
	devices_free(&reader->devices);
	reader->devices = fresh;
	reader->devices_ns = monotonic_ns();
	reader->irqs_ns = 0;
}

static void read_held_devices(struct slow_reader *reader, struct placement *placement, pid_t id)
{
	struct ids held = { 0 };

	placement->devices.count = 0;
	list_devices(reader);
	if (devices_have_files(&reader->devices)) {
		int links = devices_held_by(&reader->devices, reader->root, id, &held);

		charge_files(reader, 1, (size_t)MAX(links, 0));
	}
	array_for_each(index, &held) {
		const struct device *device = &reader->devices.items[*index];
		struct held_device known = { .node = device->node };

		snprintf(known.name, sizeof(known.name), "%s",
			 *device->name ? device->name : device->address);
		if (known.node != NO_NODE)
			array_append(&placement->devices, known);
	}
	array_free(&held);
}

/* Returns whether its CPUs and nodes are as they were. */
static bool read_binding(struct slow_reader *reader, struct placement *placement, pid_t pid)
{
	struct affinity earlier = placement->affinity, *affinity = &placement->affinity;
	pid_t id = task_live_id(reader->root, pid);
	struct task_status status = { 0 };
	bool is_same;

	charge_files(reader, FILES_OF_A_BINDING + affinity_read(affinity, reader->root, pid), 0);
	is_same = !strcmp(earlier.cpus ?: "", affinity->cpus ?: "") &&
		  !strcmp(earlier.cpuset_nodes ?: "", affinity->cpuset_nodes ?: "");
	affinity_free(&earlier);
	task_read_status(reader->root, id, &status);
	placement->footprint = status.footprint;
	read_held_devices(reader, placement, id);
	placement->binding_ns = monotonic_ns();
	return is_same;
}

/* The kernel adds the count up over all CPUs, so one reading serves many processes. */
static int64_t machine_migrations(struct slow_reader *reader)
{
	uint64_t now_ns = monotonic_ns();

	if (!reader->migrations_ns || now_ns >= reader->migrations_ns + MIGRATIONS_LIFE_NS) {
		reader->migrations = balancing_read_all_migrations(reader->root);
		reader->migrations_ns = now_ns;
	}
	return reader->migrations;
}

static struct page_signs read_signs(struct slow_reader *reader, pid_t pid,
				    const struct footprint *footprint)
{
	struct task_stat stat = { 0 };

	task_read_process_stat(reader->root, pid, &stat);
	return (struct page_signs){ machine_migrations(reader), stat.faults,
				    footprint->anonymous + footprint->file + footprint->shared +
					    footprint->hugetlb };
}

/* A page changes its node only if it is migrated, or freed and faulted in again. */
static bool pages_stayed(const struct page_signs *then, const struct page_signs *now)
{
	uint64_t pages = then->resident_bytes / (uint64_t)getpagesize();

	return pages && then->machine_migrations >= 0 &&
	       (uint64_t)(now->machine_migrations - then->machine_migrations) <= pages / 100 &&
	       now->faults - then->faults <= pages / 4 &&
	       excess(now->resident_bytes, then->resident_bytes) +
			       excess(then->resident_bytes, now->resident_bytes) <=
		       then->resident_bytes / 20;
}

static bool walk_pages(struct slow_reader *reader, struct placement *placement, pid_t pid,
		       bool with_thp)
{
	uint64_t began_ns = monotonic_ns();

	if (!budget_allows(reader, &reader->walks)) {
		/* An old figure, with its age, is better than none for lack of time. */
		if (!placement->read_ns)
			placement->failure = -EAGAIN;
		return false;
	}
	residency_free(&placement->residency);
	placement->failure =
		reader->counts_always
			? residency_count(&placement->residency, reader->root,
					  task_live_id(reader->root, pid), with_thp)
			: residency_read(&placement->residency, reader->root, pid, with_thp);
	placement->read_ns = monotonic_ns();
	placement->confirmed_ns = 0;
	reader->walks.left_ns -= (int64_t)(placement->read_ns - began_ns);
	return true;
}

bool slow_reader_read_placement(struct slow_reader *reader, struct known_placement *known,
				struct task_key key, unsigned int needs)
{
	struct placement *placement = &known->placement;
	bool wants_pages = needs & (NEED_PLACEMENT | NEED_VALID_PLACEMENT), holds = false;
	struct page_signs signs = { -1 };

	if (!placement->read_ns)
		placement->failure = RESIDENCY_NOT_READ;
	if (needs & (NEED_BINDING | NEED_VALID_PLACEMENT) &&
	    budget_allows(reader, &reader->files)) {
		if (!read_binding(reader, placement, key.id))
			known->signs = signs;
		if (wants_pages)
			signs = read_signs(reader, key.id, &placement->footprint);
		holds = wants_pages && pages_stayed(&known->signs, &signs) &&
			placement->binding_ns < placement->read_ns + MAX_CONFIRMED_NS;
	}
	if (holds)
		placement->confirmed_ns = placement->binding_ns;
	if (wants_pages && (!holds || needs & NEED_PLACEMENT) &&
	    walk_pages(reader, placement, key.id, needs & NEED_THP))
		known->signs = signs;
	return slow_reader_saw(reader, key, !placement->failure && !placement->residency.count);
}

static void read_irqs(struct slow_reader *reader)
{
	struct topology topology;
	struct error ignored;
	uint64_t began_ns = monotonic_ns();

	if (!reader->devices.count ||
	    (reader->irqs_ns && began_ns < reader->irqs_ns + IRQS_LIFE_NS) ||
	    (reader->irqs_ns && !budget_allows(reader, &reader->files)) ||
	    topology_read(&topology, reader->root, &ignored) < 0)
		return;
	array_for_each(device, &reader->devices)
		charge_files(reader, device_read_irq_nodes(device, reader->root, &topology), 0);
	topology_free(&topology);
	reader->irqs_ns = began_ns;
}

static void search_process(struct slow_reader *reader, pid_t pid)
{
	struct ids held = { 0 };
	int links = devices_held_by(&reader->devices, reader->root, pid, &held);

	charge_files(reader, 1, (size_t)MAX(links, 0));
	reader->was_denied |= links == -EACCES;
	array_for_each(index, &held)
		ids_insert(&reader->found.items[*index].pids, pid);
	array_free(&held);
}

static void begin_search(struct slow_reader *reader)
{
	devices_copy(&reader->found, &reader->devices);
	array_for_each(device, &reader->found)
		device->pids.count = 0;
	sysroot_list_ids(reader->root, &reader->unsearched, "", "proc");
	reader->search_ns = monotonic_ns();
	reader->was_denied = false;
}

/* A device without files, such as most network cards, has users that /proc does not show. */
static void search_holders(struct slow_reader *reader)
{
	struct ids *unsearched = &reader->unsearched;

	if (!unsearched->count) {
		if (!devices_have_files(&reader->devices) ||
		    (reader->search_ns && monotonic_ns() < reader->search_ns + HOLDERS_LIFE_NS))
			return;
		begin_search(reader);
	}
	while (unsearched->count && budget_allows(reader, &reader->files))
		search_process(reader, unsearched->items[--unsearched->count]);
	for (size_t i = 0; !unsearched->count && i < reader->devices.count; i++) {
		struct device *device = &reader->devices.items[i];

		array_free(&device->pids);
		device->pids = reader->found.items[i].pids;
		device->knows_pids = device->has_files && !reader->was_denied;
		reader->found.items[i].pids = (struct ids){ 0 };
	}
}

void slow_reader_read_devices(struct slow_reader *reader, bool with_holders)
{
	list_devices(reader);
	read_irqs(reader);
	if (with_holders)
		search_holders(reader);
}

void slow_reader_free(struct slow_reader *reader)
{
	devices_free(&reader->devices);
	devices_free(&reader->found);
	array_free(&reader->unsearched);
}
