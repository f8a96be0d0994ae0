/* The functions and variables of an ELF file. For a confined child. */
#ifndef NUMATOP_SYMBOLS_ELF_SYMBOLS_H
#define NUMATOP_SYMBOLS_ELF_SYMBOLS_H
#include "symbol_table.h"
#include <gelf.h>

/* From .symtab, else .dynsym. Returns 0 or -errno. Either way, the tables are to be freed. */
int elf_symbols_read(Elf *elf, struct symbol_table *functions, struct symbol_table *variables);
#endif
