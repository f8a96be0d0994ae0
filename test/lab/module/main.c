// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* Stand-in PMUs for the lab's QEMU guests: registers those of one model, and feeds them. */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "activity.h"
#include "core_pmu.h"
#include "models.h"
#include "sampling.h"
#include "traffic.h"
#include "uncore.h"

/* guest.sh puts this on the kernel command line. */
#define LAB_TOKEN "numatop.lab_guest"

static const struct model *model;

/* The module rewrites user registers and invents counts, so it must not run anywhere else. */
static bool __init in_lab_guest(void)
{
	struct file *file = filp_open("/proc/cmdline", O_RDONLY, 0);
	loff_t position = 0;
	bool found;
	char *text;

	if (IS_ERR(file))
		return false;
	text = kzalloc(PAGE_SIZE, GFP_KERNEL);
	found = text && kernel_read(file, text, PAGE_SIZE - 1, &position) > 0 &&
		strstr(text, LAB_TOKEN);
	kfree(text);
	filp_close(file, NULL);
	return found;
}

static void on_activity(const struct activity *activity)
{
	core_pmu_count(activity);
	traffic_book(&activity->batch);
	if (model->sampler && activity->regs)
		model->sampler->on_tick(activity);
}

static int register_cpu_pmus(void)
{
	const struct sampler *sampler = model->sampler;
	int rc = core_pmu_register(model);

	if (rc < 0 || !sampler)
		return rc;
	sampler->pmu->attr_groups = sampler->sysfs;
	rc = perf_pmu_register(sampler->pmu, sampler->pmu_name, DYNAMIC_PMU_TYPE);
	if (rc < 0)
		core_pmu_unregister();
	return rc;
}

static int register_pmus(void)
{
	int rc = uncore_start(model->uncore);

	if (rc < 0)
		return rc;
	rc = register_cpu_pmus();
	if (rc < 0)
		uncore_stop();
	return rc;
}

static int __init fakepmu_init(void)
{
	int rc;

	if (!in_lab_guest()) {
		pr_err("fakepmu: refusing to load outside a guest started by guest.sh\n");
		return -EPERM;
	}
	model = model_chosen();
	if (!model)
		return -EINVAL;
	rc = sampling_init() ?: traffic_init();
	if (rc < 0)
		return rc;
	rc = activity_start(on_activity);
	if (rc < 0)
		return rc;
	rc = register_pmus();
	if (rc < 0)
		activity_stop();
	return rc;
}
module_init(fakepmu_init);

static void __exit fakepmu_exit(void)
{
	if (model->sampler)
		perf_pmu_unregister(model->sampler->pmu);
	core_pmu_unregister();
	uncore_stop();
	activity_stop();
}
module_exit(fakepmu_exit);

MODULE_DESCRIPTION("Stand-in PMUs for the numatop test lab");
MODULE_LICENSE("Dual BSD/GPL");
