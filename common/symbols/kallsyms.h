/* The kernel's functions, from /proc/kallsyms. */
#ifndef NUMATOP_SYMBOLS_KALLSYMS_H
#define NUMATOP_SYMBOLS_KALLSYMS_H
#include "base/sysroot.h"
#include "spans.h"

/* Leaves @functions empty if the file is missing or hides the addresses. */
void kallsyms_read(struct spans *functions, const struct sysroot *root);
#endif
