/*
 * Wakes the collector at a CPU's next fork, exec or exit, so that it need not keep looking for
 * them. A CPU's own ring cannot do that, because it has one watermark for all its records.
 */
#ifndef NUMATOP_LIVE_COUNTING_BIRTH_ALARM_H
#define NUMATOP_LIVE_COUNTING_BIRTH_ALARM_H
#include "perf/ring.h"

/* A zeroed one is closed. */
struct birth_alarm {
	struct ring ring;
	int fd;
};

/* It is then set. Returns 0 or -errno. */
int birth_alarm_open(struct birth_alarm *alarm, int cpu, int epoll_fd);
void birth_alarm_close(struct birth_alarm *alarm);
/* It rings once, and then stays silent until it is set again. */
void birth_alarm_set(struct birth_alarm *alarm);
/* A closed one may have missed something, and so counts as having rung. */
bool birth_alarm_has_rung(struct birth_alarm *alarm);
#endif
