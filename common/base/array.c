#include "base/array.h"

#include "base/memory.h"
#include "base/util.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void array_reserve_raw(void *items_address, size_t *capacity, size_t item_size, size_t total)
{
	void *items;

	if (total <= *capacity)
		return;
	*capacity = MAX(total, *capacity + *capacity / 2 + 1);
	memcpy(&items, items_address, sizeof(items));
	items = ereallocarray(items, *capacity, item_size);
	memcpy(items_address, &items, sizeof(items));
}

void *array_clone_raw(const void *items, size_t count, size_t item_size)
{
	return count ? memcpy(ereallocarray(NULL, count, item_size), items, count * item_size)
		     : NULL;
}

void *array_push_raw(void *items_address, size_t *count, size_t *capacity, size_t item_size)
{
	char *items;

	array_reserve_raw(items_address, capacity, item_size, *count + 1);
	memcpy(&items, items_address, sizeof(items));
	return memset(items + (*count)++ * item_size, 0, item_size);
}

void strings_add(struct strings *list, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = evasprintf(format, args);
	va_end(args);
	array_for_each(known, list) {
		if (!strcmp(*known, text)) {
			free(text);
			return;
		}
	}
	array_append(list, text);
}

void strings_free(struct strings *list)
{
	array_for_each(text, list)
		free(*text);
	array_free(list);
}
