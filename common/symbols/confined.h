/*
 * Runs a parser in a copy of this process, with bounded memory and time. No check of
 * the input bounds libelf, libdw or a demangler: a few bytes can cost them gigabytes or years,
 * libdw exits when memory runs out, and the file can change after the check. A child that runs out
 * ends at once, and runs none of its parent's cleanups.
 */
#ifndef NUMATOP_SYMBOLS_CONFINED_H
#define NUMATOP_SYMBOLS_CONFINED_H
#include "base/sysroot.h"
#include "symbol_table.h"

/* Runs in the child, and sends its results to @out. It must take no lock, so not log. */
typedef void confined_fn(const void *context, int out);

struct confined_job {
	confined_fn *run;
	const void *context;
	int files[3]; /* stay open there beside the sysroot; negative for none */
	uint64_t max_bytes, max_ms;
};

struct confined {
	pid_t pid;
	int socket;
	uint64_t deadline_ns;
	uint64_t cpu_ns; /* that has been added to ours */
};

/* Returns 0, after which confined_end() is due, or -errno. */
int confined_start(struct confined *child, const struct sysroot *root,
		   const struct confined_job *job);
void confined_end(struct confined *child);

/* These return 0, -ETIMEDOUT, or -ENODATA if the child ended first. */
int confined_ask(struct confined *child, const void *query, size_t size, uint64_t max_ms);
int confined_receive(struct confined *child, void *data, size_t size);
/* Takes its size from *@room, or returns -ENOSPC. Either way, @table is to be freed. */
int confined_receive_symbol_table(struct confined *child, struct symbol_table *table, size_t *room);

/* For the child. */
void confined_send(int out, const void *data, size_t size);
void confined_send_symbol_table(int out, const struct symbol_table *table);
/* False once the parent has no more queries. */
bool confined_await(int socket, void *query, size_t size);
/* Once its files are open: gives up root's rights, and the means to open another file. */
bool confined_lock_down(void);
#endif
