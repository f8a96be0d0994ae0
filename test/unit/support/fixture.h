/* cmocka, and a made-up /proc and /sys for a test to read. */
#ifndef NUMATOP_TEST_FIXTURE_H
#define NUMATOP_TEST_FIXTURE_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/sysroot.h"

#define PMUS "sys/bus/event_source/devices/"

struct machine;

struct fixture {
	char directory[64];
	struct sysroot root;
};

/* They make *@state an empty fixture, and remove it. */
int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Also makes the directories on the way. */
void fixture_write(const struct fixture *fixture, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void fixture_link(const struct fixture *fixture, const char *path, const char *target);
void fixture_remove(const struct fixture *fixture, const char *path);

struct fake_task {
	int pid, tid;
	const char *name;
	int threads;
	int start_ticks, cpu_ticks, cpu;
	bool has_exited;
};

/* Writes the thread's stat file. */
void fixture_task(const struct fixture *fixture, struct fake_task task);
/* Gives the first CPU these lines in /proc/cpuinfo, and then reads the machine. */
void fixture_probe(const struct fixture *fixture, struct machine *machine, const char *cpuinfo,
		   const char *online);

void expect_within(const char *text, const char *part);
#endif
