/* The ways from a stripped file to what was stripped from it. For a confined child. */
#ifndef NUMATOP_SYMBOLS_DEBUG_FILE_H
#define NUMATOP_SYMBOLS_DEBUG_FILE_H
#include "object.h"
#include <gelf.h>

/* These take a build id, and the same without its first two digits. */
#define DEBUG_FILE_FORMAT "/usr/lib/debug/.build-id/%.2s/%s.debug"
/* The same between the home directory and the name of a part: "elf", "debug" or "kallsyms". */
#define PERF_CACHE_FORMAT "%s/.debug/.build-id/%.2s/%s/%s"

/*
 * @elf if it has that section, else a debug file of it that has, else NULL. What is opened lasts as
 * long as the child.
 */
Elf *debug_file_with(Elf *elf, const struct object_source *source, GElf_Word type,
		     const char *name);
/* The MiniDebugInfo inside @elf, with the functions that its .dynsym lacks; or NULL. */
Elf *debug_file_embedded(Elf *elf);
#endif
