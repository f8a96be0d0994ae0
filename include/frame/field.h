/*
 * A value in a frame is declared once, as a row of its struct's list of fields:
 *
 *	FIELD(tag, type, name, how a total takes it)
 *
 * The struct's member, its place in a recording, its sum over intervals and its release all come
 * from that row. The type is a number, a bool, a char array or an owned `char *`. A released tag
 * keeps its meaning for ever, so a new field takes the next one that recording/codec.c and the list
 * leave free; the compiler warns of one that is used twice. Older recordings give it as 0 or NULL.
 *
 * An enum's row ends with its number of values, and the value that stands for a later release's.
 */
#ifndef NUMATOP_FRAME_FIELD_H
#define NUMATOP_FRAME_FIELD_H
#include "base/memory.h"
#include "base/util.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MERGE_SUM(sum, more) (sum += more)
#define MERGE_MAX(sum, more) (sum = MAX(sum, more))
#define MERGE_OR(sum, more) (sum |= more)
#define MERGE_LAST(sum, more) memcpy(&sum, &more, sizeof(sum))
#define MERGE_LAST_SET(sum, more) (sum = more ?: sum)		   /* that is not 0 */
#define MERGE_LAST_TEXT(sum, more) text_replace(&sum, more ?: sum) /* that is not NULL */
#define MERGE_BY_HAND(sum, more) (void)0

#define FIELD_DECLARE(tag, type, name, ...) typeof(type) name;
/* These two work on the pointers `sum` and `more`, and on `owner`. */
#define FIELD_MERGE(tag, type, name, merge, ...) MERGE_##merge(sum->name, more->name);
#define FIELD_FREE(tag, type, name, ...)                                                           \
	free(_Generic(&owner->name, char ** : owner->name, default : NULL));
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
