#include "base/array.h"

#include "base/memory.h"
#include "base/util.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool array_reserve_raw(void *items_address, size_t *capacity, size_t item_size, size_t total)
{
	size_t grown = MAX(total, *capacity + *capacity / 2 + 1);
	void *items;

	if (total <= *capacity)
		return true;
	memcpy(&items, items_address, sizeof(items));
	items = memory_noted(reallocarray(items, grown, item_size));
	if (!items)
		return false;
	memcpy(items_address, &items, sizeof(items));
	*capacity = grown;
	return true;
}

void *array_push_raw(void *items_address, size_t *count, size_t *capacity, size_t item_size)
{
	char *items;

	if (!array_reserve_raw(items_address, capacity, item_size, *count + 1))
		return NULL;
	memcpy(&items, items_address, sizeof(items));
	return memset(items + (*count)++ * item_size, 0, item_size);
}

int strings_add(struct strings *list, const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return memory_noted_code(-ENOMEM);
	array_for_each(known, list) {
		if (!strcmp(*known, text)) {
			free(text);
			return 0;
		}
	}
	if (array_append(list, text))
		return 0;
	free(text);
	return -ENOMEM;
}

int strings_add_all(struct strings *list, const struct strings *more)
{
	array_for_each(text, more)
		if (strings_add(list, "%s", *text) < 0)
			return -ENOMEM;
	return 0;
}

void strings_free(struct strings *list)
{
	array_for_each(text, list)
		free(*text);
	array_free(list);
}
