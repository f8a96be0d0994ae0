/* What the kernel's NUMA balancing has done. */
#ifndef NUMATOP_HOST_BALANCING_H
#define NUMATOP_HOST_BALANCING_H
#include "base/sysroot.h"

/* Since boot; 0 on a kernel without it. */
uint64_t balancing_pages_migrated(const struct sysroot *root);
#endif
