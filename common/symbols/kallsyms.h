/* The kernel's functions, from /proc/kallsyms. */
#ifndef NUMATOP_SYMBOLS_KALLSYMS_H
#define NUMATOP_SYMBOLS_KALLSYMS_H
#include "base/sysroot.h"
#include "symbol_table.h"

/* Leaves @functions empty if the file is missing or hides the addresses. */
void kallsyms_read(struct symbol_table *functions, const struct sysroot *root);
#endif
