#include "symbol_table.h"

#include "bounds.h"
#include <errno.h>
#include <string.h>

int symbol_table_add_name(struct symbol_table *table, const char *name, uint32_t *offset)
{
	size_t length = strnlen(name, MAX_NAME_BYTES - 1), used = table->names.count;

	if (symbol_table_bytes(table) + length + 1 > MAX_TABLE_BYTES)
		return -EFBIG;
	array_reserve(&table->names, used + length + 1);
	memcpy(table->names.items + used, name, length);
	table->names.items[used + length] = '\0';
	table->names.count += length + 1;
	*offset = (uint32_t)used;
	return 0;
}

int symbol_table_add(struct symbol_table *table, struct symbol_entry entry)
{
	if (symbol_table_bytes(table) + sizeof(entry) > MAX_TABLE_BYTES)
		return -EFBIG;
	array_append(table, entry);
	return 0;
}

uint32_t symbol_table_rank(const char *name, bool is_global)
{
	return (uint32_t)strspn(name, "_") * 2 + !is_global;
}

static int compare_entries(const void *left, const void *right)
{
	const struct symbol_entry *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (a->end != b->end)
		return COMPARE(b->end, a->end);
	return COMPARE(a->rank, b->rank) ?: COMPARE(a->name, b->name);
}

void symbol_table_order(struct symbol_table *table)
{
	uint64_t covered = 0;
	size_t kept = 0;

	array_sort(table, compare_entries);
	array_for_each(entry, table) {
		if (entry->start < covered || entry->end <= entry->start)
			continue;
		covered = entry->end;
		table->items[kept++] = *entry;
	}
	table->count = kept;
}

static int compare_address(const void *key, const void *item)
{
	const uint64_t *address = key;
	const struct symbol_entry *entry = item;

	return *address < entry->start ? -1 : *address >= entry->end;
}

const struct symbol_entry *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	if (!table->count)
		return NULL;
	return bsearch(&address, table->items, table->count, sizeof(struct symbol_entry),
		       compare_address);
}

const char *symbol_table_name(const struct symbol_table *table, const struct symbol_entry *entry)
{
	return table->names.items + entry->name;
}

size_t symbol_table_bytes(const struct symbol_table *table)
{
	return table->count * sizeof(struct symbol_entry) + table->names.count;
}

void symbol_table_free(struct symbol_table *table)
{
	array_free(table);
	array_free(&table->names);
}
