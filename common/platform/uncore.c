/* Matches the tables' families to the PMUs in sysfs, and encodes their events. */
#include "platform/uncore.h"

#include "base/util.h"
#include <ctype.h>
#include <string.h>

struct search {
	struct uncore_plan *plan;
	const struct sysroot *root;
	const struct topology *topology;
	const struct uncore_family *family;
	struct pmu pmu;
	int number; /* the last in the PMU's name */
};

const char *medium_name(enum medium medium)
{
	static const char *const names[MEDIA] = { "dram", "pmem", "hbm", "upi", "qpi" };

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

	return quantity < QUANTITY_MISS_NS  ? names[quantity]
	       : quantity < QUANTITY_MISSES ? "miss_latency"
					    : "misses";
}

static bool name_matches(const char *pattern, const char *name, int *number)
{
	for (*number = 0; *pattern; pattern++) {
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
	int rc;

	if (event->alias && pmu_lists(pmu, search->root, "events", event->alias))
		return pmu_set_alias(pmu, search->root, event->alias, configs);
	if (!event->terms)
		return 1;
	rc = pmu_set_terms(pmu, search->root, event->terms, configs);
	if (rc < 0 || !channel)
		return rc;
	return pmu_set_field(pmu, search->root, "event",
			     strtoull(event->terms + strlen("event="), NULL, 0) +
				     (uint64_t)(channel * search->family->event_step),
			     configs);
}

/* A die's channels have two numbers or more in their names, so they are counted instead. */
static int id_for(const struct search *search, int socket, int channel)
{
	int id = 0;

	if (search->family->kind > UNCORE_LINK)
		return 0;
	if (!search->family->is_per_die)
		return search->number + channel;
	array_for_each(item, search->plan)
		if (item->key.kind == UNCORE_CHANNEL && item->key.socket == socket)
			id = item->key.id + 1;
	return id;
}

static int add_unit(const struct search *search, int cpu, int channel)
{
	const struct uncore_family *family = search->family;
	int socket = topology_socket_of(search->root, cpu), id = id_for(search, socket, channel),
	    group = -1;

	for (const struct uncore_event *event = family->events; event->scale; event++) {
		struct uncore_item item = {
			.key = { socket,
				 family->is_per_die ? topology_node_of(search->topology, cpu)
						    : NO_NODE,
				 id, family->kind, event->medium, event->quantity },
			.event = event,
			.cpu = cpu,
			.type = search->pmu.type,
			.starts_group = event->group != group,
			.is_pinned = family->is_pinned && !event->group,
		};

		item.failure = encode(search, event, channel, item.configs);
		if (item.failure > 0)
			continue;
		snprintf(item.pmu, sizeof(item.pmu), "%.31s", search->pmu.name);
		group = event->group;
		if (!array_append(search->plan, item))
			return -ENOMEM;
	}
	return 0;
}

/* Any other CPU would be redirected to these, and so count the same again. */
static int add_pmu(struct search *search, const char *name)
{
	struct idset cpus = { 0 };
	int rc = pmu_read(&search->pmu, search->root, name)
			 ?: pmu_read_cpumask(&search->pmu, search->root, &cpus);

	if (!rc && idset_size(&cpus) > MOST_UNCORE_UNITS)
		rc = -E2BIG;
	idset_for_each(cpu, &cpus)
		for (int channel = 0; !rc && channel < MAX(search->family->channels, 1); channel++)
			rc = add_unit(search, cpu, channel);
	array_free(&search->pmu.cpus);
	array_free(&cpus);
	/* One that is there but unreadable would leave its socket's sum too low. */
	return rc == -ENOENT ? 0 : rc;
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

int uncore_plan_read(struct uncore_plan *plan, const struct sysroot *root,
		     const struct platform *platform, const struct topology *topology)
{
	static const struct uncore_family *const tables[] = { x86_uncore, arm64_uncore };
	struct search search = { plan, root, topology };
	struct strings names = { 0 };
	int rc = pmus_list(&names, root);

	array_sort(&names, compare_names);
	for (size_t i = 0; !rc && i < COUNT_OF(tables); i++) {
		for (search.family = tables[i]; !rc && search.family->name; search.family++) {
			if (!is_for(search.family, platform) ||
			    (search.family->is_fallback && has_dram(plan)))
				continue;
			array_for_each(name, &names)
				if (!rc && name_matches(search.family->name, *name, &search.number))
					rc = add_pmu(&search, *name);
		}
	}
	strings_free(&names);
	if (rc < 0)
		plan->count = 0;
	return rc;
}
