#include "held_files.h"

#include "host/rights.h"
#include "mapped_file.h"
#include <unistd.h>

static struct held_file *find_slot(struct held_files *held, const void *owner)
{
	for (size_t i = 0; i < COUNT_OF(held->slots); i++)
		if (held->slots[i].owner == owner)
			return &held->slots[i];
	return NULL;
}

static void empty_slot(struct held_file *slot)
{
	if (slot->owner)
		close(slot->fd);
	*slot = (struct held_file){ 0 };
}

/* A free slot counts as never used. */
static struct held_file *cheapest_slot(struct held_files *held)
{
	struct held_file *best = held->slots;

	for (size_t i = 1; i < COUNT_OF(held->slots); i++) {
		struct held_file *slot = &held->slots[i];

		if (slot->is_precious == best->is_precious ? slot->used_at < best->used_at
							   : best->is_precious)
			best = slot;
	}
	return best;
}

void held_files_put(struct held_files *held, const void *owner, int fd, pid_t user,
		    bool is_precious)
{
	struct held_file *slot = find_slot(held, owner) ?: cheapest_slot(held);

	/* If this fails, so will some opens, which costs only names. */
	if (!held->clock)
		descriptors_reserve(held->root, MAX_HELD_FILES);
	empty_slot(slot);
	*slot = (struct held_file){ owner, fd, user, is_precious, ++held->clock };
}

int held_files_get(struct held_files *held, const void *owner)
{
	struct held_file *slot = find_slot(held, owner);

	if (!slot)
		return -1;
	slot->used_at = ++held->clock;
	return slot->fd;
}

void held_files_set_user(struct held_files *held, const void *owner, pid_t user)
{
	struct held_file *slot = find_slot(held, owner);

	if (slot)
		slot->user = user;
}

const struct held_file *held_files_find_orphan(struct held_files *held, const void *owner)
{
	const struct held_file *slot = find_slot(held, owner);

	return slot && process_is_gone(held->root, slot->user) ? slot : NULL;
}

bool held_files_are_empty(const struct held_files *held)
{
	for (size_t i = 0; i < COUNT_OF(held->slots); i++)
		if (held->slots[i].owner)
			return false;
	return true;
}

void held_files_drop(struct held_files *held, const void *owner)
{
	struct held_file *slot = find_slot(held, owner);

	if (slot)
		empty_slot(slot);
}
