// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * Stand-in PMUs for the lab's QEMU guests. A further PMU is one more file that is registered
 * here and fed from on_activity().
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "activity.h"
#include "core_pmu.h"
#include "models.h"
#include "sampling.h"

/* guest.sh puts this on the kernel command line. */
#define LAB_TOKEN "numatop.lab_guest"

static char *model_name = "";
module_param_named(model, model_name, charp, 0444);
MODULE_PARM_DESC(model, "zen3, zen4, zen5, nehalem, spr or kunpeng");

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
}

static int __init fakepmu_init(void)
{
	const struct model *model = model_find(model_name);
	int rc;

	if (!in_lab_guest()) {
		pr_err("fakepmu: refusing to load outside a guest started by guest.sh\n");
		return -EPERM;
	}
	if (!model) {
		pr_err("fakepmu: unknown model '%s'\n", model_name);
		return -EINVAL;
	}
	rc = sampling_init();
	if (rc < 0)
		return rc;
	rc = activity_start(on_activity);
	if (rc < 0)
		return rc;
	rc = core_pmu_register(model);
	if (rc < 0)
		activity_stop();
	return rc;
}
module_init(fakepmu_init);

static void __exit fakepmu_exit(void)
{
	core_pmu_unregister();
	activity_stop();
}
module_exit(fakepmu_exit);

MODULE_DESCRIPTION("Stand-in PMUs for the numatop test lab");
MODULE_LICENSE("Dual BSD/GPL");
