/*
 * From sysfs to bytes, for the uncore PMUs that the lab lacks. Names, formats, aliases and cpumasks
 * are as each kernel driver prints them. A pipe stands in for each event, and gives a known count.
 */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "live/uncore/uncore_counters.h"
#include "model/traffic.h"
#include <string.h>
#include <unistd.h>

#define NEOVERSE(part) "CPU implementer\t: 0x41\nCPU part\t: " part "\n"
#define X86(vendor, family, model)                                                                 \
	"vendor_id\t: " vendor "\ncpu family\t: " #family "\nmodel\t\t: " #model "\n"
#define FILES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define COUNTS(...) ((const struct known_count[]){ __VA_ARGS__, { 0 } })
#define UNKNOWN (-1)

/* On CPU 1, each is twice as much. An event that is not listed fails the test. */
struct known_count {
	uint64_t count, config, config2;
};

struct measurement {
	struct frame *frame;
	struct traffics traffics;
};

/* @device is below sys/devices. @files holds a path and its text in turn. */
static void put_pmu(const struct fixture *fixture, const char *device, const char *name,
		    const char *cpumask, const char *const *files)
{
	static int type = 1000000;
	char path[200], link[200];

	snprintf(path, sizeof(path), "sys/devices/%s/%s/type", device, name);
	fixture_write(fixture, path, "%d\n", type++);
	snprintf(path, sizeof(path), "sys/devices/%s/%s/cpumask", device, name);
	fixture_write(fixture, path, "%s\n", cpumask);
	for (; *files; files += 2) {
		snprintf(path, sizeof(path), "sys/devices/%s/%s/%s", device, name, files[0]);
		fixture_write(fixture, path, "%s\n", files[1]);
	}
	snprintf(path, sizeof(path), "../../../devices/%s/%s", device, name);
	snprintf(link, sizeof(link), PMUS "%s", name);
	fixture_link(fixture, link, path);
}

/* Node N has CPU N. */
static void put_nodes(const struct fixture *fixture, int second_socket)
{
	fixture_write(fixture, "sys/devices/system/cpu/cpu0/topology/physical_package_id", "0\n");
	fixture_write(fixture, "sys/devices/system/cpu/cpu1/topology/physical_package_id", "%d\n",
		      second_socket);
	fixture_write(fixture, "sys/devices/system/node/node0/cpulist", "0\n");
	fixture_write(fixture, "sys/devices/system/node/node1/cpulist", "1\n");
}

static uint64_t count_of(const struct uncore_item *item, const struct known_count *counts)
{
	for (; counts->count; counts++)
		if (counts->config == item->configs[0] && counts->config2 == item->configs[2] &&
		    !item->configs[1] && !item->failure)
			return counts->count * (uint64_t)(item->cpu + 1);
	fail_msg("%s has no event %#llx", item->pmu, (unsigned long long)item->configs[0]);
	return 0;
}

/* No kernel has these types, so each event was refused, and has a group of its own. */
static void give_counts(struct uncore_counters *uncore, const struct known_count *counts)
{
	array_for_each(group, &uncore->groups) {
		uint64_t reading[] = { 1, 3600 * NS_PER_S, 3600 * NS_PER_S,
				       count_of(&uncore->plan.items[group->items[0]], counts) };
		int ends[2];

		assert_int_equal(pipe(ends), 0);
		assert_int_equal(write(ends[1], reading, sizeof(reading)), sizeof(reading));
		close(ends[1]);
		group->fds[0] = ends[0];
		group->failure = 0;
		group->missed_ns = 0;
	}
}

static struct measurement measure(const struct fixture *fixture, const char *cpuinfo,
				  const struct known_count *counts)
{
	struct measurement result = { calloc(1, sizeof(*result.frame)) };
	struct machine machine;
	struct uncore_counters uncore = { &machine, .with_details = true };

	fixture_probe(fixture, &machine, cpuinfo, "0-1");
	array_for_each(node, &machine.topology.nodes)
		node_copy(&array_push(&result.frame->nodes)->node, node);
	uncore_counters_open(&uncore);
	give_counts(&uncore, counts);
	uncore_counters_end_interval(&uncore, result.frame);
	traffics_build(&result.traffics, result.frame);
	uncore_counters_close(&uncore);
	machine_close(&machine);
	return result;
}

static void finish(struct measurement *result)
{
	array_free(&result->traffics);
	frame_free(result->frame);
}

static int64_t number_of(struct figure figure)
{
	return figure.state == FIGURE_KNOWN && !figure.is_estimate ? (int64_t)figure.number
								   : UNKNOWN;
}

#define expect_bytes(result, scope, id, medium, read, written, total)                              \
	do {                                                                                       \
		const struct traffic *row = traffics_find(&(result).traffics, scope, id, medium);  \
                                                                                                   \
		assert_int_equal(number_of(traffic_count(row, QUANTITY_READ_BYTES)), read);        \
		assert_int_equal(number_of(traffic_count(row, QUANTITY_WRITE_BYTES)), written);    \
		assert_int_equal(number_of(traffic_bytes(row)), total);                            \
	} while (0)

/* drivers/perf/arm_cspmu/nvidia_cspmu.c */
static void grace_has_its_memory_and_three_links(void **state)
{
	const char *const *scf = FILES(
		"format/event", "config:0-32", "events/cmem_rd_data", "event=0x1a5",
		"events/cmem_wr_total_bytes", "event=0x1db", "events/remote_socket_rd_data",
		"event=0x1a2", "events/remote_socket_wr_total_bytes", "event=0x1a1",
		"events/gmem_rd_data", "event=0x16d", "events/gmem_wr_total_bytes", "event=0x1a0");
	const char *const *c2c =
		FILES("format/event", "config:0-32", "events/rd_bytes_loc", "event=0x0",
		      "events/rd_bytes_rem", "event=0x1", "events/wr_bytes_loc", "event=0x2",
		      "events/wr_bytes_rem", "event=0x3");
	struct measurement result;

	put_nodes(*state, 1);
	put_pmu(*state, "platform", "nvidia_scf_pmu_0", "0", scf);
	put_pmu(*state, "platform", "nvidia_scf_pmu_1", "1", scf);
	put_pmu(*state, "platform", "nvidia_nvlink_c2c0_pmu_0", "0", c2c);
	put_pmu(*state, "platform", "nvidia_nvlink_c2c1_pmu_0", "0", c2c);
	result = measure(*state, NEOVERSE("0xd4f"),
			 COUNTS({ 1000, 0x1a5 }, { 500, 0x1db }, { 100, 0x1a2 }, { 70, 0x1a1 },
				{ 10, 0x16d }, { 9, 0x1a0 }, { 4000, 0 }, { 300, 1 }, { 20, 2 },
				{ 1, 3 }));
	expect_bytes(result, SCOPE_NODE, 0, MEDIUM_DRAM, 32000, 500, 32500);
	expect_bytes(result, SCOPE_NODE, 1, MEDIUM_DRAM, 64000, 1000, 65000);
	expect_bytes(result, SCOPE_LINK, 0, MEDIUM_NVLINK, 3200, 70, 3270);
	expect_bytes(result, SCOPE_LINK, 1, MEDIUM_GPU, 640, 18, 658);
	expect_bytes(result, SCOPE_LINK, 0, MEDIUM_C2C, 42, 8600, 8642);
	finish(&result);
}

/* drivers/perf/arm-cmn.c lists only the events of the nodes that its mesh has. */
#define CMN_FORMATS                                                                                \
	"format/type", "config:0-15", "format/eventid", "config:16-26", "format/occupid",          \
		"config:27-30"
#define CMN_WITH_HNF                                                                               \
	FILES(CMN_FORMATS, "events/hnf_mc_reqs", "type=0x5,eventid=0xd", "events/hnf_mc_retries",  \
	      "type=0x5,eventid=0xc")

static void a_mesh_counts_its_requests_less_the_retries(void **state)
{
	struct measurement result;

	put_nodes(*state, 1);
	fixture_write(*state, "sys/devices/platform/ARMHC700:00/numa_node", "0\n");
	fixture_write(*state, "sys/devices/platform/ARMHC700:01/numa_node", "1\n");
	put_pmu(*state, "platform/ARMHC700:00", "arm_cmn_0", "0", CMN_WITH_HNF);
	put_pmu(*state, "platform/ARMHC700:01", "arm_cmn_1", "1",
		FILES(CMN_FORMATS, "events/hns_mc_reqs_local_sn",
		      "type=0x200,eventid=0xd,occupid=0x1", "events/hns_mc_reqs_local_all",
		      "type=0x200,eventid=0xd,occupid=0x0", "events/hns_mc_reqs_remote_sn",
		      "type=0x200,eventid=0x3b,occupid=0x1", "events/hns_mc_retries_local",
		      "type=0x200,eventid=0xc"));
	result = measure(*state, NEOVERSE("0xd84"),
			 COUNTS({ 1000, 0xd0005 }, { 100, 0xc0005 }, { 30, 0x80d0200 },
				{ 5, 0x83b0200 }, { 4, 0xc0200 }));
	expect_bytes(result, SCOPE_NODE, 0, MEDIUM_DRAM, UNKNOWN, UNKNOWN, 900 * 64);
	expect_bytes(result, SCOPE_NODE, 1, MEDIUM_DRAM, UNKNOWN, UNKNOWN, 62 * 64);
	finish(&result);
}

static void more_retries_than_requests_are_no_traffic(void **state)
{
	struct measurement result;

	put_nodes(*state, 0);
	put_pmu(*state, "platform", "arm_cmn_0", "0", CMN_WITH_HNF);
	result = measure(*state, NEOVERSE("0xd40"), COUNTS({ 1, 0xd0005 }, { 2, 0xc0005 }));
	expect_bytes(result, SCOPE_SOCKET, 0, MEDIUM_DRAM, UNKNOWN, UNKNOWN, 0);
	finish(&result);
}

/* drivers/perf/arm_dmc620_pmu.c. Its cpumask is the CPU that happened to load it. */
static void a_controller_without_a_node_is_in_no_known_socket(void **state)
{
	const char *const *dmc = FILES("format/event", "config2:3-8", "format/clkdiv2", "config2:9",
				       "events/clkdiv2_rdwr", "event=0x12,clkdiv2=0x1");
	struct measurement result;

	put_nodes(*state, 1);
	put_pmu(*state, "platform", "arm_dmc620_10008c000", "0", dmc);
	put_pmu(*state, "platform", "arm_dmc620_50008c000", "0", dmc);
	put_pmu(*state, "platform", "arm_cmn_0", "0", CMN_WITH_HNF);
	result = measure(*state, NEOVERSE("0xd0c"), COUNTS({ 1000, 0, 0x290 }));
	expect_bytes(result, SCOPE_SOCKET, NO_SOCKET, MEDIUM_DRAM, UNKNOWN, UNKNOWN, 2000 * 64);
	expect_bytes(result, SCOPE_CHANNEL, 1, MEDIUM_DRAM, UNKNOWN, UNKNOWN, 1000 * 64);
	assert_null(traffics_find(&result.traffics, SCOPE_SOCKET, 0, MEDIUM_DRAM));
	assert_null(traffics_find(&result.traffics, SCOPE_NODE, 0, MEDIUM_DRAM));
	finish(&result);
}

/* drivers/perf/alibaba_uncore_drw_pmu.c */
static void yitian_has_a_channel_for_each_driveway(void **state)
{
	const char *const *drw = FILES("format/event", "config:0-7", "events/hif_rd_or_wr",
				       "config=0x0", "events/hif_wr", "config=0x1", "events/hif_rd",
				       "config=0x2", "events/hif_rmw", "config=0x3");
	struct measurement result;

	put_nodes(*state, 0);
	fixture_write(*state, "sys/devices/platform/BABA5000:08/numa_node", "1\n");
	put_pmu(*state, "platform/BABA5000:00", "ali_drw_21000", "0", drw);
	put_pmu(*state, "platform/BABA5000:01", "ali_drw_21080", "0", drw);
	put_pmu(*state, "platform/BABA5000:08", "ali_drw_40021000", "0", drw);
	result = measure(*state, NEOVERSE("0xd49"), COUNTS({ 1000, 2 }, { 100, 1 }, { 10, 3 }));
	expect_bytes(result, SCOPE_SOCKET, 0, MEDIUM_DRAM, 3000 * 64, 330 * 64, 3330 * 64);
	expect_bytes(result, SCOPE_CHANNEL, 2, MEDIUM_DRAM, 1000 * 64, 110 * 64, 1110 * 64);
	expect_bytes(result, SCOPE_NODE, 1, MEDIUM_DRAM, 1000 * 64, 110 * 64, 1110 * 64);
	finish(&result);
}

/* drivers/perf/cxl_pmu.c. Its cpumask is the first CPU. */
static void a_cxl_device_is_in_the_socket_of_its_pci_device(void **state)
{
	struct measurement result;

	put_nodes(*state, 1);
	fixture_write(*state, "sys/devices/pci0000:40/0000:41:00.0/numa_node", "1\n");
	put_pmu(*state, "pci0000:40/0000:41:00.0/pmu_mem0.0", "cxl_pmu_mem0.0", "0",
		FILES("events/s2m_drs_memdata", "config=0x1e98002500000001", "events/m2s_rwd_memwr",
		      "config=0x1e98002100000002", "events/m2s_rwd_memwrptl",
		      "config=0x1e98002100000004"));
	put_pmu(*state, "pci0000:40/0000:41:00.0/pmu_mem0.1", "cxl_pmu_mem0.1", "0",
		FILES("events/clock_ticks", "config=0x1e98000000000001"));
	result = measure(*state, X86("GenuineIntel", 6, 173),
			 COUNTS({ 1000, 0x1e98002500000001 }, { 100, 0x1e98002100000002 },
				{ 10, 0x1e98002100000004 }));
	expect_bytes(result, SCOPE_SOCKET, 1, MEDIUM_CXL, 1000 * 64, 110 * 64, 1110 * 64);
	assert_null(traffics_find(&result.traffics, SCOPE_NODE, 1, MEDIUM_CXL));
	finish(&result);
}

/* arch/x86/events/intel/uncore_snbep.c. Diamond Rapids' driver has no aliases. */
static void diamond_rapids_has_codes_of_its_own(void **state)
{
	struct measurement result;

	put_nodes(*state, 1);
	put_pmu(*state, ".", "uncore_imc_0", "0-1",
		FILES("format/event", "config:0-7", "format/umask", "config:8-15"));
	result = measure(*state, X86("GenuineIntel", 19, 1),
			 COUNTS({ 1000, 0xc504 }, { 100, 0xca04 }));
	expect_bytes(result, SCOPE_SOCKET, 1, MEDIUM_DRAM, 2000 * 64, 200 * 64, 2200 * 64);
	finish(&result);
}

static void broadwell_de_goes_by_its_aliases(void **state)
{
	struct measurement result;

	put_nodes(*state, 0);
	put_pmu(*state, ".", "uncore_imc_0", "0",
		FILES("format/event", "config:0-7", "format/umask", "config:8-15",
		      "events/cas_count_read", "event=0x04,umask=0x03", "events/cas_count_write",
		      "event=0x04,umask=0x0c"));
	result = measure(*state, X86("GenuineIntel", 6, 86),
			 COUNTS({ 1000, 0x0304 }, { 100, 0x0c04 }));
	expect_bytes(result, SCOPE_SOCKET, 0, MEDIUM_DRAM, 1000 * 64, 100 * 64, 1100 * 64);
	finish(&result);
}

/* Hygon's patches, arch/x86/events/hygon/uncore.c. Each die has a CPU in the cpumask. */
static void each_die_of_a_dhyana_has_two_channels(void **state)
{
	struct measurement result;

	put_nodes(*state, 0);
	put_pmu(*state, ".", "hygon_df", "0-1",
		FILES("format/event", "config:0-5", "format/umask", "config:8-15", "format/compid",
		      "config:6-7,32-35,61-62"));
	result = measure(
		*state, X86("HygonGenuine", 24, 1),
		COUNTS({ 1000, 0x0702 }, { 100, 0x0802 }, { 3000, 0x0742 }, { 300, 0x0842 }));
	expect_bytes(result, SCOPE_NODE, 0, MEDIUM_DRAM, 4000 * 64, 400 * 64, 4400 * 64);
	expect_bytes(result, SCOPE_CHANNEL, 3, MEDIUM_DRAM, 6000 * 64, 600 * 64, 6600 * 64);
	finish(&result);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(grace_has_its_memory_and_three_links),
		fixture_test(a_mesh_counts_its_requests_less_the_retries),
		fixture_test(more_retries_than_requests_are_no_traffic),
		fixture_test(a_controller_without_a_node_is_in_no_known_socket),
		fixture_test(yitian_has_a_channel_for_each_driveway),
		fixture_test(a_cxl_device_is_in_the_socket_of_its_pci_device),
		fixture_test(diamond_rapids_has_codes_of_its_own),
		fixture_test(broadwell_de_goes_by_its_aliases),
		fixture_test(each_die_of_a_dhyana_has_two_channels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
