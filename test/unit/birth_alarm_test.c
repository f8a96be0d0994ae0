/* The alarm for new tasks, against the running kernel. */
#include "support/fixture.h"

#include "host/allowance.h"
#include "live/counting/birth_alarm.h"
#include <sched.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

static void fork_children(int count)
{
	while (count--) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		assert_int_equal(waitpid(child, NULL, 0), child);
	}
}

/* Other programs may ring it too, so nothing here expects silence from one that is set. */
static void it_rings_once_each_time_that_it_is_set(void **state)
{
	int cpu = sched_getcpu(), epoll_fd = epoll_create1(0);
	struct birth_alarm alarm = { 0 };
	struct epoll_event woken;

	(void)state;
	assert_true(birth_alarm_has_rung(&alarm));
	if (run_on_cpu(cpu) < 0 || birth_alarm_open(&alarm, cpu, epoll_fd) < 0)
		skip();
	/* More rounds than fit the ring. */
	for (int round = 0; round < 100; round++) {
		fork_children(3);
		assert_int_equal(epoll_wait(epoll_fd, &woken, 1, 60000), 1);
		assert_true(birth_alarm_has_rung(&alarm));
		assert_in_range(alarm.ring.head - alarm.ring.tail, 1, 63);
		birth_alarm_set(&alarm);
	}
	birth_alarm_close(&alarm);
	close(epoll_fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_rings_once_each_time_that_it_is_set),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
