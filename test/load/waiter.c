/*
 * waiter: takes its own mmap lock over and over, beside an address space that is slow to walk.
 * It prints "ready", and after SIGTERM the longest time that it slept for the lock, in
 * microseconds.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Each page has a page table to itself, and those take 400 MB. */
#define STRIDE_BYTES (2UL << 20)
#define PAGES 100000UL
#define ROUNDS_PER_PAUSE 20

static volatile sig_atomic_t is_stopped;

static void stop(int signal_number)
{
	is_stopped = signal_number;
}

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static long sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* The time that it has spent waiting for a CPU is the second number. */
static long queued_us(int schedstat_fd)
{
	char text[64] = "", *at;

	if (pread(schedstat_fd, text, sizeof(text) - 1, 0) < 0)
		err(2, "schedstat");
	at = strchrnul(text, ' ');
	return strtol(at, NULL, 10) / 1000;
}

/* Only a turn that slept has waited for the lock. */
static long wait_us(char *page, int schedstat_fd)
{
	long slept = sleeps(), queued_before_us = queued_us(schedstat_fd), began_us = now_us(),
	     took_us;

	mprotect(page, 1, PROT_READ);
	mprotect(page, 1, PROT_READ | PROT_WRITE);
	took_us = now_us() - began_us;
	return sleeps() > slept ? took_us - (queued_us(schedstat_fd) - queued_before_us) : 0;
}

int main(void)
{
	char *map = mmap(NULL, PAGES * STRIDE_BYTES, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int schedstat_fd = open("/proc/self/schedstat", O_RDONLY);
	long worst_us = 0;

	if (map == MAP_FAILED)
		err(2, "mmap");
	madvise(map, PAGES * STRIDE_BYTES, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < PAGES; i++)
		map[i * STRIDE_BYTES] = 1;
	signal(SIGTERM, stop);
	puts("ready");
	fflush(stdout);
	for (long round = 1; !is_stopped; round++) {
		long waited_us = wait_us(map, schedstat_fd);

		worst_us = waited_us > worst_us ? waited_us : worst_us;
		if (round % ROUNDS_PER_PAUSE == 0)
			usleep(500);
	}
	printf("%ld\n", worst_us);
	return 0;
}
