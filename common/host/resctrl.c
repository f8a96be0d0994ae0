#include "host/resctrl.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#define RESCTRL "sys/fs/resctrl"
#define GROUPS RESCTRL "/mon_groups"
#define PREFIX "numatop-"
#define NAME_DIGITS 16

bool resctrl_can_monitor(const struct sysroot *root)
{
	struct stat status;

	return !sysroot_stat(root, &status, RESCTRL "/info/L3_MON/mon_features");
}

/* Returns a descriptor that holds the group's lock, or -errno. */
static int lock_group(const struct sysroot *root, const char *name)
{
	int fd = sysroot_descriptor(root, GROUPS "/%s", name);

	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	close(fd);
	return -EBUSY;
}

static void remove_group(const struct sysroot *root, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), GROUPS "/%s", name);
	unlinkat(root->fd, path, AT_REMOVEDIR);
}

static void remove_own_group(void *context)
{
	const struct resctrl_group *group = context;

	remove_group(group->root, group->name);
}

static bool is_our_kind(const char *name)
{
	return !strncmp(name, PREFIX, strlen(PREFIX)) &&
	       strlen(name) == strlen(PREFIX) + NAME_DIGITS &&
	       strspn(name + strlen(PREFIX), "0123456789abcdef") == NAME_DIGITS;
}

void resctrl_sweep(const struct sysroot *root)
{
	struct strings names = { 0 };

	sysroot_list(root, &names, GROUPS);
	array_for_each(name, &names) {
		int fd = is_our_kind(*name) ? lock_group(root, *name) : -1;

		if (fd < 0)
			continue;
		remove_group(root, *name);
		close(fd);
	}
	strings_free(&names);
}

int resctrl_open(struct resctrl_group *group, const struct sysroot *root)
{
	unsigned long long number;
	char path[PATH_MAX];

	/* Not our PID, which a numatop in another namespace may have too. */
	if (getrandom(&number, sizeof(number), 0) < 0)
		return -errno;
	snprintf(group->name, sizeof(group->name), PREFIX "%0*llx", NAME_DIGITS, number);
	snprintf(path, sizeof(path), GROUPS "/%s", group->name);
	/* EBUSY: the only ids left are still dirty. */
	if (mkdirat(root->fd, path, 0755))
		return errno == EBUSY ? -ENOSPC : -errno;
	group->root = root;
	group->cleanup = (struct cleanup){ remove_own_group, group };
	cleanup_add(&group->cleanup);
	group->lock_fd = lock_group(root, group->name);
	if (group->lock_fd >= 0)
		return 0;
	resctrl_close(group);
	return group->lock_fd;
}

void resctrl_close(struct resctrl_group *group)
{
	if (!group->root)
		return;
	remove_own_group(group);
	cleanup_remove(&group->cleanup);
	if (group->lock_fd >= 0)
		close(group->lock_fd);
	group->root = NULL;
}

/* Adds the tasks of the monitor group @name, or if that is NULL of the default control group. */
static int read_tasks(const struct sysroot *root, const char *name, struct ids *tids)
{
	FILE *file = name ? sysroot_stream(root, GROUPS "/%s/tasks", name)
			  : sysroot_stream(root, RESCTRL "/tasks");
	int tid;

	if (!file)
		return -errno;
	while (fscanf(file, "%d", &tid) == 1)
		array_append(tids, tid);
	fclose(file);
	ids_sort(tids);
	return 0;
}

static int move_task(const struct sysroot *root, const char *name, pid_t tid)
{
	char path[PATH_MAX];
	int fd, rc;

	if (name)
		snprintf(path, sizeof(path), GROUPS "/%s/tasks", name);
	fd = openat(root->fd, name ? path : RESCTRL "/tasks", O_WRONLY | O_APPEND | O_CLOEXEC);
	rc = fd < 0 || dprintf(fd, "%d\n", tid) < 0 ? -errno : 0;
	if (fd >= 0)
		close(fd);
	return rc == -ESRCH ? 0 : rc;
}

struct membership {
	struct ids by_default, ours, others;
};

static int read_membership(struct membership *tasks, const struct resctrl_group *group)
{
	struct strings names = { 0 };
	int rc = read_tasks(group->root, NULL, &tasks->by_default);

	if (!rc)
		rc = sysroot_list(group->root, &names, GROUPS);
	array_for_each(name, &names) {
		bool is_ours = !strcmp(*name, group->name);

		if (!rc)
			rc = read_tasks(group->root, *name,
					is_ours ? &tasks->ours : &tasks->others);
	}
	strings_free(&names);
	return rc;
}

static bool is_taken(const struct resctrl_group *group, const struct membership *tasks, pid_t tid)
{
	struct stat status;

	return ids_contain(&tasks->others, tid) ||
	       (!ids_contain(&tasks->by_default, tid) &&
		!sysroot_stat(group->root, &status, "proc/%d", tid));
}

int resctrl_set_tasks(const struct resctrl_group *group, const struct ids *tids)
{
	struct membership tasks = { 0 };
	int rc = read_membership(&tasks, group);

	array_for_each(tid, tids)
		if (!rc && is_taken(group, &tasks, *tid))
			rc = -EBUSY;
	array_for_each(tid, tids)
		if (!rc && !ids_contain(&tasks.ours, *tid))
			rc = move_task(group->root, group->name, *tid);
	/* A child is born into its parent's group. */
	array_for_each(tid, &tasks.ours)
		if (!rc && !ids_contain(tids, *tid))
			rc = move_task(group->root, NULL, *tid);
	array_free(&tasks.by_default);
	array_free(&tasks.ours);
	array_free(&tasks.others);
	return rc;
}

static int64_t read_figure(const struct resctrl_group *group, const char *domain,
			   enum resctrl_figure figure)
{
	static const char *const files[RESCTRL_FIGURES] = { "llc_occupancy", "mbm_total_bytes",
							    "mbm_local_bytes" };
	char text[32], *end;
	unsigned long long bytes;

	sysroot_read(group->root, text, sizeof(text), GROUPS "/%s/mon_data/%s/%s", group->name,
		     domain, files[figure]);
	if (!strcmp(text, "Unavailable\n"))
		return RESCTRL_UNTRACKED;
	bytes = strtoull(text, &end, 10);
	return end == text || bytes > INT64_MAX ? RESCTRL_UNREADABLE : (int64_t)bytes;
}

static void read_domain(const struct resctrl_group *group, const char *name,
			struct resctrl_domain *domain)
{
	for (int figure = 0; figure < RESCTRL_FIGURES; figure++) {
		domain->bytes[figure] = domain->baseline[figure] = read_figure(group, name, figure);
		/* On AMD, the read that says "Unavailable" gives a running task its counter. */
		if (domain->bytes[figure] == RESCTRL_UNTRACKED)
			domain->baseline[figure] = read_figure(group, name, figure);
	}
}

void resctrl_read(const struct resctrl_group *group, struct resctrl_domains *domains)
{
	struct strings names = { 0 };

	sysroot_list(group->root, &names, GROUPS "/%s/mon_data", group->name);
	domains->count = 0;
	array_for_each(name, &names) {
		struct resctrl_domain domain;

		if (sscanf(*name, "mon_L3_%9d", &domain.id) != 1)
			continue;
		read_domain(group, *name, &domain);
		array_append(domains, domain);
	}
	strings_free(&names);
}
