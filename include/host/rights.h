/* What the kernel's settings and our capabilities allow. */
#ifndef NUMATOP_HOST_RIGHTS_H
#define NUMATOP_HOST_RIGHTS_H
#include "base/sysroot.h"

struct rights {
	bool has_perf_events; /* the kernel was built with them */
	int paranoid;	      /* kernel.perf_event_paranoid */
	/* Capabilities count only in the initial user namespace. */
	bool cap_perfmon, cap_sys_admin, cap_sys_ptrace;
	bool in_user_namespace;
	bool has_seccomp_filter;
};

void rights_read(struct rights *rights, const struct sysroot *root);

/*
 * Raises the soft limit on descriptors, if need be, so that @count more can be opened with a few
 * to spare. Returns 0, or -EMFILE if the hard limit is too low.
 */
int descriptors_reserve(const struct sysroot *root, size_t count);
#endif
