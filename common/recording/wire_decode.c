#include "wire.h"

#include "base/util.h"
#include <errno.h>
#include <string.h>

/* What malloc takes for itself, which matters where the pieces are tiny. */
#define ALLOCATION_OVERHEAD 32

struct wire_input {
	const uint8_t *at;
	size_t size;
};

struct budget {
	size_t bytes, max_bytes;
	struct limit *passed;
};

static bool take_count(struct wire_input *input, uint64_t *count)
{
	*count = 0;
	for (int shift = 0; input->size && shift < 35; shift += 7) {
		uint8_t byte = *input->at++;

		input->size--;
		*count |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return true;
	}
	return false;
}

/* Takes a length, and that many bytes. */
static bool take_part(struct wire_input *input, struct wire_input *part)
{
	uint64_t size;

	if (!take_count(input, &size) || size > input->size)
		return false;
	*part = (struct wire_input){ input->at, size };
	input->at += size;
	input->size -= size;
	return true;
}

/* Stores the zeroed memory in the pointer at @member too. */
static int allocate(char **memory, void *member, uint64_t size, struct budget *budget)
{
	budget->bytes += size + ALLOCATION_OVERHEAD;
	if (budget->bytes > budget->max_bytes)
		return limit_passed(budget->passed, budget->max_bytes / MIB, "MiB in memory");
	*memory = ecalloc(1, size);
	memcpy(member, memory, sizeof(*memory));
	return 0;
}

static int take_number(void *member, const struct wire_field *field, struct wire_input value)
{
	uint64_t number;

	if (value.size > field->size)
		return -EBADMSG;
	number = little_endian_get(value.at, value.size);
	if (field->kind == WIRE_SIGNED)
		number = number & 1 ? ~(number >> 1) : number >> 1;
	if (field->limit && number >= field->limit) {
		if (!field->fallback)
			return -EBADMSG;
		number = field->fallback - 1;
	}
	if (field->size == 1)
		*(uint8_t *)member = (uint8_t)number;
	else if (field->size == 2)
		*(uint16_t *)member = (uint16_t)number;
	else if (field->size == 4)
		*(uint32_t *)member = (uint32_t)number;
	else
		memcpy(member, &number, sizeof(number));
	return 0;
}

static int take_record(char *record, const struct wire_field *type, struct wire_input input,
		       struct budget *budget);

static int take_list(void *member, const struct wire_field *field, struct wire_input value,
		     struct budget *budget)
{
	ARRAY(char) list = { 0 };
	uint64_t count;
	int rc;

	if (!take_count(&value, &count) || !count || count > value.size)
		return -EBADMSG;
	if (count >= field->limit)
		return limit_passed(budget->passed, field->limit - 1, field->items);
	rc = allocate(&list.items, member, count * field->size, budget);
	if (rc < 0)
		return rc;
	list.count = list.capacity = count;
	memcpy(member, &list, sizeof(list));
	for (size_t i = 0; !rc && i < count; i++) {
		struct wire_input item;

		rc = take_part(&value, &item)
			     ? take_record(list.items + i * field->size, field, item, budget)
			     : -EBADMSG;
	}
	return rc;
}

static int take_value(char *member, const struct wire_field *field, struct wire_input value,
		      struct budget *budget)
{
	char *target;
	int rc;

	switch (field->kind) {
	case WIRE_CHARS:
		memcpy(member, value.at, MIN(value.size, field->size - 1));
		return 0;
	case WIRE_TEXT:
		rc = allocate(&target, member, value.size + 1, budget);
		if (!rc)
			memcpy(target, value.at, value.size);
		return rc;
	case WIRE_RECORD:
		return take_record(member, field, value, budget);
	case WIRE_POINTER:
		rc = allocate(&target, member, field->size, budget);
		return rc ?: take_record(target, field, value, budget);
	case WIRE_LIST:
		return take_list(member, field, value, budget);
	default:
		return take_number(member, field, value);
	}
}

static int take_record(char *record, const struct wire_field *type, struct wire_input input,
		       struct budget *budget)
{
	int rc = 0;

	for (unsigned int previous = 0; !rc && input.size;) {
		unsigned int tag = *input.at++;
		struct wire_input value;

		input.size--;
		if (tag <= previous || !take_part(&input, &value))
			return -EBADMSG;
		previous = tag;
		if (tag < type->tags && type->fields[tag].kind != WIRE_NONE)
			rc = take_value(record + type->fields[tag].offset, &type->fields[tag],
					value, budget);
	}
	return rc;
}

int wire_decode(void *record, const struct wire_field *type, const uint8_t *bytes, size_t size,
		size_t max_bytes, struct limit *passed)
{
	return take_record(record, type, (struct wire_input){ bytes, size },
			   &(struct budget){ 0, max_bytes, passed });
}
