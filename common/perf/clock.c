#include "perf/clock.h"

#include "base/clock.h"
#include "perf/record.h"
#include "perf/ring.h"
#include <sys/mman.h>
#include <unistd.h>

/* Nothing reads that clock for a program, but the sample of a page fault is stamped by it. */
static void time_a_fault(int fd, struct ring *ring, volatile char *page, int64_t *offset_ns)
{
	const struct perf_event_header *raw;
	uint64_t before_ns, after_ns;
	struct record record;

	event_enable(fd);
	before_ns = monotonic_ns();
	*page = 1;
	after_ns = monotonic_ns();
	for (ring_refresh(ring); (raw = ring_peek(ring)); ring_consume(ring, raw))
		if (record_decode(&record, raw, PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR) &&
		    record.kind == RECORD_SAMPLE && record.sample.address == (uintptr_t)page &&
		    (!*offset_ns || after_ns - before_ns < NS_PER_MS))
			*offset_ns = (int64_t)(record.time_ns - before_ns);
}

void perf_clock_measure(int64_t *offset_ns)
{
	struct perf_event_attr attr = event_attr(SOFTWARE_EVENT(PERF_COUNT_SW_PAGE_FAULTS));
	size_t page_bytes = (size_t)getpagesize();
	char *page =
		mmap(NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ring ring = { 0 };
	int fd;

	if (page == MAP_FAILED)
		return;
	attr.use_clockid = attr.clockid = 0;
	attr.sample_period = attr.disabled = attr.exclude_kernel = attr.exclude_hv = 1;
	attr.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	fd = event_open(&attr, 0, -1, NO_EVENT);
	if (fd >= 0 && !ring_open(&ring, fd, page_bytes))
		time_a_fault(fd, &ring, page, offset_ns);
	ring_close(&ring);
	if (fd >= 0)
		event_close(&fd);
	munmap(page, page_bytes);
}
