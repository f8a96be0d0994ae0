/* The kernel's functions, from /proc/kallsyms. */
#ifndef NUMATOP_SYMBOLS_KALLSYMS_H
#define NUMATOP_SYMBOLS_KALLSYMS_H
#include "base/sysroot.h"
#include "symbol_table.h"

/* A symbol whose address tells where the kernel was loaded. */
struct kallsyms_anchor {
	const char *name;
	uint64_t address;
};

/*
 * Closes @file. Leaves @functions empty if that is NULL or hides the addresses. With an @anchor,
 * which it fills in, modules are left out, because they move by themselves.
 */
void kallsyms_read(struct symbol_table *functions, FILE *file, struct kallsyms_anchor *anchor);
#endif
