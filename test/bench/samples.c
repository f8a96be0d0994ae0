/* Times the way from raw sample records to a profile, and the page ranges of a sparse mapping. */
#include "base/clock.h"
#include "base/util.h"
#include "live/sampling/profiler.h"
#include "platform/sampler.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	RECORDS = 1 << 16,
	BATCH_RECORDS = 2048, /* about what 48 CPUs give between two drains */
	ROUNDS = 100,
	THREADS = 64,
	LOAD_LOCATIONS = 200
};

#define SAMPLE_TYPE                                                                                \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |          \
	 PERF_SAMPLE_PHYS_ADDR)

struct raw_sample {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time, address, cpu, weight, source, physical;
};

static struct raw_sample records[RECORDS];

/* Of this process, so that its real mappings are looked up. */
static void make_records(void)
{
	static const uint64_t sources[] = { 0x1a00201042, 0x3a00100042, 0x600100842 };

	for (size_t i = 0; i < RECORDS; i++) {
		uint32_t thread = (uint32_t)random() % THREADS;

		records[i] = (struct raw_sample){
			.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(*records) },
			.ip = (uintptr_t)make_records + (uint64_t)random() % LOAD_LOCATIONS,
			.pid = (uint32_t)getpid(),
			.tid = 1 + thread,
			.time = i,
			.address = (uintptr_t)&records[random() % RECORDS],
			.cpu = thread,
			.weight = 50 + (uint64_t)random() % 500,
			.source = sources[random() % COUNT_OF(sources)],
			.physical = 4096,
		};
	}
}

static void add_record(struct batch *batch, const struct raw_sample *raw)
{
	struct sample sample = { .event = SAMPLED_LOAD, .memory_node = NO_NODE };
	struct record record;

	if (!record_decode(&record, &raw->header, SAMPLE_TYPE) ||
	    !pebs_sampler.decode(NULL, &record.sample, &sample.access))
		abort();
	sample.process.id = record.pid;
	sample.tid = record.tid;
	sample.cpu_node = record.cpu % 2;
	sample.ip = record.sample.ip;
	batch_add_sample(batch, record.time_ns, &sample);
}

static void time_samples(void)
{
	struct batch batch = { 0 };
	struct profiler profiler;
	struct profile *profile;
	uint64_t start_ns, kept = 0;
	struct error err;

	make_records();
	if (profiler_open(&profiler, NULL, &err) < 0)
		abort();
	start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	for (size_t done = 0; done < (size_t)RECORDS * ROUNDS;) {
		struct batch full;

		for (int i = 0; i < BATCH_RECORDS; i++)
			add_record(&batch, &records[done++ % RECORDS]);
		full = batch_take(&batch);
		profiler_add(&profiler, &full);
		batch_free(&full);
	}
	profile = profiler_take(&profiler, (struct task_key){ 0 });
	array_for_each(entry, &profile->entries)
		kept += entry->sum.samples;
	printf("%.1f million samples a second, into %zu cells (target: 5)\n",
	       (double)kept / 1e6 / seconds_of(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns),
	       profile->entries.count);
	profile_free(profile);
	profiler_close(&profiler);
}

static void time_sparse_mapping(void)
{
	const uint64_t size = 256 * GIB;
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct page_ranges ranges = { 0 };
	struct sysroot root;
	uint64_t start_ns;
	struct error err;

	if (map == MAP_FAILED || sysroot_open(&root, NULL, &err) < 0)
		abort();
	madvise(map, size, MADV_NOHUGEPAGE);
	for (uint64_t at = 0; at < size; at += GIB)
		memset(map + at, 1, MIB);
	start_ns = monotonic_ns();
	page_ranges_read(&ranges, &root, getpid(), (uintptr_t)map, (uintptr_t)map + size);
	printf("%zu of 256 ranges in a sparse 256 GiB mapping after %.0f ms (target: under 1000)\n",
	       ranges.count, seconds_of(monotonic_ns() - start_ns) * 1000);
	array_free(&ranges);
	sysroot_close(&root);
}

int main(void)
{
	time_samples();
	time_sparse_mapping();
	return 0;
}
