#include "host/rights.h"

#include "base/util.h"
#include <linux/seccomp.h>
#include <string.h>
#include <sys/resource.h>

#define INITIAL_USER_NAMESPACE "user:[4026531837]"

/* Bit numbers in CapEff; older kernel headers lack the last. */
enum {
	BIT_SYS_PTRACE = 19,
	BIT_SYS_ADMIN = 21,
	BIT_PERFMON = 38
};
/* For the files that our threads open briefly. */
enum {
	SPARE_DESCRIPTORS = 16
};

static uint64_t own_status_number(const struct sysroot *root, const char *label, int base)
{
	char *text = sysroot_field(root, label, "proc/self/status");
	uint64_t number = text ? strtoull(text, NULL, base) : 0;

	free(text);
	return number;
}

void rights_read(struct rights *rights, const struct sysroot *root)
{
	char user_namespace[64];
	uint64_t capabilities = 0;
	long paranoid = 0;

	*rights = (struct rights){ 0 };
	rights->has_perf_events =
		!sysroot_number(root, &paranoid, "proc/sys/kernel/perf_event_paranoid");
	rights->paranoid = (int)paranoid;
	rights->in_user_namespace =
		!sysroot_link(root, user_namespace, sizeof(user_namespace), "proc/self/ns/user") &&
		strcmp(user_namespace, INITIAL_USER_NAMESPACE) != 0;
	if (!rights->in_user_namespace)
		capabilities = own_status_number(root, "CapEff:", 16);
	rights->cap_perfmon = capabilities >> BIT_PERFMON & 1;
	rights->cap_sys_admin = capabilities >> BIT_SYS_ADMIN & 1;
	rights->cap_sys_ptrace = capabilities >> BIT_SYS_PTRACE & 1;
	rights->has_seccomp_filter = own_status_number(root, "Seccomp:", 10) == SECCOMP_MODE_FILTER;
}

int descriptors_reserve(const struct sysroot *root, size_t count)
{
	struct ids open = { 0 };
	struct rlimit limit;
	rlim_t needed;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return -errno;
	/* If even the listing fails, every descriptor may be taken. */
	needed = sysroot_list_ids(root, &open, "", "proc/self/fd") ? limit.rlim_cur : open.count;
	needed += count + SPARE_DESCRIPTORS;
	array_free(&open);
	if (needed <= limit.rlim_cur)
		return 0;
	limit = (struct rlimit){ needed, MAX(needed, limit.rlim_max) };
	return setrlimit(RLIMIT_NOFILE, &limit) ? -EMFILE : 0;
}
