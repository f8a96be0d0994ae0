/* The text of /proc and /sys. The first byte chooses one file of a small machine to replace. */
#include "fuzzer.h"

#include "frame/cgroup_name.h"
#include "host/allowance.h"
#include "host/cpu_times.h"
#include "host/maps.h"
#include "host/physical.h"
#include "host/resctrl.h"
#include "live/owners.h"
#include "selftest/doctor.h"
#include <unistd.h>

#define NODE "sys/devices/system/node/node"
#define CPU "sys/devices/system/cpu/"
#define PMU "sys/bus/event_source/devices/"
#define CACHE "sys/fs/resctrl/mon_groups/ours/mon_data/mon_L3_0"
#define REQUIRE_TEXT(array) REQUIRE(memchr(array, '\0', sizeof(array)))

enum {
	PID = 7
};

static void read_machine(const struct sysroot *root)
{
	FILE *out = fopen("/dev/null", "w");
	struct machine machine;
	struct error err;
	int rc = machine_probe(&machine, fuzz_directory(), &err);

	(void)root;
	REQUIRE(out && rc != -ENOMEM);
	if (!rc) {
		struct sampler_plan plan;

		machine_plan_sampler(
			&machine, &pebs_sampler,
			(struct sampler_context){ .core_pmu = pmus_for_cpu(&machine.pmus, 0),
						  .min_latency = 50 },
			&plan);
		doctor_write(out, &machine, false);
		doctor_write(out, &machine, true);
	}
	machine_close(&machine);
	fclose(out);
}

/* A list of CPUs is the same set after it has been spelled and read again. */
static void read_cpu_list(const struct sysroot *root)
{
	struct idset online = { 0 }, again = { 0 };
	char *text;

	if (!topology_read_online(root, &online)) {
		text = idset_format(&online);
		REQUIRE(text && !idset_parse_list(&again, text) && idset_equal(&online, &again));
		free(text);
	}
	array_free(&online);
	array_free(&again);
}

static void read_counts(const struct sysroot *root)
{
	int64_t counts[PAGE_EVENTS];
	struct cpu_times times = { 0 };
	struct physical_map blocks = { 0 };
	struct resctrl_domains domains = { 0 };
	int node;

	balancing_read_machine(counts, root);
	balancing_read_node(counts, root, 0);
	REQUIRE(!cpu_times_read(&times, root));
	physical_map_read(&blocks, root);
	REQUIRE(!cpu_time_between(&times, &times, 1).busy_ns);
	node = physical_map_node(&blocks, 1ULL << 27);
	REQUIRE(node == NO_NODE || node == 0);
	resctrl_read(&(struct resctrl_group){ root, "ours" }, &domains);
	array_for_each(domain, &domains)
		REQUIRE(domain->bytes[RESCTRL_TOTAL] >= RESCTRL_UNTRACKED);
	array_free(&domains);
	array_free(&times);
	array_free(&blocks);
}

static void read_allowance(const struct sysroot *root)
{
	struct allowance allowance;
	struct rights rights;

	REQUIRE(allowance_read(&allowance, root) != -ENOMEM);
	allowance_free(&allowance);
	node_reserve_bytes(root, 0);
	rights_read(&rights, root);
}

static void read_task(const struct sysroot *root)
{
	struct task_stat stat = { 0 };
	struct task_status status;
	struct affinity affinity;

	task_read_stat(root, PID, PID, &stat);
	REQUIRE_TEXT(stat.name);
	task_thread_cpu_ns(root, PID, PID, &stat);
	task_read_status(root, PID, &status);
	free(task_read_command(root, PID));
	affinity_read(&affinity, root, PID);
	REQUIRE_TEXT(affinity.arguments);
	affinity_free(&affinity);
	owners_identify(&(struct process){ .key.id = PID, .live_threads = 1 },
			&(struct tasks){ .root = root }, NEED_OWNERS);
}

static void read_owners(const struct sysroot *root)
{
	struct frame *frame = calloc(1, sizeof(*frame));
	struct cgroup_name name;

	REQUIRE(frame && array_push(&frame->processes));
	frame->processes.items->cgroups = task_read_cgroups(root, PID);
	name = cgroup_name_of(frame->processes.items->cgroups);
	REQUIRE_TEXT(name.path);
	REQUIRE_TEXT(name.name);
	REQUIRE_TEXT(name.pod_uid);
	REQUIRE_TEXT(name.container_id);
	owners_add_names(frame, root);
	frame_free(frame);
}

static int check_mapping(const struct maps_entry *entry, void *context)
{
	(void)context;
	REQUIRE(entry->start < entry->end && !strchr(entry->name, '\n'));
	return 0;
}

static void read_memory(const struct sysroot *root)
{
	struct residency residency = { 0 };

	REQUIRE(!maps_walk(root, PID, check_mapping, NULL) &&
		!residency_count(&residency, root, PID, true));
	REQUIRE_TEXT(residency.policy);
	array_for_each(node, &residency) {
		uint64_t sum = 0;

		for (int part = 0; part < MEMORY_PARTS; part++)
			sum += node->parts[part];
		REQUIRE(sum == node->bytes);
	}
	residency_free(&residency);
}

#define UID "12345678_1234_1234_1234_123456789abc"
#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

/* clang-format off */
/* Where a path comes again, its last text stands while other files are replaced. */
static const struct file {
	const char *path;
	void (*read)(const struct sysroot *root);
	const char *text;
} files[] = {
	{ "proc/cpuinfo", read_machine, "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n" },
	{ "proc/cpuinfo", read_machine, "processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: 25\n"
	  "model\t\t: 17\ncpu MHz\t\t: 2400.1\nflags\t\t: hypervisor\n" },
	{ "proc/cpuinfo", read_machine, "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\n"
	  "model\t\t: 143\nmodel name\t: Some CPU @ 2.10GHz\nstepping\t: 8\n" },
	{ "proc/sys/kernel/osrelease", read_machine, "6.1.0\n" },
	{ "proc/sys/kernel/perf_event_paranoid", read_machine, "2\n" },
	{ CPU "online", read_cpu_list, "0-2,5,64-70\n" },
	{ CPU "online", read_machine, "0-2\n" },
	{ CPU "isolated", read_machine, "2\n" },
	{ CPU "cpu0/topology/physical_package_id", read_machine, "0\n" },
	{ CPU "cpu0/acpi_cppc/nominal_freq", read_machine, "0\n" },
	{ NODE "0/cpulist", read_machine, "0-1\n" },
	{ NODE "0/distance", read_machine, "10 32\n" },
	{ NODE "0/meminfo", read_machine, "Node 0 MemTotal: 2097152 kB\nNode 0 MemFree: 1048576 kB\n" },
	{ NODE "0/access1/initiators/read_bandwidth", read_machine, "100000\n" },
	{ NODE "0/hugepages/hugepages-2048kB/nr_hugepages", read_machine, "10\n" },
	{ "sys/devices/virtual/memory_tiering/memory_tier4/nodelist", read_machine, "0,2\n" },
	{ "proc/driver/nvidia/gpus/0/numa_status", read_machine, "Node: 2\n" },
	{ NODE "2/cpumap", read_machine, "00000000,0000000c\n" },
	{ PMU "cpu/type", read_machine, "4\n" },
	{ PMU "cpu/cpus", read_machine, "0-2\n" },
	{ PMU "cpu/format/event", read_machine, "config:0-7,32-35\n" },
	{ PMU "cpu/format/ldlat", read_machine, "config1:0-15\n" },
	{ PMU "cpu/events/mem-loads", read_machine, "event=0xcd,ldlat=3\n" },
	{ PMU "uncore_imc_0/type", read_machine, "12\n" },
	{ PMU "uncore_imc_0/cpumask", read_machine, "0\n" },
	{ PMU "uncore_imc_0/format/event", read_machine, "config:0-7\n" },
	{ PMU "uncore_imc_0/format/umask", read_machine, "config:8-15\n" },
	{ PMU "uncore_imc_0/events/cas_count_read", read_machine, "event=0x05,umask=0xcf\n" },
	{ "proc/stat", read_counts, "cpu  9 0 9 9 0 0 0 0 0 0\ncpu1 1 2 3 4 5 6 7 8 0 0\nintr 1\n" },
	{ "proc/vmstat", read_counts, "nr_free_pages 1\nnuma_hint_faults 5\nnuma_pages_migrated 2\n" },
	{ NODE "0/numastat", read_counts, "numa_hit 1\nnuma_miss 2\nnuma_foreign 3\n" },
	{ NODE "0/memory1/online", read_counts, "1\n" },
	{ "sys/devices/system/memory/block_size_bytes", read_counts, "8000000\n" },
	{ CACHE "0/mbm_total_bytes", read_counts, "4096\n" },
	{ CACHE "1/mbm_total_bytes", read_counts, "9223372036854775\n" },
	{ "proc/self/status", read_allowance, "Name:\tus\nCapEff:\t000001ffffffffff\nSeccomp:\t2\n"
	  "Cpus_allowed_list:\t0-2\nMems_allowed_list:\t0,2\n" },
	{ "proc/self/cgroup", read_allowance, "0::/a/b\n4:memory:/c\n" },
	{ "sys/fs/cgroup/a/memory.max", read_allowance, "1000000\n" },
	{ "sys/fs/cgroup/a/memory.current", read_allowance, "4096\n" },
	{ "proc/zoneinfo", read_allowance, "Node 0, zone   Normal\n  pages free 9\n        high     7\n" },
	{ "proc/7/task/7/stat", read_task, "7 (a) b) S 1 1 1 0 -1 4194304 0 0 0 0 5 0 0 0 20 0 2 0 9 0 0 "
	  "18446744073709551615 0 0 0 0 0 0 0 0 0 0 0 0 17 1 0 0 0 0 0\n" },
	{ "proc/7/task/7/schedstat", read_task, "5000 10 2\n" },
	{ "proc/7/status", read_task, "Name:\ta\nTgid:\t7\nUid:\t0\t5\t0\t0\nVmRSS:\t8 kB\n"
	  "HugetlbPages:\t0 kB\nCpus_allowed_list:\t0-1\nMems_allowed_list:\t0\n" },
	{ "proc/7/task/7/status", read_task, "Cpus_allowed_list:\t0-1\n" },
	{ "proc/7/cmdline", read_task, "./a 'b' $c" },
	{ "proc/7/cgroup", read_task, "3:cpu,cpuset:/a\n0::/a\n" },
	{ "sys/fs/cgroup/a/cpuset.cpus.effective", read_task, "0-1\n" },
	{ "sys/fs/cgroup/a/cpuset.mems", read_task, "0\n" },
	{ "proc/7/cgroup", read_owners, "0::/machine.slice/machine-qemu\\x2d1\\x2dguest.scope/vcpu0\n" },
	{ "proc/7/cgroup", read_owners, "3:cpu:/docker/" ID "\n0::/system.slice/cron.service\n" },
	{ "proc/7/cgroup", read_owners, "0::/kubepods.slice/kubepods-burstable.slice/"
	  "kubepods-burstable-pod" UID ".slice/cri-containerd-" ID ".scope\n" },
	{ "proc/7/cgroup", read_owners, "0::/lxc/1/slurmstepd.scope/job_1/a.slice:docker:" ID "\n" },
	{ "etc/passwd", read_owners, "root:x:0:0:root:/root:/bin/sh\n" },
	{ "proc/7/maps", read_memory, "1000-2000 r-xp 00001000 08:01 4711 /bin/a b\n"
	  "3000-4000 ---s 00000000 00:00 0 \n" },
	{ "proc/7/smaps", read_memory, "1000-2000 r-xp 00001000 08:01 4711 /a\nFilePmdMapped: 2048 kB\n" },
	{ "proc/7/mountinfo", read_memory, "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n" },
	{ "proc/7/numa_maps", read_memory, "1000 default file=/a N0=1 N2=3000 kernelpagesize_kB=4\n"
	  "3000 prefer (many):0-1 heap anon=9 N0=9 kernelpagesize_kB=4\n"
	  "200000 weighted interleave:0 huge N2=1 kernelpagesize_kB=2048\n" },
};
/* clang-format on */

static void restore(const char *path)
{
	for (const struct file *file = files; file < files + COUNT_OF(files); file++)
		if (!path || !strcmp(file->path, path))
			fuzz_put(file->path, (struct fuzz_input){ (const uint8_t *)file->text,
								  strlen(file->text) });
}

void fuzz_one(struct fuzz_input input)
{
	const struct file *file = &files[fuzz_number(&input, 1) % COUNT_OF(files)];

	if (faccessat(fuzz_root()->fd, "proc", F_OK, 0))
		restore(NULL);
	fuzz_put(file->path, input);
	file->read(fuzz_root());
	restore(file->path);
}

void fuzz_make_seeds(void)
{
	for (size_t i = 0; i < COUNT_OF(files); i++)
		fuzz_seed((uint8_t)i, files[i].text, strlen(files[i].text));
}
