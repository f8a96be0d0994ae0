/*
 * Confined children that stay, each to answer queries about one file. They are for what costs too
 * much to work out for a whole file. Answers are kept, so a helper is soon idle, and is then ended.
 */
#ifndef NUMATOP_SYMBOLS_HELPERS_H
#define NUMATOP_SYMBOLS_HELPERS_H
#include "base/idcache.h"
#include "base/idmap.h"
#include "confined.h"
#include "object.h"

enum query_kind {
	QUERY_UNWIND_RULE, /* a struct unwind_rule, for an offset in the file */
	QUERY_INLINED,	   /* a text, for an address of the linker's */
	QUERY_MEMBER,	   /* likewise */
};

struct query {
	uint64_t kind; /* enum query_kind */
	uint64_t address;
};

struct answer {
	size_t size;
	char bytes[]; /* and a NUL */
};

struct helper {
	uint64_t key; /* 0 in a free slot */
	struct confined child;
	bool was_used;
	uint64_t used_at;
};

/* A zeroed one is empty. */
struct helpers {
	struct helper slots[MAX_HELPERS];
	struct idcache answers;
	uint64_t clock, objects;
	bool was_asked; /* since the last trim */
};

/*
 * Sets *@answer until the next call, and returns 0. Returns -ESRCH if no helper runs for @object
 * and there is no @source to start one from, and another -errno if there is no answer to be had.
 */
int helpers_ask(struct helpers *helpers, struct object *object, const struct object_source *source,
		struct query query, const struct answer **answer);
void helpers_end_for(struct helpers *helpers, const struct object *object);
/* Ends those that have not been asked since the previous call. */
void helpers_trim(struct helpers *helpers);
void helpers_free(struct helpers *helpers);
#endif
