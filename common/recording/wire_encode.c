#include "wire.h"

#include <errno.h>
#include <string.h>

enum {
	LONGEST_COUNT = 10
};

struct encoder {
	struct bytes *out;
	struct limit *passed;
};

static void put(struct encoder *encoder, const void *bytes, size_t size)
{
	struct bytes *out = encoder->out;

	if (!size)
		return;
	array_reserve(out, out->count + size);
	memcpy(out->items + out->count, bytes, size);
	out->count += size;
}

/* LEB128. Returns its size. */
static size_t spell_count(uint8_t bytes[LONGEST_COUNT], size_t count)
{
	size_t size = 0;

	for (; count > 0x7f; count >>= 7)
		bytes[size++] = (uint8_t)(count | 0x80);
	bytes[size] = (uint8_t)count;
	return size + 1;
}

/* Puts the length of all that follows @start in front of it. */
static void prefix_length(struct encoder *encoder, size_t start)
{
	size_t length = encoder->out->count - start;
	uint8_t count[LONGEST_COUNT];
	size_t size = spell_count(count, length);

	put(encoder, count, size);
	memmove(encoder->out->items + start + size, encoder->out->items + start, length);
	memcpy(encoder->out->items + start, count, size);
}

static void put_number(struct encoder *encoder, const struct wire_field *field, const void *member)
{
	uint64_t number = 0;
	uint8_t bytes[sizeof(number)];
	size_t size = 0;

	if (field->size == sizeof(number))
		memcpy(&number, member, sizeof(number));
	else if (field->size == sizeof(uint32_t))
		number = *(const uint32_t *)member;
	else if (field->size == sizeof(uint16_t))
		number = *(const uint16_t *)member;
	else
		number = *(const uint8_t *)member;
	/* The sign goes in the lowest bit, so that -1 is short and the same in every width. */
	if (field->kind == WIRE_SIGNED) {
		uint64_t sign = 1ULL << (8 * field->size - 1);

		number = number & sign ? (~number & (sign - 1)) << 1 | 1 : number << 1;
	}
	while (size < sizeof(number) && number >> 8 * size)
		size++;
	little_endian_put(bytes, size, number);
	put(encoder, bytes, size);
}

static void put_record(struct encoder *encoder, const struct wire_field *type, const char *record);

static void put_list(struct encoder *encoder, const struct wire_field *field, const void *member)
{
	ARRAY(const char) list;
	uint8_t count[LONGEST_COUNT];

	memcpy(&list, member, sizeof(list));
	if (list.count >= field->limit)
		limit_passed(encoder->passed, field->limit - 1, field->items);
	if (list.count)
		put(encoder, count, spell_count(count, list.count));
	for (size_t i = 0; i < list.count; i++) {
		size_t start = encoder->out->count;

		put_record(encoder, field, list.items + i * field->size);
		prefix_length(encoder, start);
	}
}

/* Returns whether the field must be there even if that wrote nothing. */
static bool put_value(struct encoder *encoder, const struct wire_field *field, const char *member)
{
	const char *target = NULL;

	if (field->kind == WIRE_TEXT || field->kind == WIRE_POINTER)
		memcpy(&target, member, sizeof(target));
	if (field->kind == WIRE_UNSIGNED || field->kind == WIRE_SIGNED)
		put_number(encoder, field, member);
	else if (field->kind == WIRE_CHARS)
		put(encoder, member, strnlen(member, field->size - 1));
	else if (field->kind == WIRE_LIST)
		put_list(encoder, field, member);
	else if (field->kind == WIRE_RECORD)
		put_record(encoder, field, member);
	else if (target && field->kind == WIRE_TEXT)
		put(encoder, target, strlen(target));
	else if (target)
		put_record(encoder, field, target);
	return target;
}

static void put_record(struct encoder *encoder, const struct wire_field *type, const char *record)
{
	for (size_t tag = 1; tag < type->tags && !encoder->passed->what; tag++) {
		const struct wire_field *field = &type->fields[tag];
		size_t start = encoder->out->count + 1;

		if (field->kind == WIRE_NONE)
			continue;
		put(encoder, &(uint8_t){ (uint8_t)tag }, 1);
		if (put_value(encoder, field, record + field->offset) ||
		    encoder->out->count > start)
			prefix_length(encoder, start);
		else
			encoder->out->count = start - 1;
	}
}

int wire_encode(struct bytes *out, const struct wire_field *type, const void *record,
		struct limit *passed)
{
	struct encoder encoder = { out, passed };

	*passed = (struct limit){ 0 };
	put_record(&encoder, type, record);
	return passed->what ? -E2BIG : 0;
}
