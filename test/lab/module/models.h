/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The core PMUs that the module can stand in for, as plain data. */
#ifndef FAKEPMU_MODELS_H
#define FAKEPMU_MODELS_H
#include <linux/sysfs.h>

#include "activity.h"

#define MAX_EVENT_TABLES 2
#define DYNAMIC_PMU_TYPE (-1)

/* A table of these ends with a row whose config is 0. */
struct event_code {
	u64 config;
	enum quantity quantity;
	u64 offcore_mask; /* the config1 to match; 0 if the event uses no offcore register */
};

struct model {
	const char *name;
	const char *pmu_name;
	int pmu_type; /* as perf_pmu_register() takes it */
	int pmu_capabilities;
	const struct attribute_group **sysfs;
	const struct event_code *events[MAX_EVENT_TABLES];
	u64 ignored_config_bits;
	bool has_generic_ref_cycles;
	int offcore_registers;
	unsigned int general_counters;
	bool has_fixed_counters; /* one each for core cycles, invariant cycles and instructions */
};

/* The model that the module parameter names. Returns NULL for an unknown name. */
const struct model *model_chosen(void);
/* Returns NULL if the model has no such raw event. */
const struct event_code *model_find_event(const struct model *model, u64 config, u64 config1);
#endif
