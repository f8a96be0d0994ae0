/* What naming addresses may cost, whatever the processes do. docs/limits.md lists these. */
#ifndef NUMATOP_SYMBOLS_BOUNDS_H
#define NUMATOP_SYMBOLS_BOUNDS_H
#include "base/util.h"

/* Of one file. */
#define MAX_ELF_BYTES (16 * GIB)
#define MAX_SECTION_BYTES (256 * MIB) /* after decompression */
#define MAX_TABLE_BYTES (128 * MIB)   /* its functions, its variables or its lines */
#define MAX_SEGMENTS 64
#define MAX_NAME_BYTES 1024 /* with the NUL; longer names are truncated */
#define MAX_JIT_FILE_BYTES (256 * MIB)
#define MAX_JIT_MAP_BYTES (64 * MIB) /* in memory */

/* Of the process that parses one. */
#define MAX_PARSE_BYTES GIB
#define MAX_PARSE_MS 20000
#define MAX_ANSWER_BYTES (16 * KIB) /* to one query */
#define MAX_DEMANGLE_MS 500	    /* of CPU time, for one name */

/* Of all that is kept. */
#define MAX_HELD_FILES 64
#define MAX_HELPERS 8
#define MAX_ANSWERS_BYTES (32 * MIB)
#define MAX_OBJECTS 4096
#define MAX_BINDINGS 65536
#define MAX_OBJECTS_BYTES (256 * MIB)
#define MAX_JIT_MAPS 4096
#define MAX_JIT_MAPS_BYTES (128 * MIB)
#endif
