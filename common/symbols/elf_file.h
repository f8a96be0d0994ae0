/* An ELF file's headers. For a confined child. */
#ifndef NUMATOP_SYMBOLS_ELF_FILE_H
#define NUMATOP_SYMBOLS_ELF_FILE_H
#include "segments.h"
#include <gelf.h>

#define MAX_BUILD_ID_BYTES 64

struct build_id {
	char hex[2 * MAX_BUILD_ID_BYTES + 1];
};

/* False if the note is of something else. Safe outside the child. */
bool build_id_of_note(struct build_id *id, const GElf_Nhdr *note, const uint8_t *owner,
		      const uint8_t *bytes);

/* Whether it starts like one and is of a size that we read. Safe outside the child. */
bool elf_file_is_plausible(int fd);
/* Borrows @fd until elf_end(). NULL unless it is an executable or a shared object. */
Elf *elf_file_begin(int fd);
bool elf_file_read_segments(Elf *elf, struct segments *segments);
bool elf_file_read_build_id(Elf *elf, struct build_id *id);
bool elf_file_has_build_id(Elf *elf, const char *hex);

const char *elf_file_section_name(Elf *elf, Elf_Scn *section);
/* Whether it has contents, and they are within MAX_SECTION_BYTES even when decompressed. */
bool elf_file_section_is_readable(Elf_Scn *section);
/* The first readable section of that type and, unless it is NULL, that name. */
Elf_Scn *elf_file_section(Elf *elf, GElf_Word type, const char *name);
#endif
