#include "host/rights.h"

#include "base/util.h"
#include <string.h>
#include <sys/resource.h>

#define INITIAL_USER_NAMESPACE "user:[4026531837]"

/* Bit numbers in CapEff; older kernel headers lack the last. */
enum {
	BIT_SYS_PTRACE = 19,
	BIT_SYS_ADMIN = 21,
	BIT_PERFMON = 38
};
/* For the files that the three threads open briefly. */
enum {
	SPARE_DESCRIPTORS = 16
};

void rights_read(struct rights *rights, const struct sysroot *root)
{
	char status[16384], user_namespace[64];
	const char *effective;
	uint64_t capabilities = 0;
	long paranoid = 0;

	*rights = (struct rights){ 0 };
	rights->has_perf_events =
		!sysroot_number(root, &paranoid, "proc/sys/kernel/perf_event_paranoid");
	rights->paranoid = (int)paranoid;
	rights->in_user_namespace =
		!sysroot_link(root, user_namespace, sizeof(user_namespace), "proc/self/ns/user") &&
		strcmp(user_namespace, INITIAL_USER_NAMESPACE) != 0;
	sysroot_read(root, status, sizeof(status), "proc/self/status");
	effective = strstr(status, "\nCapEff:");
	if (effective && !rights->in_user_namespace)
		capabilities = strtoull(effective + strlen("\nCapEff:"), NULL, 16);
	rights->cap_perfmon = capabilities >> BIT_PERFMON & 1;
	rights->cap_sys_admin = capabilities >> BIT_SYS_ADMIN & 1;
	rights->cap_sys_ptrace = capabilities >> BIT_SYS_PTRACE & 1;
	rights->has_seccomp_filter = strstr(status, "\nSeccomp:\t2");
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
