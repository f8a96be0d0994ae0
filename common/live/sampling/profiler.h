/* Turns batches into profiles. It reads /proc and waits for mmap locks, so it is for a worker. */
#ifndef NUMATOP_LIVE_SAMPLING_PROFILER_H
#define NUMATOP_LIVE_SAMPLING_PROFILER_H
#include "address_recovery.h"
#include "page_lookup.h"
#include "proc_maps.h"
#include "symbols/symbols.h"

/* Told of each mapping with code in it when it gets its first sample of an interval. */
typedef void (*code_mapping_fn)(void *context, pid_t pid, const struct maps_entry *mapping);

struct profiler {
	struct sysroot root;
	struct proc_maps maps;
	struct page_lookup page_lookup;
	struct address_recovery address_recovery;
	struct batch stalls; /* of the last batch, whose pages are looked up once more */
	struct object_table objects;
	struct code_reader tracker_reader;
	struct symbols *symbols; /* for unwinding, which cannot wait for the symbolizer */
	struct aggregator aggregator;
	struct backlog backlog;
	code_mapping_fn on_code_mapping;
	void *context;
	uint64_t taken_ns;
};

/* @sysroot is NULL for this machine. Whatever the result, @profiler is to be closed. */
int profiler_open(struct profiler *profiler, const char *sysroot, struct error *err);
void profiler_close(struct profiler *profiler);
/* Frees what it can work out again, for a time without samples. */
void profiler_rest(struct profiler *profiler);

/* The caller may change the aggregator's settings between batches. */
void profiler_add(struct profiler *profiler, struct batch *batch);
/*
 * Ends the interval, with every mapping of @focus unless its id is 0. The caller frees the profile.
 */
struct profile *profiler_take(struct profiler *profiler, struct task_key focus);
#endif
