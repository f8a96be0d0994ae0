#include "cpu_lists.h"

bool list_has(const char *list, int id)
{
	struct idset set = { 0 };
	bool has = !list || !*list || idset_parse_list(&set, list) < 0 || idset_has(&set, id);

	array_free(&set);
	return has;
}

static struct idset cpus_on(const struct frame_node *node, const char *list, const char *left_out)
{
	struct idset online = { 0 }, listed = { 0 }, unwanted = { 0 }, cpus = { 0 };
	bool has_all = !list || !*list || idset_parse_list(&listed, list) < 0;

	idset_parse_list(&online, node->node.online_cpus ?: "");
	idset_parse_list(&unwanted, left_out ?: "");
	idset_for_each(cpu, &online)
		if ((has_all || idset_has(&listed, cpu)) && !idset_has(&unwanted, cpu))
			idset_add(&cpus, cpu);
	array_free(&unwanted);
	array_free(&listed);
	array_free(&online);
	return cpus;
}

/* Frees @cpus. */
static size_t count_of(struct idset cpus)
{
	size_t count = idset_size(&cpus);

	array_free(&cpus);
	return count;
}

size_t count_cpus_on(const struct frame_node *node, const char *list)
{
	return count_of(cpus_on(node, list, NULL));
}

struct idset usable_cpus_on(const struct frame_node *node, const char *list)
{
	return cpus_on(node, list, node->node.isolated_cpus);
}

size_t count_usable_cpus_on(const struct frame_node *node, const char *list)
{
	return count_of(usable_cpus_on(node, list));
}
