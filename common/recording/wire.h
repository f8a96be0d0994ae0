/* Turns structs into tagged fields and back, by tables that describe them. */
#ifndef NUMATOP_RECORDING_WIRE_H
#define NUMATOP_RECORDING_WIRE_H
#include "base/bytes.h"
#include "base/limits.h"
#include "base/util.h"
#include <stddef.h>

enum wire_kind {
	WIRE_NONE, /* the tag is free */
	WIRE_UNSIGNED,
	WIRE_SIGNED,
	WIRE_CHARS,   /* an array that holds a string */
	WIRE_TEXT,    /* an allocated string, or NULL */
	WIRE_RECORD,  /* a struct */
	WIRE_POINTER, /* to an allocated struct, or NULL */
	WIRE_LIST,    /* an ARRAY of structs */
};

/* A table of them is indexed by tag, from 1 to 255. */
struct wire_field {
	enum wire_kind kind;
	size_t offset, size; /* the size is that of what a pointer or a list refers to */
	uint64_t limit;	     /* a number, or a list's length, is below it; 0: any */
	uint64_t fallback;   /* 1 + what a number past the limit stands for; 0 if it is bad */
	const struct wire_field *fields; /* of a struct */
	size_t tags;
	const char *items; /* what a list is of, in words */
};

/* The bits of a double from 0 to 2^128 are a number below this, and those of no other are. */
#define REAL_LIMIT ((1023ULL + 128) << 52)

/* These give a table's row for a member of the type that OWNER is defined as. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MEMBER(name) (((OWNER *)0)->name)
#define KIND_OF(name) _Generic(&MEMBER(name), \
	int16_t *: WIRE_SIGNED, int32_t *: WIRE_SIGNED, int64_t *: WIRE_SIGNED, \
	char **: WIRE_TEXT, const char **: WIRE_TEXT, char (*)[sizeof(MEMBER(name))]: WIRE_CHARS, \
	default: WIRE_UNSIGNED)
#define BELOW(tag, name, limit) \
	[tag] = { KIND_OF(name), offsetof(OWNER, name), sizeof(MEMBER(name)), limit }
#define VALUE(tag, name) \
	BELOW(tag, name, _Generic(MEMBER(name), bool: 2, double: REAL_LIMIT, default: 0))
/* A later release may have more values. */
#define ENUM(tag, name, limit, fallback) \
	[tag] = { WIRE_UNSIGNED, offsetof(OWNER, name), sizeof(MEMBER(name)), limit, (fallback) + 1 }
#define RECORD(tag, name, fields) \
	[tag] = { WIRE_RECORD, offsetof(OWNER, name), 0, 0, 0, fields, COUNT_OF(fields) }
#define POINTER(tag, name, fields) [tag] = { WIRE_POINTER, offsetof(OWNER, name), \
	sizeof(*MEMBER(name)), 0, 0, fields, COUNT_OF(fields) }
#define LIST(tag, name, fields, max, what) [tag] = { WIRE_LIST, offsetof(OWNER, name), \
	sizeof(*MEMBER(name).items), (max) + 1, 0, fields, COUNT_OF(fields), what }
/* For the lists of frame/field.h: an ENUM if the row has the two further arguments. */
#define FIELD_CODE(tag, type, name, merge, ...) \
	THIRD(__VA_ARGS__, ENUM, VALUE, )(tag, name, ##__VA_ARGS__),
#define THIRD(first, second, third, ...) third
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* Appends @record, which @type describes, to @out. Returns 0, or -E2BIG with *@passed set. */
int wire_encode(struct bytes *out, const struct wire_field *type, const void *record,
		struct limit *passed);
/*
 * Fills a zeroed @record, allocating at most @max_bytes. Returns -EBADMSG, or as wire_encode().
 * Either way, @record is to be freed.
 */
int wire_decode(void *record, const struct wire_field *type, const uint8_t *bytes, size_t size,
		size_t max_bytes, struct limit *passed);
#endif
