#include "base/idset.h"

#include "base/text_stream.h"
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

int idset_add(struct idset *set, int id)
{
	if (id < 0 || id >= IDSET_LIMIT)
		return id < 0 ? -EINVAL : -E2BIG;
	while (set->count <= (size_t)id / 64)
		array_push(set);
	set->items[id / 64] |= 1ULL << (id % 64);
	return 0;
}

static int parse_id(const char **text)
{
	char *end;
	unsigned long id;

	if (!isdigit((unsigned char)**text))
		return -1;
	id = strtoul(*text, &end, 10);
	*text = end;
	return (int)MIN(id, IDSET_LIMIT);
}

int idset_parse_list(struct idset *set, const char *text)
{
	/* Ranges that overlap count twice, which bounds the work. */
	int listed = 0;

	while (*text && !isspace((unsigned char)*text)) {
		int first = parse_id(&text), last = first;

		if (*text == '-') {
			text++;
			last = parse_id(&text);
		}
		if (first < 0 || last < first)
			return -EINVAL;
		listed += last - first + 1;
		if (last >= IDSET_LIMIT || listed > IDSET_LIMIT)
			return -E2BIG;
		for (int id = first; id <= last; id++)
			idset_add(set, id);
		text += *text == ',';
	}
	return 0;
}

int idset_parse_mask(struct idset *set, const char *text)
{
	int first_id = 0;

	for (size_t at = strcspn(text, " \r\n"); at-- > 0;) {
		int digit = tolower((unsigned char)text[at]), bits, rc;

		if (digit == ',')
			continue;
		if (!isxdigit(digit))
			return -EINVAL;
		bits = isdigit(digit) ? digit - '0' : digit - 'a' + 10;
		for (int bit = 0; bit < 4; bit++) {
			rc = bits >> bit & 1 ? idset_add(set, first_id + bit) : 0;
			if (rc < 0)
				return rc;
		}
		first_id = MIN(first_id + 4, IDSET_LIMIT);
	}
	return 0;
}

bool idset_has(const struct idset *set, int id)
{
	return id >= 0 && (size_t)id / 64 < set->count && set->items[id / 64] >> (id % 64) & 1;
}

bool idset_equal(const struct idset *a, const struct idset *b)
{
	/* Nothing is ever removed, so the last word is never empty. */
	return a->count == b->count &&
	       (!a->count || !memcmp(a->items, b->items, a->count * sizeof(*a->items)));
}

size_t idset_size(const struct idset *set)
{
	size_t size = 0;

	array_for_each(word, set)
		size += (size_t)__builtin_popcountll(*word);
	return size;
}

int idset_next(const struct idset *set, int from)
{
	for (int id = from; (size_t)id / 64 < set->count; id++)
		if (idset_has(set, id))
			return id;
	return -1;
}

char *idset_format(const struct idset *set)
{
	const char *separator = "";
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	if (!out)
		return NULL;
	for (int first = idset_next(set, 0), last; first >= 0; first = idset_next(set, last + 1)) {
		for (last = first; idset_has(set, last + 1);)
			last++;
		fprintf(out, "%s%d", separator, first);
		if (last > first)
			fprintf(out, "-%d", last);
		separator = ",";
	}
	return text_stream_close(&stream);
}
