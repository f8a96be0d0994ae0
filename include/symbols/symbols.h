/*
 * Names for addresses. The profiled process controls the files that they come from, and we may be
 * root, so a file that is odd in any way gives no name. Calls may be slow. For one thread.
 * ELF files are parsed in child processes, which these calls reap: expect SIGCHLD.
 */
#ifndef NUMATOP_SYMBOLS_SYMBOLS_H
#define NUMATOP_SYMBOLS_SYMBOLS_H
#include "base/clock.h"
#include "host/maps.h"
#include "symbols/unwind_rule.h"

/* What those children are called, from their first moment. */
#define SYMBOLS_CHILD_NAME "numatop-symbols"

/* What a report waits for debuginfod, in all. */
#define DOWNLOADS_WAIT_NS (10 * NS_PER_S)

struct symbols;

/* The strings are untrusted, and valid until the next call. */
struct symbol {
	const char *name;   /* demangled; NULL for a function of which only the bounds are known */
	uint64_t offset;    /* of the address within it */
	uint64_t bytes;	    /* its size */
	const char *source; /* "file.c:12", or NULL */
};

/* An address in a process, or in a perf.data if there is a build id. */
struct mapped_address {
	pid_t pid;
	const char *build_id;
	const struct maps_entry *mapping;
	uint64_t address;
};

/* What a perf.data says of its kernel: the address of one symbol tells where it was loaded. */
struct recorded_kernel {
	char build_id[41], anchor[32];
	uint64_t anchor_address;
};

/* Borrows @root. */
struct symbols *symbols_open(const struct sysroot *root);
void symbols_close(struct symbols *symbols); /* accepts NULL */

enum kept_names {
	KEEP_NOTHING,
	KEEP_SYMBOLS,
	KEEP_SYMBOLS_AND_LINES
};

/* Gets hold of what names this mapping while the process still exists, but reads no symbol. */
void symbols_retain(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping);
/*
 * Closes the files of processes that have exited, which would keep their mounts busy. It first
 * reads what is to be @kept of them. Returns whether any file is still open.
 */
bool symbols_let_go(struct symbols *symbols, enum kept_names kept);
/* Lets go of what has not been used since the previous call. */
void symbols_trim(struct symbols *symbols);

/* From here on, calls may wait so long in all for debuginfod. At first they do not wait. */
void symbols_wait_for_downloads(struct symbols *symbols, uint64_t wait_ns);

/* These return false if nothing is known. Code outside a file is looked up in the JIT's files. */
bool symbols_find_code(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping,
		       uint64_t address, bool with_source, struct symbol *symbol);
/* @mapping holds the address or, for .bss, is the nearest mapping of a file below it. */
bool symbols_find_variable(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping,
			   uint64_t address, struct symbol *symbol);
bool symbols_find_kernel(struct symbols *symbols, uint64_t address, struct symbol *symbol);

/*
 * The same for a mapping that was recorded at another time or on another host. Names come only from
 * a file with @build_id, which is in lower-case hexadecimal.
 */
bool symbols_find_recorded_code(struct symbols *symbols, const char *build_id,
				const struct maps_entry *mapping, uint64_t address,
				struct symbol *symbol);
bool symbols_find_recorded_variable(struct symbols *symbols, const char *build_id,
				    const struct maps_entry *mapping, uint64_t address,
				    struct symbol *symbol);

bool symbols_find_recorded_kernel(struct symbols *symbols, const struct recorded_kernel *kernel,
				  uint64_t address, struct symbol *symbol);
/* @dump_path is the jitdump that the process had mapped, or NULL. */
bool symbols_find_recorded_jit(struct symbols *symbols, pid_t pid, const char *dump_path,
			       uint64_t address, struct symbol *symbol);

/*
 * The functions that were inlined at some code, from the innermost: for each a line with its name,
 * a tab, and the source line of its call. NULL if there is none.
 */
const char *symbols_find_inlined(struct symbols *symbols, const struct mapped_address *code);
/* The part of a variable, such as ".slots[2].hits", or NULL. */
const char *symbols_find_member(struct symbols *symbols, const struct mapped_address *data);
bool symbols_find_unwind_rule(struct symbols *symbols, const struct mapped_address *code,
			      struct unwind_rule *rule);

/* A JIT maps its dump as code, to tell profilers of it. */
bool mapping_is_jit_dump(const struct maps_entry *mapping);
/* The very file behind a mapping, whatever its name now means: a descriptor, or -ENOENT. */
int mapped_file_open(const struct sysroot *root, pid_t pid, const struct maps_entry *mapping);

/* The CPU time of this process, and of those children so far. For any thread. */
uint64_t own_cpu_ns(void);

/* Whether the optional libraries were there at build time. */
bool symbols_have_source_lines(void);
bool symbols_have_demangling(void);
/* Whether its library is installed. This loads it. */
bool symbols_have_debuginfod(void);
#endif
