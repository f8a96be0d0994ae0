// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "spe_buffer.h"

#define MIN_PAGES 2

struct area {
	u8 *bytes;
	size_t size;
};

static void *map_in_one_piece(void **addresses, int count)
{
	struct page **pages = kvcalloc(count, sizeof(*pages), GFP_KERNEL);
	void *bytes;
	int i;

	if (!pages)
		return NULL;
	for (i = 0; i < count; i++)
		pages[i] = virt_to_page(addresses[i]);
	bytes = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	kvfree(pages);
	return bytes;
}

/* The real driver has an overwrite mode. Refusing it makes a read-only mapping fail a test. */
void *spe_buffer_setup(struct perf_event *event, void **pages, int page_count, bool overwrite)
{
	struct area *area;

	if (overwrite || page_count < MIN_PAGES)
		return NULL;
	area = kmalloc(sizeof(*area), GFP_KERNEL);
	if (!area)
		return NULL;
	area->size = (size_t)page_count * PAGE_SIZE;
	area->bytes = map_in_one_piece(pages, page_count);
	if (area->bytes)
		return area;
	kfree(area);
	return NULL;
}

void spe_buffer_free(void *area)
{
	vunmap(((struct area *)area)->bytes);
	kfree(area);
}

/* The hardware's limit is a page boundary: at the area's end, the watermark or unread data. */
static void place_window(struct spe_window *window, const struct area *area)
{
	const struct perf_output_handle *handle = &window->handle;
	unsigned long head = handle->head, limit = round_down(head, area->size) + area->size;

	limit = min(limit, round_down(head + handle->size, PAGE_SIZE));
	if (handle->wakeup > head)
		limit = min(limit, round_up(handle->wakeup, PAGE_SIZE));
	window->start = area->bytes + head % area->size;
	window->size = limit > head ? limit - head : 0;
	window->used = 0;
}

static bool has_room(const struct spe_window *window)
{
	return window->size - window->used >= SPE_MAX_RECORD_SIZE;
}

/* This moves aux_head, but no PERF_RECORD_AUX covers the padding. */
static void skip_window(struct spe_window *window)
{
	memset(window->start, 0, window->size);
	perf_aux_output_skip(&window->handle, window->size);
}

bool spe_window_open(struct spe_window *window, struct perf_event *event)
{
	const struct area *area = perf_aux_output_begin(&window->handle, event);

	if (!area)
		return false;
	place_window(window, area);
	/* So no record is ever split by the area's end. */
	if (window->size && !has_room(window)) {
		skip_window(window);
		place_window(window, area);
	}
	if (!has_room(window)) {
		perf_aux_output_flag(&window->handle, PERF_AUX_FLAG_TRUNCATED);
		spe_window_close(window);
	}
	return true;
}

void spe_window_write(struct spe_window *window, const struct spe_record *record)
{
	struct perf_event *event = window->handle.event;

	if (!window->start)
		return;
	memcpy(window->start + window->used, record->bytes, record->size);
	window->used += record->size;
	if (has_room(window))
		return;
	spe_window_close(window);
	spe_window_open(window, event);
}

void spe_window_close(struct spe_window *window)
{
	if (!window->start)
		return;
	window->start = NULL;
	perf_aux_output_end(&window->handle, window->used);
}
