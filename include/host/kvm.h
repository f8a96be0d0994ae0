/*
 * KVM's mediated PMU hands the core counters to a guest while it runs. The kernel therefore refuses
 * core events that count guests while such a VM exists, and refuses such a VM while they are open.
 */
#ifndef NUMATOP_HOST_KVM_H
#define NUMATOP_HOST_KVM_H
#include "base/sysroot.h"

enum mediated_pmu {
	MEDIATED_PMU_UNKNOWN, /* KVM is not loaded, and could be with it turned on */
	MEDIATED_PMU_ABSENT,  /* from this kernel */
	MEDIATED_PMU_OFF,     /* until KVM is loaded anew */
	MEDIATED_PMU_ON,
};

enum mediated_pmu kvm_mediated_pmu(const struct sysroot *root);
/* Whether any of its threads has spent time in a guest. False if that cannot be read. */
bool kvm_process_runs_guest(const struct sysroot *root, pid_t pid);
#endif
