/* Named ranges of addresses: functions, variables or source lines. A zeroed table is empty. */
#ifndef NUMATOP_SYMBOLS_SYMBOL_TABLE_H
#define NUMATOP_SYMBOLS_SYMBOL_TABLE_H
#include "base/array.h"
#include <stdint.h>

struct symbol_entry {
	uint64_t start, end;
	uint32_t name; /* an offset in the table's names */
	union {
		uint32_t rank; /* among aliases, the lowest wins */
		uint32_t line;
	};
};

struct symbol_table {
	ARRAY_FIELDS(struct symbol_entry);
	ARRAY(char) names;
};

/* These return 0 or -EFBIG. */
int symbol_table_add_name(struct symbol_table *table, const char *name, uint32_t *offset);
int symbol_table_add(struct symbol_table *table, struct symbol_entry entry);

/* Lower for the name that a programmer would know: write, not __libc_write. */
uint32_t symbol_table_rank(const char *name, bool is_global);
/* Sorts, and keeps the outermost of those that overlap. symbol_table_find() needs that. */
void symbol_table_order(struct symbol_table *table);
const struct symbol_entry *symbol_table_find(const struct symbol_table *table, uint64_t address);
const char *symbol_table_name(const struct symbol_table *table, const struct symbol_entry *entry);

size_t symbol_table_bytes(const struct symbol_table *table);
void symbol_table_free(struct symbol_table *table);
#endif
