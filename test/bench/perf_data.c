/* perf_data SAMPLES FILE: makes up what `perf mem record -a` writes on a busy two-node server. */
#include "../unit/support/perf_writer.h"
#include "base/util.h"
#include <stdlib.h>

enum {
	CPUS_PER_NODE = 16,
	PROCESSES = 16,
	THREADS = 8, /* of each, like the next two */
	AREAS = 8,
	LOAD_LOCATIONS = 200,
	FIRST_PID = 1000,
	RING_SAMPLES = 1000, /* from each CPU in each round */
	SLICE_SAMPLES = 16,  /* that a thread gets before the next one runs */
	SAMPLE_GAP_NS = 250000,
};

#define CODE 0x400000
#define DATA 0x7f0000000000
#define AREA_BYTES GIB

static uint64_t below(uint64_t limit)
{
	return (uint64_t)random() % limit;
}

static void write_process(struct perf_writer *writer, int index)
{
	struct happening at = { .pid = FIRST_PID + index * THREADS, .address = CODE };
	char name[16];

	snprintf(name, sizeof(name), "server%d", index);
	for (at.tid = at.pid; at.tid < at.pid + THREADS; at.tid++)
		write_name(writer, at, name, false);
	at.tid = at.pid;
	write_mapping(writer, at, MIB, 0, "/opt/server");
	for (at.address = DATA; at.address < DATA + AREAS * AREA_BYTES; at.address += AREA_BYTES)
		write_mapping(writer, at, AREA_BYTES - MIB, 0, "//anon");
}

/* An instruction keeps to one area. A quarter of the loads from memory are remote. */
static void write_load(struct perf_writer *writer, struct happening at)
{
	static const struct {
		uint64_t source, cycles;
	} kinds[] = { { FROM_L1, 30 },		{ FROM_LFB, 80 },	  { FROM_L2, 30 },
		      { FROM_L3, 70 },		{ FROM_LOCAL_DRAM, 200 }, { FROM_LOCAL_DRAM, 200 },
		      { FROM_LOCAL_DRAM, 200 }, { FROM_REMOTE_DRAM, 400 } };
	uint64_t kind = below(COUNT_OF(kinds)), location = below(LOAD_LOCATIONS);
	uint64_t node = (uint64_t)at.cpu / CPUS_PER_NODE ^ (kinds[kind].source == FROM_REMOTE_DRAM);
	uint64_t offset = below(AREA_BYTES - MIB);

	at.ip = CODE + 16 * location;
	at.address = DATA + location % AREAS * AREA_BYTES + offset;
	at.physical = node * WRITTEN_NODE_BYTES + location % AREAS * AREA_BYTES + offset;
	at.source = kinds[kind].source;
	at.weight = kinds[kind].cycles + below(kinds[kind].cycles);
	write_sample(writer, at);
}

/* Sample @number of the file, which has each CPU's samples of a round side by side. */
static void place_sample(struct happening *at, uint64_t number)
{
	uint64_t ring = number / RING_SAMPLES, cpus = 2ULL * CPUS_PER_NODE;

	at->cpu = (int)(ring % cpus);
	at->time_ns = (1 + ring / cpus * RING_SAMPLES + number % RING_SAMPLES) * SAMPLE_GAP_NS +
		      below(SAMPLE_GAP_NS);
	if (number % SLICE_SAMPLES)
		return;
	at->pid = FIRST_PID + (int)below(PROCESSES) * THREADS;
	at->tid = at->pid + (int)below(THREADS);
}

int main(int argc, char **argv)
{
	const struct perf_event_attr event = memory_event();
	struct perf_writer writer = { .out = argc == 3 ? fopen(argv[2], "w") : NULL,
				      .events = &event,
				      .event_count = 1,
				      .nodes = 2,
				      .cpus_per_node = CPUS_PER_NODE };
	struct happening at = { 0 };

	if (!writer.out)
		return 1;
	writer_begin(&writer);
	for (int i = 0; i < PROCESSES; i++)
		write_process(&writer, i);
	for (uint64_t i = 0, count = strtoull(argv[1], NULL, 10); i < count; i++) {
		if (i % (2ULL * CPUS_PER_NODE * RING_SAMPLES) == 0)
			write_round(&writer);
		place_sample(&at, i);
		write_load(&writer, at);
	}
	writer_end(&writer);
	return fclose(writer.out) != 0;
}
