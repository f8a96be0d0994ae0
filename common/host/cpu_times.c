#include "host/cpu_times.h"

#include "base/clock.h"
#include "base/util.h"
#include <inttypes.h>
#include <string.h>
#include <sys/vfs.h>

/* FUSE_SUPER_MAGIC, which older headers lack. */
#define FUSE_MAGIC 0x65735546

int cpu_times_read(struct cpu_times *times, const struct sysroot *root)
{
	FILE *file = sysroot_stream(root, "proc/stat");
	struct statfs mount;
	char line[256];

	times->count = 0;
	if (!file)
		return -errno;
	/* lxcfs renumbers the CPUs, so their times would go to the wrong nodes. */
	if (root->is_host && !fstatfs(fileno(file), &mount) && mount.f_type == FUSE_MAGIC) {
		fclose(file);
		return 0;
	}
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		uint64_t user, nice, system, irq, softirq, steal;
		unsigned int cpu;

		if (line[3] == ' ' ||
		    sscanf(line,
			   "cpu%u %" SCNu64 " %" SCNu64 " %" SCNu64 " %*u %*u %" SCNu64 " %" SCNu64
			   " %" SCNu64,
			   &cpu, &user, &nice, &system, &irq, &softirq, &steal) != 7 ||
		    cpu >= IDSET_LIMIT)
			continue;
		while (times->count <= cpu)
			array_push(times);
		times->items[cpu] = (struct cpu_time){
			.is_known = true,
			.busy_ns = ticks_to_ns(user + nice + system + irq + softirq),
			.user_ns = ticks_to_ns(user + nice),
			.stolen_ns = ticks_to_ns(steal),
		};
	}
	fclose(file);
	return 0;
}

struct cpu_time cpu_time_between(const struct cpu_times *before, const struct cpu_times *after,
				 int cpu)
{
	if ((size_t)cpu >= MIN(before->count, after->count) || !before->items[cpu].is_known ||
	    !after->items[cpu].is_known)
		return (struct cpu_time){ 0 };
	return (struct cpu_time){
		.is_known = true,
		.busy_ns = excess(after->items[cpu].busy_ns, before->items[cpu].busy_ns),
		.user_ns = excess(after->items[cpu].user_ns, before->items[cpu].user_ns),
		.stolen_ns = excess(after->items[cpu].stolen_ns, before->items[cpu].stolen_ns),
	};
}
