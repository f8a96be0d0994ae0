// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "model_name.h"
#include "uncore.h"
#include "uncore_pmu.h"

static const struct uncore_variant no_driver = { "none" };
static const struct uncore_variant *variants;
static char variant_name[16] = "default";
static LIST_HEAD(pmus); /* changes only while the hotplug callbacks are removed */
static int hotplug_state;

static int on_cpu_online(unsigned int cpu)
{
	struct uncore_pmu *pmu;

	list_for_each_entry(pmu, &pmus, link)
		uncore_pmu_cpu_online(pmu, cpu);
	return 0;
}

static int on_cpu_offline(unsigned int cpu)
{
	struct uncore_pmu *pmu;

	list_for_each_entry(pmu, &pmus, link)
		uncore_pmu_cpu_offline(pmu, cpu);
	return 0;
}

/* @ordinal counts the domains from 0. */
static int add_pmu(const struct uncore_family *family, const struct uncore_unit *unit, int domain,
		   int ordinal)
{
	struct uncore_pmu *pmu = kzalloc(sizeof(*pmu), GFP_KERNEL);
	int rc;

	if (!pmu)
		return -ENOMEM;
	if (family->naming == NAMED_AFTER_DIE)
		snprintf(pmu->name, sizeof(pmu->name), family->name, 2 * ordinal + 1, unit->number);
	else
		snprintf(pmu->name, sizeof(pmu->name), family->name, unit->number);
	pmu->family = family;
	pmu->share_pct = unit->share_pct;
	pmu->domain = domain;
	rc = uncore_pmu_register(pmu);
	if (rc < 0)
		kfree(pmu);
	else
		list_add_tail(&pmu->link, &pmus);
	return rc;
}

static int add_units(const struct uncore_family *family, int domain, int ordinal)
{
	const struct uncore_unit *unit;
	int rc = 0;

	for (unit = family->units; !rc && unit->share_pct; unit++)
		rc = add_pmu(family, unit, domain, ordinal);
	return rc;
}

static int add_family(const struct uncore_family *family)
{
	int cpu, ordinal = 0, rc = 0;

	if (family->naming == ONE_NAME_FOR_ALL)
		return add_units(family, ANY_DOMAIN, 0);
	for (cpu = 0; !rc && cpu < nr_cpu_ids; cpu++)
		if (traffic_domain(family->reach, cpu) == cpu)
			rc = add_units(family, cpu, ordinal++);
	return rc;
}

static void uncore_stop(void)
{
	struct uncore_pmu *pmu, *next;

	if (hotplug_state > 0)
		cpuhp_remove_state_nocalls(hotplug_state);
	hotplug_state = 0;
	list_for_each_entry_safe(pmu, next, &pmus, link) {
		list_del(&pmu->link);
		perf_pmu_unregister(&pmu->pmu);
		kfree(pmu);
	}
}

static const struct uncore_variant *find_variant(const char *name)
{
	const struct uncore_variant *variant;

	for (variant = variants; variant->name; variant++)
		if (sysfs_streq(variant->name, name))
			return variant;
	return sysfs_streq(no_driver.name, name) ? &no_driver : NULL;
}

static int use_variant(const char *name)
{
	const struct uncore_variant *variant = find_variant(name);
	int i, rc = 0;

	if (!variant) {
		pr_err("fakepmu: the model has no uncore variant '%s'\n", name);
		return -EINVAL;
	}
	if (uncore_pmu_in_use())
		return -EBUSY;
	uncore_stop();
	for (i = 0; !rc && variant->families[i]; i++)
		rc = add_family(variant->families[i]);
	if (!rc)
		rc = hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "fakepmu/uncore:online",
						       on_cpu_online, on_cpu_offline);
	if (rc < 0)
		uncore_stop();
	return min(rc, 0);
}

int uncore_start(void)
{
	if (!strcmp(model_name, "spr"))
		variants = spr_uncore;
	else if (!strcmp(model_name, "gnr"))
		variants = gnr_uncore;
	else if (!strcmp(model_name, "kunpeng"))
		variants = kunpeng_uncore;
	return variants ? use_variant(variant_name) : 0;
}

/* While the module is being loaded, this only remembers the name. */
static int set_variant(const char *name, const struct kernel_param *param)
{
	int rc = variants ? use_variant(name) : 0;

	if (!rc)
		snprintf(variant_name, sizeof(variant_name), "%.*s", (int)strcspn(name, "\n"),
			 name);
	return rc;
}

static int get_variant(char *page, const struct kernel_param *param)
{
	return sysfs_emit(page, "%s\n", variant_name);
}

module_param_call(uncore, set_variant, get_variant, NULL, 0644);
MODULE_PARM_DESC(uncore, "The set of uncore PMUs: default, none, or another of the model's");
