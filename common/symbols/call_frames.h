/* A file's .eh_frame, as libdw reads it. For a confined child. */
#ifndef NUMATOP_SYMBOLS_CALL_FRAMES_H
#define NUMATOP_SYMBOLS_CALL_FRAMES_H
#include "symbols/unwind_rule.h"
#include <gelf.h>
#include <stdbool.h>

struct call_frames;

/* NULL if it has none that we can follow. It lasts as long as the child. */
struct call_frames *call_frames_open(Elf *elf);
/* False if no rule covers @address, which is the linker's. */
bool call_frames_find(struct call_frames *frames, uint64_t address, struct unwind_rule *rule);
#endif
