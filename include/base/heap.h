/* A binary heap in an ARRAY, least first. @is_before takes two pointers to items. */
#ifndef NUMATOP_BASE_HEAP_H
#define NUMATOP_BASE_HEAP_H
#include "base/array.h"

/* Macros, so that the comparison is inline: every record goes through a heap. */
#define heap_push(heap, item, is_before)                                                           \
	do {                                                                                       \
		typeof(*(heap)->items) rising = (item), *slots;                                    \
		size_t hole = (heap)->count;                                                       \
                                                                                                   \
		array_append(heap, rising);                                                        \
		slots = (heap)->items;                                                             \
		for (; hole && is_before(&rising, &slots[(hole - 1) / 2]); hole = (hole - 1) / 2)  \
			slots[hole] = slots[(hole - 1) / 2];                                       \
		slots[hole] = rising;                                                              \
	} while (0)

/* Restores the order after the first item has been changed. */
#define heap_sift_down(heap, is_before)                                                            \
	do {                                                                                       \
		typeof(*(heap)->items) *slots = (heap)->items, sinking = *slots;                   \
		size_t hole = 0, size = (heap)->count;                                             \
                                                                                                   \
		for (size_t child = 1; child < size; hole = child, child = 2 * hole + 1) {         \
			child += child + 1 < size && is_before(&slots[child + 1], &slots[child]);  \
			if (!is_before(&slots[child], &sinking))                                   \
				break;                                                             \
			slots[hole] = slots[child];                                                \
		}                                                                                  \
		slots[hole] = sinking;                                                             \
	} while (0)
#endif
