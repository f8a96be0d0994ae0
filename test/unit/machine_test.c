/* Kinds of nodes, devices, shared memory and migration counts, in the files that Linux 6.12 has for
 * them. */
#include "support/fixture.h"

#include "host/balancing.h"
#include "host/mounts.h"
#include "model/node_kind.h"
#include <string.h>

#define NODES "sys/devices/system/node/"
#define PCI "sys/bus/pci/devices/"

static void put_node(const struct fixture *fixture, int id, const char *cpus, int total_kib,
		     const char *more)
{
	char path[128];

	snprintf(path, sizeof(path), NODES "node%d/cpulist", id);
	fixture_write(fixture, path, "%s\n", cpus);
	snprintf(path, sizeof(path), NODES "node%d/meminfo", id);
	fixture_write(fixture, path, "Node %d MemTotal: %d kB\n%s", id, total_kib, more);
	fixture_write(fixture, "sys/devices/system/cpu/online", "0-3\n");
}

static struct frame *read_nodes(const struct fixture *fixture)
{
	struct frame *frame = ecalloc(1, sizeof(*frame));
	struct topology topology;
	struct error err;

	assert_int_equal(topology_read(&topology, &fixture->root, &err), 0);
	array_for_each(node, &topology.nodes)
		node_copy(&array_push(&frame->nodes)->node, node);
	topology_free(&topology);
	return frame;
}

static void each_kind_of_node_is_told(void **state)
{
	static const char *const kinds[] = { "dram", "memoryless", "hbm",   "cxl", "pmem",
					     "gpu",  "unknown",	   "empty", "hbm" };
	const struct fixture *fixture = *state;
	struct frame *frame;

	for (int id = 0; id < (int)COUNT_OF(kinds); id++)
		put_node(fixture, id,
			 id > 1 ? ""
			 : id	? "2-3"
				: "0-1",
			 id == 1 || id == 7 ? 0 : 1024, "");
	fixture_write(fixture, NODES "node0/access1/initiators/read_bandwidth", "100000\n");
	fixture_write(fixture, NODES "node2/access0/initiators/read_bandwidth", "400000\n");
	/* It is fast only for the device that is its best initiator. */
	fixture_write(fixture, NODES "node6/access0/initiators/read_bandwidth", "400000\n");
	fixture_write(fixture, NODES "node6/access1/initiators/read_bandwidth", "20000\n");
	fixture_write(fixture, "sys/devices/virtual/memory_tiering/memory_tier4/nodelist", "0,5\n");
	fixture_write(fixture, "sys/devices/virtual/memory_tiering/memory_tier1/nodelist", "8\n");
	fixture_write(
		fixture,
		"sys/devices/ACPI0017:00/root0/decoder0.0/region0/dax_region0/dax0.0/target_node",
		"3\n");
	fixture_link(fixture, "sys/bus/dax/devices/dax0.0",
		     "../../../devices/ACPI0017:00/root0/decoder0.0/region0/dax_region0/dax0.0");
	fixture_write(fixture, "sys/devices/ACPI0012:00/ndbus0/region1/dax1.0/dax1.0/target_node",
		      "4\n");
	fixture_link(fixture, "sys/bus/dax/devices/dax1.0",
		     "../../../devices/ACPI0012:00/ndbus0/region1/dax1.0/dax1.0");
	fixture_write(fixture, "proc/driver/nvidia/gpus/0009:01:00.0/numa_status",
		      "Node: 5\nStatus: online\n");
	frame = read_nodes(fixture);
	for (size_t id = 0; id < COUNT_OF(kinds); id++)
		assert_string_equal(node_kind_name(node_kind_of(frame, &frame->nodes.items[id])),
				    kinds[id]);
	assert_int_equal(node_speed_of(frame, &frame->nodes.items[6]), SPEED_SLOWER);
	frame_free(frame);
}

static void what_fills_a_node_is_read(void **state)
{
	const struct fixture *fixture = *state;
	const struct node *node;
	struct frame *frame;

	put_node(fixture, 0, "0-3", 99999,
		 "Node 0 Active(file): 300 kB\nNode 0 Inactive(file): 500 kB\nNode 0 Dirty: 90 "
		 "kB\nNode 0 Writeback: 10 kB\n"
		 "Node 0 FilePages: 2000 kB\nNode 0 Shmem: 200 kB\nNode 0 AnonHugePages: 4096 "
		 "kB\nNode 0 ShmemHugePages: 2048 kB\n");
	fixture_write(fixture, NODES "node0/hugepages/hugepages-2048kB/nr_hugepages", "10\n");
	fixture_write(fixture, NODES "node0/hugepages/hugepages-2048kB/free_hugepages", "3\n");
	fixture_write(fixture, NODES "node0/hugepages/hugepages-1048576kB/nr_hugepages", "1\n");
	fixture_write(fixture, NODES "node0/hugepages/hugepages-1048576kB/free_hugepages", "1\n");
	fixture_write(fixture, "sys/kernel/mm/hugepages/hugepages-1048576kB/resv_hugepages", "1\n");
	fixture_write(fixture, "sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages", "1\n");
	fixture_write(fixture, "sys/devices/system/cpu/isolated", "2-5\n");
	frame = read_nodes(fixture);
	node = &frame->nodes.items[0].node;
	assert_int_equal(node_reclaimable_bytes(node), 700 * KIB);
	assert_int_equal(node_thp_bytes(node), 6 * MIB);
	assert_int_equal(node_pool_bytes(node), GIB + 20 * MIB);
	assert_int_equal(node_free_pool_bytes(node), GIB + 6 * MIB);
	array_for_each(pool, &node->pools)
		assert_int_equal(pool->is_all_reserved, pool->page_bytes == GIB);
	assert_string_equal(node->isolated_cpus, "2-3");
	frame_free(frame);
}

/* As ZGC has it: one heap of 64 MiB at three addresses, half of it on each node. */
static void memory_that_is_mapped_three_times_counts_once(void **state)
{
	const struct fixture *fixture = *state;
	struct residency residency = { 0 };

#define VIEW(start)                                                                                \
	start " default file=/memfd:heap\\040(deleted) dirty=16384 mapmax=3 N0=8192 N1=8192 "      \
	      "kernelpagesize_kB=4\n"
	fixture_write(fixture, "proc/5/numa_maps",
		      VIEW("10000000") VIEW("20000000") VIEW("30000000"));
#undef VIEW
#define VIEW(start, end) start "-" end " rw-s 00000000 00:01 7 /memfd:heap (deleted)\n"
	fixture_write(fixture, "proc/5/maps",
		      VIEW("10000000", "14000000") VIEW("20000000", "24000000")
			      VIEW("30000000", "34000000"));
	assert_int_equal(residency_count(&residency, &fixture->root, 5, false), 0);
	assert_in_range(residency_on(&residency, 0), 32 * MIB - 3, 32 * MIB);
	assert_in_range(residency.items[1].parts[PART_SHARED], 32 * MIB - 3, 32 * MIB);
	assert_int_equal(residency.segments.count, 2);
	assert_int_equal(residency.segments.items[0].other_users, 0);
	residency_free(&residency);
}

static void transparent_huge_pages_go_to_their_mappings_nodes(void **state)
{
	const struct fixture *fixture = *state;
	struct residency residency = { 0 };

	fixture_write(fixture, "proc/5/numa_maps",
		      "a00000 default anon=1536 N0=1536 kernelpagesize_kB=4\n"
		      "f000000 default anon=1536 N0=512 N1=1024 kernelpagesize_kB=4\n");
	fixture_write(fixture, "proc/5/smaps",
		      "00a00000-01000000 rw-p 00000000 00:00 0\nAnonymous: 6144 kB\nAnonHugePages: "
		      "4096 kB\n"
		      "0f000000-0f600000 rw-p 00000000 00:00 0\nAnonHugePages: 6144 "
		      "kB\nFilePmdMapped: 0 kB\n");
	assert_int_equal(residency_count(&residency, &fixture->root, 5, true), 0);
	assert_int_equal(residency.thp, THP_COUNTED);
	assert_int_equal(residency.items[0].thp_bytes, 6 * MIB);
	assert_int_equal(residency.items[1].thp_bytes, 4 * MIB);
	residency_free(&residency);
}

static void a_path_is_ours_only_if_the_mounts_agree(void **state)
{
	const struct fixture *fixture = *state;

	fixture_write(fixture, "proc/self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n");
	fixture_write(fixture, "proc/5/mountinfo",
		      "1 0 8:1 / / ro - ext4 /dev/sda1 rw\n2 1 8:1 /tmp/private /tmp rw - ext4 "
		      "/dev/sda1 rw\n"
		      "3 1 8:1 /srv /srv rw - ext4 /dev/sda1 rw\n");
	assert_true(mounts_agree_on(&fixture->root, 5, "/srv/model"));
	assert_true(mounts_agree_on(&fixture->root, 5, "/tmpfile"));
	assert_false(mounts_agree_on(&fixture->root, 5, "/tmp/model"));
	assert_false(mounts_agree_on(&fixture->root, 6, "/srv/model"));
}

static void put_devices(const struct fixture *fixture)
{
	fixture_write(fixture, PCI "0000:00:1f.0/class", "0x060100\n");
	fixture_write(fixture, PCI "0000:41:00.0/class", "0x020000\n");
	fixture_write(fixture, PCI "0000:41:00.0/numa_node", "1\n");
	fixture_write(fixture, PCI "0000:41:00.0/net/eth0/mtu", "1500\n");
	fixture_write(fixture, PCI "0000:41:00.0/msi_irqs/70", "msix\n");
	fixture_write(fixture, "proc/irq/70/smp_affinity_list", "0-3\n");
	fixture_write(fixture, "proc/irq/70/effective_affinity_list", "1\n");
	fixture_write(fixture, PCI "0000:42:00.0/class", "0x010802\n");
	fixture_write(fixture, PCI "0000:42:00.0/numa_node", "-1\n");
	fixture_write(fixture, PCI "0000:42:00.0/nvme/nvme3/nvme1c3n1/size", "1\n");
	fixture_write(fixture, PCI "0000:43:00.0/class", "0x030200\n");
	fixture_write(fixture, "proc/driver/nvidia/gpus/0000:43:00.0/information",
		      "Model: x\nDevice Minor: \t 1\n");
	fixture_write(fixture, PCI "0000:44:00.0/class", "0x020000\n");
	fixture_link(fixture, PCI "0000:44:00.0/driver", "../../../bus/pci/drivers/vfio-pci");
	fixture_link(fixture, PCI "0000:44:00.0/iommu_group", "../../../kernel/iommu_groups/17");
}

static void devices_have_a_node_interrupts_and_holders(void **state)
{
	static const char *const files[] = { "/dev/nvme1n1p2", "/dev/nvidia1",	"/dev/vfio/17",
					     "/dev/nvme1n10",  "/dev/nvidia10", "/tmp/nvme3" };
	const struct fixture *fixture = *state;
	struct devices devices = { 0 };
	struct topology topology;
	struct ids held = { 0 };
	struct error err;

	put_node(fixture, 0, "0-1", 1024, "");
	put_node(fixture, 1, "2-3", 1024, "");
	put_devices(fixture);
	assert_int_equal(topology_read(&topology, &fixture->root, &err), 0);
	devices_read(&devices, &fixture->root);
	assert_int_equal(devices.count, 4);
	assert_string_equal(devices.items[0].name, "eth0");
	assert_int_equal(devices.items[0].node, 1);
	assert_string_equal(devices.items[1].name, "nvme3");
	assert_int_equal(devices.items[1].node, NO_NODE);
	device_read_irq_nodes(devices.items, &fixture->root, &topology);
	assert_int_equal(devices.items[0].irq_nodes.count, 1);
	assert_int_equal(devices.items[0].irq_nodes.items[0], 0);
	for (int i = 0; i < (int)COUNT_OF(files); i++) {
		fixture_link(fixture, "proc/5/fd/3", files[i]);
		devices_held_by(&devices, &fixture->root, 5, &held);
		assert_int_equal(held.count ? held.items[0] : -1, i < 3 ? i + 1 : -1);
		fixture_remove(fixture, "proc/5/fd/3");
	}
	array_free(&held);
	devices_free(&devices);
	topology_free(&topology);
}

static void a_name_cannot_pose_as_a_count_of_migrations(void **state)
{
	const struct fixture *fixture = *state;
	struct thread_balancing read;

	fixture_write(fixture, "proc/5/task/5/sched",
		      "\nnuma_pages_migrated :9 (5, #threads: 1)\n-----\nnr_involuntary_switches   "
		      " :     3\n"
		      "numa_pages_migrated     :     120\nnuma_preferred_nid     :     -1\n");
	read = balancing_read_thread(&fixture->root, 5, 5);
	assert_int_equal(read.pages_migrated, 120);
	assert_int_equal(read.preferred_node, -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(each_kind_of_node_is_told),
		fixture_test(what_fills_a_node_is_read),
		fixture_test(memory_that_is_mapped_three_times_counts_once),
		fixture_test(transparent_huge_pages_go_to_their_mappings_nodes),
		fixture_test(a_path_is_ours_only_if_the_mounts_agree),
		fixture_test(devices_have_a_node_interrupts_and_holders),
		fixture_test(a_name_cannot_pose_as_a_count_of_migrations),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
