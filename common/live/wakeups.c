#include "live/wakeups.h"

#include "base/clock.h"
#include "base/util.h"
#include "live/counting/per_cpu.h"
#include <sys/epoll.h>

/* A shorter one would cost as much as the wake-up that it saves. */
#define SHORTEST_NAP_NS (200 * NS_PER_US)

bool wakeups_wait(struct per_cpu *system, int epoll_fd, uint64_t deadline_ns)
{
	struct epoll_event woken[256];

	for (;;) {
		int count = epoll_wait(epoll_fd, woken, COUNT_OF(woken), ms_until(deadline_ns));
		bool has_work = count <= 0, has_samples = false;

		for (int i = 0; i < count; i++) {
			uint32_t cause = woken[i].data.u32;

			has_samples |= cause == WAKEUP_SAMPLES;
			has_work = has_work || cause < WAKEUP_FIRST_CPU || !system ||
				   per_cpu_is_filling(system, (int)(cause - WAKEUP_FIRST_CPU));
		}
		if (has_work || monotonic_ns() >= deadline_ns)
			return has_samples;
		if (per_cpu_nap_ns(system) >= SHORTEST_NAP_NS) {
			struct timespec nap = timespec_of(per_cpu_nap_ns(system));

			nanosleep(&nap, NULL);
		}
	}
}
