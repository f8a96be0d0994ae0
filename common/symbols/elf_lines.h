/* DWARF line tables as ranges, each with a file's last name and a line. For a confined child. */
#ifndef NUMATOP_SYMBOLS_ELF_LINES_H
#define NUMATOP_SYMBOLS_ELF_LINES_H
#include "symbol_table.h"
#include <gelf.h>

/* Spoils @elf for other uses. Returns 0 or -errno. Either way, @lines is to be freed. */
int elf_lines_read(Elf *elf, struct symbol_table *lines);
#endif
