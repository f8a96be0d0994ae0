/* The tables of one ELF file, and how a confined child makes them. A zeroed object is empty. */
#ifndef NUMATOP_SYMBOLS_OBJECT_H
#define NUMATOP_SYMBOLS_OBJECT_H
#include "segments.h"
#include "symbol_table.h"

enum object_part {
	OBJECT_SYMBOLS, /* with the segments */
	OBJECT_LINES,
	OBJECT_PARTS
};

struct object {
	struct segments segments;
	struct symbol_table functions, variables, lines;
};

struct object_source {
	const struct sysroot *root;
	int fd;
	int debug_root;	      /* the directory to take as "/" for a debug file; negative for none */
	const char *build_id; /* in hexadecimal: what the file must have, unless it is NULL */
};

/* Returns 0, -ENOSPC if it takes more than @room bytes, or -errno. Failure leaves it empty. */
int object_load(struct object *object, enum object_part part, const struct object_source *source,
		size_t room);
size_t object_bytes(const struct object *object);
void object_free(struct object *object);
#endif
