/* Occupies hardware counters on one CPU, as the NMI watchdog or another profiler would. */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

#define MAX_COUNT 64
#define ALL_TASKS (-1)
#define NO_GROUP (-1)

static int open_cycles(int cpu, int group_fd, bool pinned)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = pinned,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, ALL_TASKS, cpu, group_fd, 0);

	if (fd < 0)
		err(EXIT_FAILURE, "cannot open a counter on CPU %d", cpu);
	return fd;
}

static void hold_pinned(int cpu, long count)
{
	for (long held = 0; held < count; held++) {
		uint64_t value;

		/* A pinned event that found no counter opens, and then reads as end of file. */
		if (read(open_cycles(cpu, NO_GROUP, true), &value, sizeof(value)) <= 0)
			errx(EXIT_FAILURE, "CPU %d has only %ld counters to pin", cpu, held);
	}
}

static void hold_flexible(int cpu, long count)
{
	int leader = open_cycles(cpu, NO_GROUP, false);

	for (long held = 1; held < count; held++)
		open_cycles(cpu, leader, false);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 4 ? argv[3] : "pinned";
	const bool pinned = strcmp(mode, "pinned") == 0;
	long count;
	int cpu;

	if (argc < 3 || argc > 4 || (!pinned && strcmp(mode, "flexible") != 0))
		errx(EXIT_USAGE, "usage: counterhog CPU COUNT [pinned|flexible]");
	cpu = parse_cpu(argv[1]);
	count = parse_number("COUNT", argv[2], 1, MAX_COUNT);
	if (pinned)
		hold_pinned(cpu, count);
	else
		hold_flexible(cpu, count);
	puts("ready");
	fflush(stdout);
	for (;;)
		pause();
}
