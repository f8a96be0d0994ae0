/* Finds the very file behind a mapping, although its name may now mean another or none. */
#ifndef NUMATOP_SYMBOLS_MAPPED_FILE_H
#define NUMATOP_SYMBOLS_MAPPED_FILE_H
#include "symbols/symbols.h"

/* A copy of the vDSO that 64-bit processes share with us. Returns a descriptor or -errno. */
int mapped_file_open_vdso(void);
bool process_is_gone(const struct sysroot *root, pid_t pid);
#endif
