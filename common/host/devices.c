#include "host/devices.h"

#include "base/util.h"
#include <ctype.h>
#include <limits.h>
#include <string.h>

#define PCI_DIR "sys/bus/pci/devices"

/* A directory of a PCI device whose entries are device files, and where those are under /dev. */
static const struct {
	const char *directory, *prefix;
} file_classes[] = {
	{ "nvme", "" },	       { "drm", "dri/" },
	{ "accel", "accel/" }, { "infiniband_verbs", "infiniband/" },
	{ "uio", "" },	       { "vfio-dev", "vfio/devices/" },
};

static enum device_class class_of(const struct sysroot *root, const char *address)
{
	char text[16];
	unsigned long code;

	sysroot_read(root, text, sizeof(text), PCI_DIR "/%s/class", address);
	/* The base class and the subclass, as the PCI specification numbers them. */
	code = strtoul(text, NULL, 16) >> 8;
	if (code >> 8 == 0x02 || code == 0x0c06)
		return DEVICE_NETWORK;
	if (code == 0x0108)
		return DEVICE_STORAGE;
	if (code >> 8 == 0x03 || code >> 8 == 0x12 || code == 0x0b40)
		return DEVICE_ACCELERATOR;
	return DEVICE_OTHER;
}

static void name_device(struct device *device, const char *name)
{
	if (!*device->name)
		snprintf(device->name, sizeof(device->name), "%s", name);
}

/* A virtio device has its interface one level down. */
static void find_interface(struct device *device, const struct sysroot *root)
{
	struct strings names = { 0 };
	struct ids virtios = { 0 };

	sysroot_list(root, &names, PCI_DIR "/%s/net", device->address);
	sysroot_list_ids(root, &virtios, "virtio", PCI_DIR "/%s", device->address);
	array_for_each(virtio, &virtios)
		sysroot_list(root, &names, PCI_DIR "/%s/virtio%d/net", device->address, *virtio);
	sysroot_list(root, &names, PCI_DIR "/%s/infiniband", device->address);
	if (names.count)
		name_device(device, names.items[0]);
	array_free(&virtios);
	strings_free(&names);
}

/* With multipath, the path nvme0c1n2 of a controller leads to the namespace nvme0n2. */
static void add_namespaces(struct device *device, const struct sysroot *root,
			   const char *controller)
{
	struct strings names = { 0 };

	sysroot_list(root, &names, PCI_DIR "/%s/nvme/%s", device->address, controller);
	array_for_each(name, &names) {
		unsigned int subsystem, space;

		if (sscanf(*name, "nvme%uc%*un%u", &subsystem, &space) != 2 &&
		    sscanf(*name, "nvme%un%u", &subsystem, &space) != 2)
			continue;
		strings_add(&device->files, "nvme%un%u", subsystem, space);
		strings_add(&device->files, "ng%un%u", subsystem, space);
	}
	strings_free(&names);
}

/* NVIDIA's driver has no class in sysfs. */
static void add_nvidia_file(struct device *device, const struct sysroot *root)
{
	char *minor = sysroot_field(root, "Device Minor:", "proc/driver/nvidia/gpus/%s/information",
				    device->address);

	if (minor) {
		strings_add(&device->files, "nvidia%ld", strtol(minor, NULL, 10));
		name_device(device, device->files.items[device->files.count - 1]);
	}
	free(minor);
}

/* VMs and DPDK open a device through the file of its IOMMU group. */
static void add_vfio_group(struct device *device, const struct sysroot *root)
{
	char target[PATH_MAX];

	if (!sysroot_link(root, target, sizeof(target), PCI_DIR "/%s/driver", device->address) &&
	    strstr(basename(target), "vfio") &&
	    !sysroot_link(root, target, sizeof(target), PCI_DIR "/%s/iommu_group", device->address))
		strings_add(&device->files, "vfio/%s", basename(target));
}

static void find_files(struct device *device, const struct sysroot *root)
{
	add_nvidia_file(device, root);
	for (size_t i = 0; i < COUNT_OF(file_classes); i++) {
		struct strings names = { 0 };

		sysroot_list(root, &names, PCI_DIR "/%s/%s", device->address,
			     file_classes[i].directory);
		array_for_each(name, &names) {
			name_device(device, *name);
			strings_add(&device->files, "%s%s", file_classes[i].prefix, *name);
			if (device->class == DEVICE_STORAGE)
				add_namespaces(device, root, *name);
		}
		strings_free(&names);
	}
	add_vfio_group(device, root);
}

void devices_read(struct devices *devices, const struct sysroot *root)
{
	struct strings addresses = { 0 };

	sysroot_list(root, &addresses, PCI_DIR);
	array_for_each(address, &addresses) {
		struct device device = { .class = class_of(root, *address) };
		long node = NO_NODE;

		if (!device.class || devices->count == MAX_DEVICES)
			continue;
		snprintf(device.address, sizeof(device.address), "%s", *address);
		sysroot_number(root, &node, PCI_DIR "/%s/numa_node", *address);
		device.node = (int)CLAMP(node, NO_NODE, MAX_NODES - 1);
		find_interface(&device, root);
		find_files(&device, root);
		device.has_files = device.files.count;
		array_append(devices, device);
	}
	strings_free(&addresses);
}

size_t device_read_irq_nodes(struct device *device, const struct sysroot *root,
			     const struct topology *topology)
{
	struct idset cpus = { 0 };
	struct ids irqs = { 0 };
	long line = 0;

	sysroot_list_ids(root, &irqs, "", PCI_DIR "/%s/msi_irqs", device->address);
	if (!irqs.count && !sysroot_number(root, &line, PCI_DIR "/%s/irq", device->address) && line)
		array_append(&irqs, (int)line);
	/* The effective list is empty for an interrupt that no driver has started. */
	array_for_each(irq, &irqs)
		if (sysroot_idset(root, &cpus, "proc/irq/%d/effective_affinity_list", *irq) ==
		    -ENOENT)
			sysroot_idset(root, &cpus, "proc/irq/%d/smp_affinity_list", *irq);
	device->irq_nodes.count = 0;
	idset_for_each(cpu, &cpus)
		if (topology_node_of(topology, cpu) != NO_NODE)
			ids_insert(&device->irq_nodes, topology_node_of(topology, cpu));
	free(irqs.items);
	array_free(&cpus);
	return irqs.count;
}

bool devices_have_files(const struct devices *devices)
{
	array_for_each(device, devices)
		if (device->has_files)
			return true;
	return false;
}

/* A partition has its namespace's name, a p and a number. */
static bool has_file(const struct device *device, const char *name)
{
	array_for_each(file, &device->files) {
		size_t length = strlen(*file);

		if (!strncmp(name, *file, length) &&
		    (!name[length] ||
		     (name[length] == 'p' && isdigit((unsigned char)name[length + 1]))))
			return true;
	}
	return false;
}

int devices_held_by(const struct devices *devices, const struct sysroot *root, pid_t pid,
		    struct ids *held)
{
	struct ids fds = { 0 };
	int rc = sysroot_list_ids(root, &fds, "", "proc/%d/fd", pid);

	held->count = 0;
	for (size_t i = 0; !rc && i < MIN(fds.count, MAX_SEARCHED_DESCRIPTORS); i++) {
		char target[DEVICE_NAME_SIZE];

		if (sysroot_link(root, target, sizeof(target), "proc/%d/fd/%d", pid, fds.items[i]) <
			    0 ||
		    strncmp(target, "/dev/", strlen("/dev/")) != 0)
			continue;
		array_for_each(device, devices)
			if (has_file(device, target + strlen("/dev/")))
				ids_insert(held, (int)(device - devices->items));
	}
	free(fds.items);
	return rc ?: (int)MIN(fds.count, MAX_SEARCHED_DESCRIPTORS);
}

void devices_copy(struct devices *copy, const struct devices *devices)
{
	devices_free(copy);
	*copy = *devices;
	array_clone(copy);
	array_for_each(device, copy) {
		array_clone(&device->irq_nodes);
		array_clone(&device->pids);
		device->files = (struct strings){ 0 };
	}
}

void devices_free(struct devices *devices)
{
	array_for_each(device, devices) {
		array_free(&device->irq_nodes);
		array_free(&device->pids);
		strings_free(&device->files);
	}
	array_free(devices);
}
