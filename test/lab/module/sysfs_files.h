/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Describes a PMU's sysfs files in static initializers. */
#ifndef FAKEPMU_SYSFS_FILES_H
#define FAKEPMU_SYSFS_FILES_H
#include <linux/device.h>
#include <linux/perf_event.h>

static inline ssize_t text_show(struct device *device, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->event_str);
}

static inline ssize_t all_cpus_show(struct device *device, struct device_attribute *attr,
				    char *page)
{
	return cpumap_print_to_pagebuf(true, page, cpu_possible_mask);
}

/* clang-format off */
#define SHOWN_FILE(file_name, function, text) \
	(&(struct perf_pmu_events_attr){ \
		.attr = { .attr = { .name = file_name, .mode = 0444 }, .show = function }, \
		.event_str = text, \
	}.attr.attr)

#define TEXT_FILE(file_name, text) SHOWN_FILE(file_name, text_show, text)
#define ALL_CPUS_FILE(file_name) SHOWN_FILE(file_name, all_cpus_show, NULL)

#define DIRECTORY(directory_name, ...) \
	(&(const struct attribute_group){ \
		.name = directory_name, \
		.attrs = (struct attribute *[]){ __VA_ARGS__, NULL }, \
	})
/* clang-format on */
#endif
