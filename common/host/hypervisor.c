#include "host/hypervisor.h"

#include "base/util.h"
#include <string.h>

#define DMI "sys/class/dmi/id/"
#define DEVICE_TREE "sys/firmware/devicetree/base/"

/* How a file begins that a hypervisor's firmware fills in. */
static const struct {
	const char *path, *start;
} signs[] = {
	{ "sys/hypervisor/type", "xen" },
	{ DEVICE_TREE "hypervisor/compatible", "" },
	{ DEVICE_TREE "compatible", "linux,dummy-virt" },
	{ DEVICE_TREE "compatible", "qemu,pseries" },
	{ DMI "sys_vendor", "QEMU" },
	{ DMI "sys_vendor", "VMware" },
	{ DMI "sys_vendor", "Parallels" },
	{ DMI "product_name", "KVM" },
	{ DMI "product_name", "OpenStack" },
	{ DMI "product_name", "Virtual Machine" }, /* Hyper-V and Azure */
	{ DMI "product_name", "Apple Virtualization" },
};

static bool starts_with(const struct sysroot *root, const char *path, const char *start)
{
	char text[64];

	return sysroot_read(root, text, sizeof(text), "%s", path) >= 0 &&
	       !strncmp(text, start, strlen(start));
}

/* EC2 names the instance type, such as c8g.4xlarge or c8g.metal-24xl. */
static bool is_ec2_guest(const struct sysroot *root)
{
	char type[64];

	return starts_with(root, DMI "sys_vendor", "Amazon EC2") &&
	       sysroot_read(root, type, sizeof(type), DMI "product_name") > 0 &&
	       !strstr(type, ".metal");
}

/* SMBIOS has a bit for it in its first table, which only root may read. */
static bool smbios_says_so(const struct sysroot *root)
{
	enum {
		LENGTH = 1,
		SECOND_EXTENSION = 0x13,
		IS_VIRTUAL = 1 << 4
	};
	char table[64];

	return sysroot_read(root, table, sizeof(table), "sys/firmware/dmi/entries/0-0/raw") >
		       SECOND_EXTENSION &&
	       table[LENGTH] > SECOND_EXTENSION && table[SECOND_EXTENSION] & IS_VIRTUAL;
}

bool hypervisor_is_named_by_firmware(const struct sysroot *root)
{
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (starts_with(root, signs[i].path, signs[i].start))
			return true;
	return is_ec2_guest(root) || smbios_says_so(root);
}
