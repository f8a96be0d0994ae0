#include "call_stacks.h"

#include "engine/objects.h"

/* An array may be half empty. */
#define STACK_BYTES (2 * sizeof(struct call_stack))

uint16_t call_stacks_add(struct call_stacks *stacks, const uint64_t *frames, size_t count, int node,
			 size_t *bytes)
{
	struct call_stack stack = { .key.node = node, .count = MIN(count, SITE_FRAMES) };
	size_t known = stacks->count;
	uint32_t at;

	for (size_t i = 0; i < stack.count; i++) {
		stack.frames[i] = frames[i];
		stack.key.hash = hash_word(stack.key.hash, frames[i]);
	}
	at = hash_table_find_or_add(&stacks->index, stacks, &stack.key,
				    *bytes < MAX_OBJECT_TABLE_BYTES ? MAX_CALL_STACKS : 0);
	if (at == known) {
		stacks->items[at] = stack;
		*bytes += STACK_BYTES;
	}
	return (uint16_t)(at + 1);
}

uint16_t call_stacks_add_site(struct call_stacks *stacks, const uint64_t returns[SITE_FRAMES],
			      size_t *bytes)
{
	uint64_t frames[SITE_FRAMES];
	size_t count = 0;

	for (; count < SITE_FRAMES && returns[count]; count++)
		frames[count] = returns[count] - 1;
	return count ? call_stacks_add(stacks, frames, count, NO_NODE, bytes) : 0;
}

void call_stacks_release(struct call_stacks *stacks, size_t *bytes)
{
	if (--stacks->users)
		return;
	*bytes -= stacks->count * STACK_BYTES;
	array_free(stacks);
	hash_table_free(&stacks->index);
	free(stacks);
}
