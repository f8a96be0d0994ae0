/* What a file's .debug_info says of an address, as libdw reads it. For a confined child. */
#ifndef NUMATOP_SYMBOLS_DEBUG_INFO_H
#define NUMATOP_SYMBOLS_DEBUG_INFO_H
#include <gelf.h>
#include <stdio.h>

struct debug_info;

/* NULL if it has none. It lasts as long as the child. */
struct debug_info *debug_info_open(Elf *elf);
/* These accept NULL, and write what symbols/symbols.h describes, or nothing. */
void debug_info_write_inlined(struct debug_info *info, uint64_t address, FILE *out);
void debug_info_write_member(struct debug_info *info, uint64_t address, FILE *out);
#endif
