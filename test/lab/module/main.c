// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * Starts the PMUs of one model in a QEMU guest, and feeds them. It is a module for Debian's stock
 * kernels, and part of the lab's own. Either way it stays until the guest ends.
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "activity.h"
#include "core_pmu.h"
#include "model_name.h"
#include "real_drivers.h"
#include "traffic.h"
#include "uncore.h"

char *model_name = "";
module_param_named(model, model_name, charp, 0444);
MODULE_PARM_DESC(model, "The processor, by its name in the lab's README");

#ifdef MODULE
/* guest.sh puts this on the kernel command line. */
#define LAB_TOKEN "numatop.lab_guest"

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
#else
/* The lab's own kernel boots nowhere else. */
#define in_lab_guest() true
#endif

#define HAS_STAND_IN_CORE (IS_ENABLED(MODULE) && !IS_ENABLED(CONFIG_PPC64))

static void on_activity(const struct activity *activity)
{
	traffic_book(&activity->ops[ANNOUNCED]);
	if (HAS_STAND_IN_CORE)
		core_pmu_count(activity);
	real_drivers_run(activity);
}

static int __init fakepmu_init(void)
{
	int rc;

	if (!in_lab_guest()) {
		pr_err("fakepmu: refusing to load outside a guest started by guest.sh\n");
		return -EPERM;
	}
	rc = traffic_init() ?: uncore_start();
	if (!rc && HAS_STAND_IN_CORE)
		rc = core_pmu_register();
	rc = rc ?: real_drivers_start() ?: activity_start(on_activity);
	/* Nothing is undone, so the code has to stay. */
	if (rc < 0)
		panic("fakepmu: model '%s' does not start: error %d", model_name, rc);
	return 0;
}
late_initcall(fakepmu_init);

MODULE_DESCRIPTION("Modelled PMUs for the numatop test lab");
MODULE_LICENSE("Dual BSD/GPL");
