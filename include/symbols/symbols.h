/*
 * Names for addresses. The profiled process controls the files that they come from, and we may be
 * root, so a file that is odd in any way gives no name. Calls may be slow. For one thread.
 * Each ELF file is parsed in a short-lived child process, which the call reaps: expect SIGCHLD.
 */
#ifndef NUMATOP_SYMBOLS_SYMBOLS_H
#define NUMATOP_SYMBOLS_SYMBOLS_H
#include "host/maps.h"

/* What those children are called, from their first moment. */
#define SYMBOLS_CHILD_NAME "numatop-symbols"

struct symbols;

/* The strings are untrusted, and valid until the next call. */
struct symbol {
	const char *name;   /* demangled */
	uint64_t offset;    /* of the address within it */
	const char *source; /* "file.c:12", or NULL */
};

/* Borrows @root. */
struct symbols *symbols_open(const struct sysroot *root);
void symbols_close(struct symbols *symbols); /* accepts NULL */

/* Gets hold of what names this mapping while the process still exists, but reads no symbol. */
void symbols_retain(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping);
/* Lets go of what has not been used since the previous call. */
void symbols_trim(struct symbols *symbols);

/* These return false if there is no name. Code outside a file is looked up in perf-PID.map. */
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

/* The very file behind a mapping, whatever its name now means: a descriptor, or -ENOENT. */
int mapped_file_open(const struct sysroot *root, pid_t pid, const struct maps_entry *mapping);

/* Whether the optional libraries were there at build time. */
bool symbols_have_source_lines(void);
bool symbols_have_demangling(void);
#endif
