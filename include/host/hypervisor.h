/* Whether this is a virtual machine, where the CPU has no flag to say so, as on Arm and POWER. */
#ifndef NUMATOP_HOST_HYPERVISOR_H
#define NUMATOP_HOST_HYPERVISOR_H
#include "base/sysroot.h"

/* A PowerVM partition is none, since it has the whole PMU and sees the true nodes. */
bool hypervisor_is_named_by_firmware(const struct sysroot *root);
#endif
