#include "helpers.h"

#include "base/hash_table.h"
#include "call_frames.h"
#include "debug_file.h"
#include "debug_info.h"
#include "elf_file.h"
#include <errno.h>
#include <string.h>

static void send_answer(int socket, const void *bytes, size_t size)
{
	confined_send(socket, &size, sizeof(size));
	confined_send(socket, bytes, size);
}

/* These two run in the child, whose end frees everything. */
static void serve_unwind_rules(const void *context, int socket)
{
	Elf *elf = object_source_begin(context);
	/* The whole file as one mapping, in which an address is an offset. */
	const struct maps_entry file = { .end = UINT64_MAX };
	struct call_frames *frames;
	struct segments segments;
	struct query query;

	if (!confined_lock_down() || !elf || !elf_file_read_segments(elf, &segments))
		return;
	frames = call_frames_open(elf);
	while (confined_await(socket, &query, sizeof(query))) {
		struct unwind_rule rule = { 0 };
		bool is_found = segments_translate_code(&segments, &file, &query.address) &&
				call_frames_find(frames, query.address, &rule);

		send_answer(socket, &rule, is_found ? sizeof(rule) : 0);
	}
}

static void serve_debug_info(const void *context, int socket)
{
	Elf *elf = object_source_begin(context);
	struct debug_info *info;
	struct query query;

	elf = elf ? debug_file_with(elf, context, SHT_PROGBITS, ".debug_info") : NULL;
	if (!confined_lock_down() || !elf)
		return;
	info = debug_info_open(elf);
	while (confined_await(socket, &query, sizeof(query))) {
		char *text = NULL;
		size_t size = 0;
		FILE *out = memory_check(open_memstream(&text, &size));

		if (query.kind == QUERY_INLINED)
			debug_info_write_inlined(info, query.address, out);
		else
			debug_info_write_member(info, query.address, out);
		fclose(out);
		send_answer(socket, text, size <= MAX_ANSWER_BYTES ? size : 0);
		free(text);
	}
}

static void end_helper(struct helper *helper)
{
	if (helper->key)
		confined_end(&helper->child);
	*helper = (struct helper){ 0 };
}

/* The one with @key, or else the slot to take for it. */
static struct helper *slot_for(struct helpers *helpers, uint64_t key)
{
	struct helper *oldest = helpers->slots;

	for (struct helper *helper = helpers->slots; helper < helpers->slots + MAX_HELPERS;
	     helper++) {
		if (helper->key == key)
			return helper;
		if (helper->used_at < oldest->used_at)
			oldest = helper;
	}
	return oldest;
}

static int exchange(struct confined *child, struct query query, struct answer **out)
{
	struct answer *answer;
	size_t size;
	int rc = confined_ask(child, &query, sizeof(query), MAX_PARSE_MS)
			 ?: confined_receive(child, &size, sizeof(size));

	if (rc || size > MAX_ANSWER_BYTES)
		return rc ?: -EBADMSG;
	answer = ecalloc(1, sizeof(*answer) + size + 1);
	answer->size = size;
	rc = confined_receive(child, answer->bytes, size);
	if (rc)
		free(answer);
	else
		*out = answer;
	return rc;
}

/* Frees @answer, and returns its copy. */
static const struct answer *keep_answer(struct helpers *helpers, uint64_t key,
					struct answer *answer)
{
	size_t size = sizeof(*answer) + answer->size + 1;
	void *copy = idcache_put(&helpers->answers, key, size, 0, MAX_ANSWERS_BYTES);

	memcpy(copy, answer, size);
	free(answer);
	return copy;
}

int helpers_ask(struct helpers *helpers, struct object *object, const struct object_source *source,
		struct query query, const struct answer **answer)
{
	bool is_unwinding = query.kind == QUERY_UNWIND_RULE;
	uint64_t helper_key, answer_key;
	struct answer *fresh = NULL;
	struct helper *helper;
	int rc;

	helpers->was_asked = true;
	object->serial = object->serial ?: ++helpers->objects;
	helper_key = 2 * object->serial + is_unwinding;
	answer_key = hash_word(hash_word(hash_word(0, object->serial), query.kind), query.address);
	*answer = idcache_get(&helpers->answers, answer_key);
	if (*answer)
		return 0;
	if (object->helper_has_failed[is_unwinding])
		return -ENODATA;
	helper = slot_for(helpers, helper_key);
	if (helper->key != helper_key) {
		if (!source)
			return -ESRCH;
		end_helper(helper);
		rc = object_source_start(source,
					 is_unwinding ? serve_unwind_rules : serve_debug_info,
					 &helper->child);
		if (rc)
			return rc;
	}
	*helper = (struct helper){ helper_key, helper->child, true, ++helpers->clock };
	rc = exchange(&helper->child, query, &fresh);
	if (rc) {
		object->helper_has_failed[is_unwinding] = true;
		end_helper(helper);
		return rc;
	}
	*answer = keep_answer(helpers, answer_key, fresh);
	return 0;
}

void helpers_end_for(struct helpers *helpers, const struct object *object)
{
	for (struct helper *helper = helpers->slots; helper < helpers->slots + MAX_HELPERS;
	     helper++)
		if (helper->key / 2 == object->serial)
			end_helper(helper);
}

void helpers_trim(struct helpers *helpers)
{
	for (struct helper *helper = helpers->slots; helper < helpers->slots + MAX_HELPERS;
	     helper++) {
		if (!helper->was_used)
			end_helper(helper);
		helper->was_used = false;
	}
	if (!helpers->was_asked)
		idcache_free(&helpers->answers);
	helpers->was_asked = false;
}

void helpers_free(struct helpers *helpers)
{
	for (struct helper *helper = helpers->slots; helper < helpers->slots + MAX_HELPERS;
	     helper++)
		end_helper(helper);
	idcache_free(&helpers->answers);
}
