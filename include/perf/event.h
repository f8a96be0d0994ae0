/* Opening and controlling perf events. Nothing else calls perf_event_open. */
#ifndef NUMATOP_PERF_EVENT_H
#define NUMATOP_PERF_EVENT_H
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * A period that never elapses. Events that may have to sample later are opened with it, because
 * the kernel retunes only sampling events.
 */
#define PERIOD_NEVER (1ULL << 56)
#define GROUP_MAX_EVENTS 6
#define GROUP_HEADER_WORDS 3
#define NO_EVENT (-1)

struct event_code {
	uint32_t type;
	uint64_t config, config1, config2;
	bool excludes_guests;
};

#define SOFTWARE_EVENT(id) ((struct event_code){ .type = PERF_TYPE_SOFTWARE, .config = (id) })

/* The values of a group, leader first. */
struct group_values {
	uint64_t enabled_ns, running_ns;
	size_t count;
	uint64_t values[GROUP_MAX_EVENTS];
};

/*
 * What all our events have in common: group reads and monotonic time stamps.
 * They never use `freq`, which restarts the tick on every nohz_full CPU, nor PERF_SAMPLE_PERIOD,
 * which makes a software event fire every time whatever its period.
 */
struct perf_event_attr event_attr(struct event_code code);

/* Returns a descriptor or -errno. */
int event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader_fd);
/* Accepts NO_EVENT, and leaves it in *@fd. */
void event_close(int *fd);

/* These return 0 or -errno. */
int event_enable(int fd);
int event_disable(int fd);
int event_set_period(int fd, uint64_t period);
int event_share_ring(int fd, int ring_owner_fd);
int event_id(int fd, uint64_t *id);
int event_read_group(int leader_fd, struct group_values *group);

/* Parses the layout that event_attr() asks for. False if it needs more than @word_count words. */
bool group_values_parse(struct group_values *group, const uint64_t *words, size_t word_count);
#endif
