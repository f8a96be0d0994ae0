#include "perf/event.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct perf_event_attr event_attr(struct event_code code)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = code.type,
		.config = code.config,
		.config1 = code.config1,
		.config2 = code.config2,
		.exclude_guest = code.excludes_guests,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

int event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader_fd)
{
	/* A copy, because the kernel writes its own size into one that it finds too big. */
	struct perf_event_attr copy = *attr;
	long fd = syscall(SYS_perf_event_open, &copy, tid, cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

void event_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = NO_EVENT;
}

int event_enable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
}

int event_disable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) ? -errno : 0;
}

int event_set_period(int fd, uint64_t period)
{
	return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) ? -errno : 0;
}

int event_share_ring(int fd, int ring_owner_fd)
{
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_owner_fd) ? -errno : 0;
}

int event_id(int fd, uint64_t *id)
{
	return ioctl(fd, PERF_EVENT_IOC_ID, id) ? -errno : 0;
}

bool group_values_parse(struct group_values *group, const uint64_t *words, size_t word_count)
{
	if (word_count < GROUP_HEADER_WORDS || words[0] > GROUP_MAX_EVENTS ||
	    words[0] > word_count - GROUP_HEADER_WORDS)
		return false;
	group->count = words[0];
	group->enabled_ns = words[1];
	group->running_ns = words[2];
	for (size_t i = 0; i < group->count; i++)
		group->values[i] = words[GROUP_HEADER_WORDS + i];
	return true;
}

int event_read_group(int leader_fd, struct group_values *group)
{
	uint64_t words[GROUP_HEADER_WORDS + GROUP_MAX_EVENTS];
	ssize_t size = read(leader_fd, words, sizeof(words));

	if (size < 0)
		return -errno;
	return group_values_parse(group, words, (size_t)size / sizeof(*words)) ? 0 : -ENODATA;
}
