#include "host/kvm.h"

#include "base/util.h"
#include <string.h>

/* As numbered in proc(5). */
enum {
	STAT_NAME = 2,
	STAT_GUEST_TIME = 43
};

enum mediated_pmu kvm_mediated_pmu(const struct sysroot *root)
{
	static const char *const modules[] = { "kvm_intel", "kvm_amd" };
	enum mediated_pmu found = MEDIATED_PMU_UNKNOWN;

	for (size_t i = 0; i < COUNT_OF(modules); i++) {
		struct stat status;
		char value[8];

		if (sysroot_read(root, value, sizeof(value),
				 "sys/module/%s/parameters/enable_mediated_pmu", modules[i]) > 0)
			found = MAX(found, *value == 'N' ? MEDIATED_PMU_OFF : MEDIATED_PMU_ON);
		else if (!sysroot_stat(root, &status, "sys/module/%s/parameters", modules[i]))
			found = MAX(found, MEDIATED_PMU_ABSENT);
	}
	return found;
}

bool kvm_process_runs_guest(const struct sysroot *root, pid_t pid)
{
	char text[1024];
	const char *at;

	if (sysroot_read(root, text, sizeof(text), "proc/%d/stat", pid) < 0)
		return false;
	/* The name may hold anything, so the last bracket ends it. */
	at = strrchr(text, ')');
	for (int field = STAT_NAME; at && field < STAT_GUEST_TIME; field++)
		at = strchr(at + 1, ' ');
	return at && strtoull(at, NULL, 10) > 0;
}
