/* Growable arrays. A zeroed one is empty. Growing moves the items. */
#ifndef NUMATOP_BASE_ARRAY_H
#define NUMATOP_BASE_ARRAY_H
#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

#define ARRAY_FIELDS(type)                                                                         \
	type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
	size_t count, capacity
#define ARRAY(type)                                                                                \
	struct {                                                                                   \
		ARRAY_FIELDS(type);                                                                \
	}

/* Room for @total items.  */
#define array_reserve(a, total)                                                                    \
	array_reserve_raw(&(a)->items, &(a)->capacity, sizeof(*(a)->items), total)
/* Appends a zeroed item and returns it. */
#define array_push(a)                                                                              \
	((typeof((a)->items))array_push_raw(&(a)->items, &(a)->count, &(a)->capacity,              \
					    sizeof(*(a)->items)))
/* Appends a copy of the value.  */
#define array_append(a, ...)                                                                       \
	(array_reserve(a, (a)->count + 1), (void)((a)->items[(a)->count++] = (__VA_ARGS__)))
#define array_sort(a, compare)                                                                     \
	((a)->count ? qsort((a)->items, (a)->count, sizeof(*(a)->items), compare) : (void)0)
/* Gives a shallow copy of an array items of its own. */
#define array_clone(a)                                                                             \
	((a)->items = array_clone_raw((a)->items, (a)->count, sizeof(*(a)->items)),                \
	 (a)->capacity = (a)->count)
#define array_free(a) (free((a)->items), (a)->items = NULL, (a)->count = (a)->capacity = 0)
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define array_for_each(item, a)                                                                    \
	for (typeof((a)->items + 0) item = (a)->items; item && item < (a)->items + (a)->count;     \
	     item++)
/* NOLINTEND(bugprone-macro-parentheses) */

void array_reserve_raw(void *items_address, size_t *capacity, size_t item_size, size_t total);
void *array_clone_raw(const void *items, size_t count, size_t item_size);
void *array_push_raw(void *items_address, size_t *count, size_t *capacity, size_t item_size);

/* Strings that the list owns. */
struct strings {
	ARRAY_FIELDS(char *);
};

/* Appends the text unless the list has it already.  */
void strings_add(struct strings *list, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

void strings_free(struct strings *list);
#endif
