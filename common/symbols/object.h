/* The tables of one ELF file, and how a confined child makes them. A zeroed object is empty. */
#ifndef NUMATOP_SYMBOLS_OBJECT_H
#define NUMATOP_SYMBOLS_OBJECT_H
#include "confined.h"
#include "downloads.h"
#include "elf_file.h"

enum object_part {
	OBJECT_SYMBOLS, /* with the outline */
	OBJECT_LINES,
	OBJECT_PARTS
};

/* It comes from the child as it is. */
struct object_outline {
	struct segments segments;
	struct build_id id;
	uint8_t has_debug_info;
};

struct object {
	struct object_outline outline;
	struct symbol_table functions, unnamed_functions, variables, lines;
	enum {
		DOWNLOAD_DUE,
		DOWNLOAD_IN_USE,
		DOWNLOAD_NONE
	} download;
	/* For helpers.c: */
	uint64_t serial;
	bool helper_has_failed[2];
};

/* What a child reads. A descriptor that is negative is none. */
struct object_source {
	const struct sysroot *root;
	int fd;
	int debug_root;	      /* the directory to take as "/" for a debug file */
	int download;	      /* a debug file from a server */
	const char *path;     /* of the file in that directory, or NULL */
	const char *build_id; /* in hexadecimal: what the file must have, unless it is NULL */
};

/* Closes the debug root and the download. */
void object_source_close(const struct object_source *source);
/* Starts a child that calls @run with @source. */
int object_source_start(const struct object_source *source, confined_fn *run,
			struct confined *child);
/* For that child. NULL if it is not the file that is wanted. */
Elf *object_source_begin(const struct object_source *source);

/* Returns 0, -ENOSPC if it takes more than @room bytes, or -errno. Failure leaves it empty. */
int object_load(struct object *object, enum object_part part, const struct object_source *source,
		size_t room);
/* True once, when a debug file that it lacked has arrived. It is then to be loaded anew. */
bool object_gets_download(struct object *object, struct downloads *downloads);
/* That file, or a negative number. */
int object_open_download(const struct object *object, struct downloads *downloads);
size_t object_bytes(const struct object *object);
void object_free(struct object *object);
#endif
