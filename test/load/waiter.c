/*
 * waiter: takes its own mmap lock over and over, beside an address space that is slow to walk.
 * It prints "ready", and after SIGTERM the longest time that it slept for the lock, in
 * microseconds.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Each page has a page table to itself, and those take 400 MB. */
#define STRIDE_BYTES (2UL << 20)
#define PAGES 100000UL
#define ROUNDS_PER_PAUSE 500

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

/* Losing the CPU is no wait for the lock, so only a turn that slept counts. */
static long wait_us(char *page)
{
	long slept = sleeps(), began_us = now_us(), took_us;

	mprotect(page, 1, PROT_READ);
	mprotect(page, 1, PROT_READ | PROT_WRITE);
	took_us = now_us() - began_us;
	return sleeps() > slept ? took_us : 0;
}

int main(void)
{
	char *map = mmap(NULL, PAGES * STRIDE_BYTES, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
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
		long waited_us = wait_us(map);

		worst_us = waited_us > worst_us ? waited_us : worst_us;
		if (round % ROUNDS_PER_PAUSE == 0)
			usleep(4000);
	}
	printf("%ld\n", worst_us);
	return 0;
}
