/* Turns structs into tagged fields and back, by tables that describe them. */
#ifndef NUMATOP_RECORDING_WIRE_H
#define NUMATOP_RECORDING_WIRE_H
#include "base/bytes.h"
#include "base/limits.h"
#include <stddef.h>

enum wire_kind {
	WIRE_UNSIGNED,
	WIRE_SIGNED,
	WIRE_CHARS,   /* an array that holds a string */
	WIRE_TEXT,    /* an allocated string, or NULL */
	WIRE_RECORD,  /* a struct */
	WIRE_POINTER, /* to an allocated struct, or NULL */
	WIRE_LIST,    /* an ARRAY of structs */
};

/* A table of them has ascending tags from 1 to 255, and ends with a tag of 0. */
struct wire_field {
	unsigned int tag;
	enum wire_kind kind;
	size_t offset, size; /* the size is that of what a pointer or a list refers to */
	uint64_t limit;	     /* a number, or a list's length, is below it; 0: any */
	const struct wire_field *fields;
	uint64_t fallback; /* 1 + what a number past the limit stands for; 0 if it is bad */
	const char *items; /* what a list is of, in words */
};

/* These describe members of the type that OWNER is defined as. */
#define MEMBER(name) (((OWNER *)0)->name) /* NOLINT(bugprone-macro-parentheses) */
#define BELOW(tag, name, limit)                                                                    \
	{                                                                                          \
		tag, (typeof(MEMBER(name)))-1 < 1 ? WIRE_SIGNED : WIRE_UNSIGNED,                   \
			offsetof(OWNER, name), sizeof(MEMBER(name)), limit                         \
	}
/* A later release may have more values. */
#define ENUM(tag, name, limit, fallback)                                                           \
	{                                                                                          \
		tag, WIRE_UNSIGNED, offsetof(OWNER, name), sizeof(MEMBER(name)), limit, NULL,      \
			(fallback) + 1                                                             \
	}
#define NUMBER(tag, name) BELOW(tag, name, 0)
/* The bits of a double from 0 to 2^128 are a number below this, and those of no other are. */
#define REAL_LIMIT ((1023ULL + 128) << 52)
#define REAL(tag, name)                                                                            \
	{                                                                                          \
		tag, WIRE_UNSIGNED, offsetof(OWNER, name), sizeof(double), REAL_LIMIT              \
	}
#define FLAG(tag, name)                                                                            \
	{                                                                                          \
		tag, WIRE_UNSIGNED, offsetof(OWNER, name), sizeof(bool), 2                         \
	}
#define CHARS(tag, name)                                                                           \
	{                                                                                          \
		tag, WIRE_CHARS, offsetof(OWNER, name), sizeof(MEMBER(name))                       \
	}
#define TEXT(tag, name)                                                                            \
	{                                                                                          \
		tag, WIRE_TEXT, offsetof(OWNER, name)                                              \
	}
#define RECORD(tag, name, fields)                                                                  \
	{                                                                                          \
		tag, WIRE_RECORD, offsetof(OWNER, name), 0, 0, fields                              \
	}
#define POINTER(tag, name, fields)                                                                 \
	{                                                                                          \
		tag, WIRE_POINTER, offsetof(OWNER, name), sizeof(*MEMBER(name)), 0, fields         \
	}
#define LIST(tag, name, fields, most, what)                                                        \
	{                                                                                          \
		tag, WIRE_LIST, offsetof(OWNER, name), sizeof(*MEMBER(name).items), (most) + 1,    \
			fields, 0, what                                                            \
	}

/* Appends to @out. Returns 0, -ENOMEM, or -E2BIG with *@passed set. */
int wire_encode(struct bytes *out, const struct wire_field *fields, const void *record,
		struct limit *passed);
/*
 * Fills a zeroed @record, allocating at most @most_bytes. Returns -EBADMSG, or as wire_encode().
 * Either way, @record is to be freed.
 */
int wire_decode(void *record, const struct wire_field *fields, const uint8_t *bytes, size_t size,
		size_t most_bytes, struct limit *passed);
#endif
