#include "spans.h"

#include "bounds.h"
#include <errno.h>
#include <string.h>

int spans_add_name(struct spans *spans, const char *name, uint32_t *offset)
{
	size_t length = strnlen(name, MAX_NAME_BYTES - 1), used = spans->names.count;

	if (spans_bytes(spans) + length + 1 > MAX_TABLE_BYTES)
		return -EFBIG;
	if (!array_reserve(&spans->names, used + length + 1))
		return -ENOMEM;
	memcpy(spans->names.items + used, name, length);
	spans->names.items[used + length] = '\0';
	spans->names.count += length + 1;
	*offset = (uint32_t)used;
	return 0;
}

int spans_add(struct spans *spans, struct span span)
{
	if (spans_bytes(spans) + sizeof(span) > MAX_TABLE_BYTES)
		return -EFBIG;
	return array_append(spans, span) ? 0 : -ENOMEM;
}

uint32_t spans_rank(const char *name, bool is_global)
{
	return (uint32_t)strspn(name, "_") * 2 + !is_global;
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (a->end != b->end)
		return COMPARE(b->end, a->end);
	return COMPARE(a->rank, b->rank) ?: COMPARE(a->name, b->name);
}

void spans_order(struct spans *spans)
{
	uint64_t covered = 0;
	size_t kept = 0;

	array_sort(spans, compare_spans);
	array_for_each(span, spans) {
		if (span->start < covered || span->end <= span->start)
			continue;
		covered = span->end;
		spans->items[kept++] = *span;
	}
	spans->count = kept;
}

static int compare_address(const void *key, const void *item)
{
	const uint64_t *address = key;
	const struct span *span = item;

	return *address < span->start ? -1 : *address >= span->end;
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
	if (!spans->count)
		return NULL;
	return bsearch(&address, spans->items, spans->count, sizeof(struct span), compare_address);
}

const char *spans_name(const struct spans *spans, const struct span *span)
{
	return spans->names.items + span->name;
}

size_t spans_bytes(const struct spans *spans)
{
	return spans->count * sizeof(struct span) + spans->names.count;
}

void spans_free(struct spans *spans)
{
	array_free(spans);
	array_free(&spans->names);
}
