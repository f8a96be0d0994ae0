/* Where functions start and end, which a stripped file still tells for the sake of unwinding. */
#ifndef NUMATOP_SYMBOLS_FUNCTION_BOUNDS_H
#define NUMATOP_SYMBOLS_FUNCTION_BOUNDS_H
#include "symbol_table.h"
#include <gelf.h>

/* Fills @bounds with those that @named lacks. Their names are empty. Returns 0 or -EFBIG. */
int function_bounds_read(Elf *elf, const struct symbol_table *named, struct symbol_table *bounds);
#endif
