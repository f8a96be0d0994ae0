/* Matches the tables' families to the PMUs in sysfs, and encodes their events. */
#include "platform/uncore.h"

#include "base/util.h"
#include "platform/arch.h"
#include <ctype.h>
#include <string.h>

struct search {
	struct uncore_plan *plan;
	const struct sysroot *root;
	const struct topology *topology;
	const struct uncore_family *family;
	struct pmu pmu;
	int number;  /* the last in the PMU's name */
	int numbers; /* one more than the highest of its family */
};

/* A CPU of a PMU's cpumask, and what that stands for. */
struct unit {
	int cpu, socket, node;
	int die; /* tells it from the others of its socket */
};

struct units {
	ARRAY_FIELDS(struct unit);
};

const char *medium_name(enum medium medium)
{
	static const char *const names[MEDIA] = { "dram",   "pmem", "hbm", "upi", "qpi",
						  "nvlink", "gpu",  "c2c", "cxl" };

	return names[medium];
}

const char *quantity_name(enum quantity quantity)
{
	static const char *const names[QUANTITY_MISS_NS] = {
		"read_bytes",	 "write_bytes",	   "total_bytes",  "cas",
		"activate",	 "precharge",	   "data_slots",   "clocks",
		"read_commands", "write_commands", "rank_changes", "read_write_changes",
		"requests",	 "other_die",	   "other_socket", "hits",
		"lookups"
	};
	static const char *const by_direction[QUANTITIES - QUANTITY_READ_ACTIVATE] = {
		"read_activate",   "write_activate",  "read_precharge",
		"write_precharge", "read_data_slots", "write_data_slots"
	};

	if (quantity < QUANTITY_MISS_NS)
		return names[quantity];
	if (quantity >= QUANTITY_READ_ACTIVATE)
		return by_direction[quantity - QUANTITY_READ_ACTIVATE];
	return quantity < QUANTITY_MISSES ? "miss_latency" : "misses";
}

static bool name_matches(const char *pattern, const char *name, int *number)
{
	for (*number = 0; *pattern; pattern++) {
		if (*pattern == '*')
			return true;
		if (*pattern != '#' && *pattern != *name++)
			return false;
		if (*pattern == '#' && !isdigit((unsigned char)*name))
			return false;
		if (*pattern == '#')
			*number = (int)(strtoul(name, (char **)&name, 10) & INT16_MAX);
	}
	return !*name;
}

static bool is_for(const struct uncore_family *family, const struct platform *platform)
{
	char word[64];

	snprintf(word, sizeof(word), " %s ", platform->uarch);
	return !family->uarchs || strstr(family->uarchs, word);
}

/* Returns 0, -errno, or 1 if this PMU does not have the event. */
static int encode(const struct search *search, const struct uncore_event *event, int channel,
		  uint64_t configs[3])
{
	const struct pmu *pmu = &search->pmu;
	char field[16];
	size_t length;
	int rc;

	if (event->alias && pmu_lists(pmu, search->root, "events", event->alias))
		return pmu_set_alias(pmu, search->root, event->alias, configs);
	if (!event->terms)
		return 1;
	rc = pmu_set_terms(pmu, search->root, event->terms, configs);
	if (rc < 0 || !channel)
		return rc;
	length = strcspn(event->terms, "=");
	snprintf(field, sizeof(field), "%.*s", (int)length, event->terms);
	return pmu_set_field(pmu, search->root, field,
			     strtoull(event->terms + length + 1, NULL, 0) +
				     (uint64_t)(channel * search->family->channel_step),
			     configs);
}

/* The name of a die's or a device's channel has no one number, so they are counted instead. */
static int id_for(const struct search *search, const struct unit *unit, int channel)
{
	int id = 0, ids_of_a_die = search->numbers * MAX(search->family->channels, 1);

	if (search->family->kind > UNCORE_LINK)
		return 0;
	if (search->family->place == PLACE_OF_SOCKET)
		return unit->die * ids_of_a_die + search->number + channel;
	array_for_each(item, search->plan)
		if (item->key.kind == UNCORE_CHANNEL && item->key.socket == unit->socket &&
		    item->key.medium == search->family->events->medium)
			id = item->key.id + 1;
	return id;
}

static void add_unit(const struct search *search, const struct unit *unit, int channel)
{
	const struct uncore_family *family = search->family;
	int id = id_for(search, unit, channel), group = -1;

	for (const struct uncore_event *event = family->events; event->scale; event++) {
		struct uncore_item item = {
			.key = { unit->socket, event->medium == MEDIUM_DRAM ? unit->node : NO_NODE,
				 id, family->kind, event->medium, event->quantity },
			.event = event,
			.cpu = unit->cpu,
			.type = search->pmu.type,
			.starts_group = event->group != group,
			.is_pinned = family->is_pinned && !event->group,
		};

		item.failure = encode(search, event, channel, item.configs);
		if (item.failure > 0)
			continue;
		snprintf(item.pmu, sizeof(item.pmu), "%.31s", search->pmu.name);
		group = event->group;
		array_append(search->plan, item);
	}
}

static int count_nodes_of(const struct topology *topology, int socket)
{
	int count = 0;

	array_for_each(node, &topology->nodes)
		count += node->socket == socket;
	return count;
}

/* On a machine of several sockets, a device without a node is in an unknown one. */
static struct unit place_device(const struct search *search, struct unit unit)
{
	int node = pmu_device_node(&search->pmu, search->root), socket = unit.socket;

	array_for_each(each, &search->topology->nodes) {
		if (each->id == node && each->cpu_count)
			return (struct unit){ unit.cpu, each->socket, node };
		if (each->cpu_count && each->socket != unit.socket)
			socket = NO_SOCKET;
	}
	return (struct unit){ unit.cpu, socket, NO_NODE };
}

/*
 * Naples and Cascade Lake-AP have several dies in a socket, each with its own channels under the
 * same names. Where each die is a node, the node numbers it, which holds as CPUs come and go.
 */
static struct unit place_unit(const struct search *search, const struct units *units,
			      const struct unit *unit)
{
	struct unit placed = *unit;
	bool has_own_node = unit->node != NO_NODE;
	int dies = 0;

	if (search->family->place == PLACE_OF_DEVICE)
		return place_device(search, placed);
	if (search->family->place == PLACE_OF_DIE)
		return placed;
	array_for_each(other, units) {
		dies += other->socket == unit->socket;
		placed.die += other->socket == unit->socket && other < unit;
		has_own_node &= other == unit || other->node != unit->node;
	}
	if (search->family->kind == UNCORE_CACHE || dies == 1 || !has_own_node ||
	    dies != count_nodes_of(search->topology, unit->socket))
		placed.node = NO_NODE;
	else
		placed.die = unit->node;
	return placed;
}

/* Any other CPU would be redirected to these, and so count the same again. */
static int read_units(const struct search *search, struct units *units)
{
	struct idset cpus = { 0 };
	int rc = pmu_read_cpumask(&search->pmu, search->root, &cpus);

	if (!rc && idset_size(&cpus) > MAX_UNCORE_UNITS)
		rc = -E2BIG;
	if (!rc)
		idset_for_each(cpu, &cpus)
			array_append(units,
				     (struct unit){ cpu, topology_socket_of(search->root, cpu),
						    topology_node_of(search->topology, cpu) });
	array_free(&cpus);
	return rc;
}

static int add_pmu(struct search *search, const char *name)
{
	const struct uncore_family *family = search->family;
	struct units units = { 0 };
	int rc = pmu_read(&search->pmu, search->root, name);

	if (!rc && (!family->known_by ||
		    pmu_lists(&search->pmu, search->root, "events", family->known_by)))
		rc = read_units(search, &units);
	array_for_each(unit, &units) {
		struct unit placed = place_unit(search, &units, unit);

		for (int channel = 0; channel < MAX(family->channels, 1); channel++)
			add_unit(search, &placed, channel);
	}
	array_free(&search->pmu.cpus);
	array_free(&units);
	/* One that is there but unreadable would leave its socket's sum too low. */
	return rc == -ENOENT ? 0 : rc;
}

static int add_family(struct search *search, const struct strings *names)
{
	int rc = 0;

	search->numbers = 0;
	array_for_each(name, names)
		if (name_matches(search->family->name, *name, &search->number))
			search->numbers = MAX(search->numbers, search->number + 1);
	array_for_each(name, names)
		if (!rc && name_matches(search->family->name, *name, &search->number))
			rc = add_pmu(search, *name);
	return rc;
}

static bool has_dram(const struct uncore_plan *plan)
{
	array_for_each(item, plan)
		if (item->key.kind == UNCORE_CHANNEL && item->key.medium == MEDIUM_DRAM)
			return true;
	return false;
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

static int add_families(struct search *search, const struct uncore_family *table,
			const struct platform *platform, const struct strings *names)
{
	int rc = 0;

	for (search->family = table; !rc && search->family->name; search->family++)
		if (is_for(search->family, platform) &&
		    !(search->family->is_fallback && has_dram(search->plan)))
			rc = add_family(search, names);
	return rc;
}

int uncore_plan_read(struct uncore_plan *plan, const struct sysroot *root,
		     const struct platform *platform, const struct topology *topology)
{
	struct search search = { plan, root, topology };
	struct strings names = { 0 };
	int rc = 0;

	pmus_list(&names, root);
	array_sort(&names, compare_names);
	/* A family is known by its PMUs, so even a CPU that is not identified may have one. */
	for (const struct arch *const *arch = archs; !rc && *arch; arch++)
		rc = add_families(&search, (*arch)->uncore, platform, &names);
	rc = rc ?: add_families(&search, cxl_uncore, platform, &names);
	strings_free(&names);
	if (rc < 0)
		plan->count = 0;
	return rc;
}
