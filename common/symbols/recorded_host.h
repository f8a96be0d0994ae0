/* The kernel and the JIT code of a perf.data, from what this host still has of them. */
#ifndef NUMATOP_SYMBOLS_RECORDED_HOST_H
#define NUMATOP_SYMBOLS_RECORDED_HOST_H
#include "base/idmap.h"
#include "jit_map.h"
#include "symbol_table.h"
#include "symbols/symbols.h"

/* Zero it and set the root. */
struct recorded_host {
	const struct sysroot *root;
	struct symbol_table kernel;
	uint64_t relocation; /* from a recorded address to that in the table */
	bool has_tried_kernel;
	struct idmap jit_maps; /* by PID */
	size_t jit_bytes;
};

/* Replaces *@address with its place in the table, which may be empty. */
const struct symbol_table *recorded_host_kernel(struct recorded_host *host,
						const struct recorded_kernel *kernel,
						uint64_t *address);
const struct jit_entry *recorded_host_find_jit(struct recorded_host *host, pid_t pid,
					       const char *dump_path, uint64_t address);
void recorded_host_free(struct recorded_host *host);
#endif
