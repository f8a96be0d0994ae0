#include "birth_alarm.h"

#include "live/wakeups.h"
#include "perf/event.h"
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

/* For one record about a task, and the LOST record before it. A full ring wakes nobody. */
#define ROOM_BYTES 64

int birth_alarm_open(struct birth_alarm *alarm, int cpu, int epoll_fd)
{
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET, .data.u32 = WAKEUP_BIRTH };
	struct perf_event_attr attr = event_attr(SOFTWARE_EVENT(PERF_COUNT_SW_DUMMY));
	int rc;

	attr.sample_id_all = 0;
	attr.task = attr.comm = attr.watermark = attr.wakeup_watermark = 1;
	alarm->fd = event_open(&attr, -1, cpu, NO_EVENT);
	if (alarm->fd < 0)
		return alarm->fd;
	rc = ring_open(&alarm->ring, alarm->fd, (size_t)getpagesize());
	if (!rc && epoll_ctl(epoll_fd, EPOLL_CTL_ADD, alarm->fd, &wakeup))
		rc = -errno;
	if (!rc) {
		birth_alarm_set(alarm);
		return 0;
	}
	ring_close(&alarm->ring);
	close(alarm->fd);
	return rc;
}

void birth_alarm_close(struct birth_alarm *alarm)
{
	if (alarm->ring.control)
		close(alarm->fd);
	ring_close(&alarm->ring);
}

void birth_alarm_set(struct birth_alarm *alarm)
{
	if (alarm->ring.control)
		ring_skip_all(&alarm->ring, ROOM_BYTES);
}

bool birth_alarm_has_rung(struct birth_alarm *alarm)
{
	return !alarm->ring.control || ring_refresh(&alarm->ring);
}
