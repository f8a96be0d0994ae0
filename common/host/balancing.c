#include "host/balancing.h"

#include "base/util.h"
#include <string.h>

#define TEXT_SIZE (16 * KIB)

static int64_t count_after(const char *text, const char *label)
{
	return strstr(text, label) ? strtoll(strstr(text, label) + strlen(label), NULL, 10) : -1;
}

void balancing_read_machine(int64_t counts[PAGE_EVENTS], const struct sysroot *root)
{
	char text[TEXT_SIZE];

	sysroot_read(root, text, sizeof(text), "proc/vmstat");
	counts[PAGES_HINT_FAULTED] = count_after(text, "\nnuma_hint_faults ");
	counts[PAGES_MIGRATED] = count_after(text, "\nnuma_pages_migrated ");
}

void balancing_read_node(int64_t counts[PAGE_EVENTS], const struct sysroot *root, int node)
{
	char text[TEXT_SIZE];

	sysroot_read(root, text, sizeof(text), "sys/devices/system/node/node%d/numastat", node);
	counts[PAGES_MISSED] = count_after(text, "\nnuma_miss ");
	counts[PAGES_FOREIGN] = count_after(text, "\nnuma_foreign ");
	sysroot_read(root, text, sizeof(text), "sys/devices/system/node/node%d/vmstat", node);
	counts[PAGES_PROMOTED] = count_after(text, "\npgpromote_success ");
}

int balancing_read_mode(const struct sysroot *root)
{
	long mode = -1;

	sysroot_number(root, &mode, "proc/sys/kernel/numa_balancing");
	return (int)mode;
}

int64_t balancing_read_all_migrations(const struct sysroot *root)
{
	char text[TEXT_SIZE];

	sysroot_read(root, text, sizeof(text), "proc/vmstat");
	return count_after(text, "\npgmigrate_success ");
}

/* A line of the file `sched` is a name, spaces, a colon and a number. */
static int64_t sched_number(const char *fields, const char *label)
{
	const char *line = strstr(fields, label), *colon = line ? strchr(line, ':') : NULL;

	return colon ? strtoll(colon + 1, NULL, 10) : -1;
}

struct thread_balancing balancing_read_thread(const struct sysroot *root, pid_t pid, pid_t tid)
{
	char text[TEXT_SIZE];
	const char *fields;

	sysroot_read(root, text, sizeof(text), "proc/%d/task/%d/sched", pid, tid);
	/* The thread's name comes first, and may hold anything. */
	fields = strstr(text, "\nnr_involuntary_switches") ?: "";
	return (struct thread_balancing){ sched_number(fields, "\nnuma_pages_migrated "),
					  (int)sched_number(fields, "\nnuma_preferred_nid ") };
}

void balancing_read_cgroup(int64_t counts[CGROUP_EVENTS], const struct sysroot *root,
			   const char *path)
{
	static const char *const other_demotions[] = { "\npgdemote_direct ",
						       "\npgdemote_khugepaged ",
						       "\npgdemote_proactive " };
	char text[TEXT_SIZE] = "";

	/* A path that leads out of our cgroup namespace is not under our mount. */
	if (strncmp(path, "/..", strlen("/..")) != 0)
		sysroot_read(root, text, sizeof(text), "sys/fs/cgroup%s/memory.stat", path);
	counts[CGROUP_MIGRATED] = count_after(text, "\nnuma_pages_migrated ");
	counts[CGROUP_HINT_FAULTED] = count_after(text, "\nnuma_hint_faults ");
	counts[CGROUP_PROMOTED] = count_after(text, "\npgpromote_success ");
	counts[CGROUP_DEMOTED] = count_after(text, "\npgdemote_kswapd ");
	for (size_t i = 0; counts[CGROUP_DEMOTED] >= 0 && i < COUNT_OF(other_demotions); i++)
		counts[CGROUP_DEMOTED] += MAX(count_after(text, other_demotions[i]), 0);
}
