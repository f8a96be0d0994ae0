/* An ELF file's headers, and the way to its debug file. For a confined child. */
#ifndef NUMATOP_SYMBOLS_ELF_FILE_H
#define NUMATOP_SYMBOLS_ELF_FILE_H
#include "segments.h"
#include <gelf.h>

/* Takes a build id, and the same without its first two digits. */
#define DEBUG_FILE_FORMAT "/usr/lib/debug/.build-id/%.2s/%s.debug"

/* Whether it starts like one and is of a size that we read. Safe outside the child. */
bool elf_file_is_plausible(int fd);
/* Borrows @fd until elf_end(). NULL unless it is an executable or a shared object. */
Elf *elf_file_begin(int fd);
bool elf_file_read_segments(Elf *elf, struct segments *segments);
bool elf_file_has_build_id(Elf *elf, const char *hex);

const char *elf_file_section_name(Elf *elf, Elf_Scn *section);
/* Whether it has contents, and they are within MAX_SECTION_BYTES even when decompressed. */
bool elf_file_section_is_readable(Elf_Scn *section);
/* The first readable section of that type and, unless it is NULL, that name. */
Elf_Scn *elf_file_section(Elf *elf, GElf_Word type, const char *name);

/*
 * The file with @elf's build id under /usr/lib/debug in the root @directory, or NULL.
 * Its descriptor lasts as long as the child.
 */
Elf *elf_file_begin_debug(Elf *elf, const struct sysroot *root, int directory);
#endif
