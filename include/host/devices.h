/* The PCI devices that move much data: network cards, NVMe drives and accelerators. */
#ifndef NUMATOP_HOST_DEVICES_H
#define NUMATOP_HOST_DEVICES_H
#include "host/topology.h"

#define MAX_DEVICES 8192
#define DEVICE_NAME_SIZE 64
/* Devices are opened early, and so have low descriptors. */
#define MAX_SEARCHED_DESCRIPTORS 1024

/* Recordings hold these numbers. */
enum device_class {
	DEVICE_OTHER,
	DEVICE_NETWORK,
	DEVICE_STORAGE,
	DEVICE_ACCELERATOR,
	DEVICE_CLASSES
};

struct device {
	char address[24];	     /* "0000:41:00.0" */
	char name[DEVICE_NAME_SIZE]; /* untrusted: "eth0", "nvme1"; empty if no driver names it */
	enum device_class class;
	int node;	      /* or NO_NODE */
	struct ids irq_nodes; /* empty if they are unknown */
	struct ids pids;      /* that hold one of its files open */
	bool has_files, knows_pids;
	struct strings files; /* its names under /dev, which are not recorded */
};

/* By address. */
struct devices {
	ARRAY_FIELDS(struct device);
};

/* Fills an empty list, without the interrupts and the PIDs. */
void devices_read(struct devices *devices, const struct sysroot *root);
/* Returns how many interrupts it has. */
size_t device_read_irq_nodes(struct device *device, const struct sysroot *root,
			     const struct topology *topology);
bool devices_have_files(const struct devices *devices);
/* Puts in @held the indexes of those that @pid has open. Returns the descriptors seen, or -errno.
 */
int devices_held_by(const struct devices *devices, const struct sysroot *root, pid_t pid,
		    struct ids *held);

/* Replaces what @copy held, and leaves out the files. */
void devices_copy(struct devices *copy, const struct devices *devices);
void devices_free(struct devices *devices);
#endif
