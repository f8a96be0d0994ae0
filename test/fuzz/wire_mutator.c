#include "wire_mutator.h"

enum {
	HIGHEST_TAG = 24,
	LONGEST_TEXT = 600
};

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

struct piece {
	uint8_t tag; /* 0 for the item of a list */
	struct fuzz_input value;
};

struct pieces {
	ARRAY_FIELDS(struct piece);
};

static size_t take_count(struct fuzz_input *input)
{
	size_t count = 0, byte = 0x80;

	for (int shift = 0; byte & 0x80 && shift < 35; shift += 7) {
		byte = fuzz_number(input, 1);
		count |= (byte & 0x7f) << shift;
	}
	return count;
}

bool wire_take_part(struct fuzz_input *input, struct fuzz_input *part)
{
	size_t size = input->size ? take_count(input) : 1;

	*part = fuzz_take(input, size);
	return part->size == size;
}

/* Without the codec's tables, a value is whatever it parses as. */
static bool split(struct pieces *pieces, struct fuzz_input value, bool is_list)
{
	size_t count = is_list ? take_count(&value) : 0;

	pieces->count = 0;
	for (uint8_t previous = 0; value.size;) {
		struct piece piece = { is_list ? 0 : (uint8_t)fuzz_number(&value, 1) };

		if ((!is_list && piece.tag <= previous) || !wire_take_part(&value, &piece.value))
			return false;
		previous = piece.tag;
		array_append(pieces, piece);
	}
	return pieces->count && (!is_list || pieces->count == count);
}

static void mutate_leaf(struct bytes *out, struct fuzz_input value, unsigned int *seed)
{
	/* The last are the bits of the least, an ordinary and the greatest real number. */
	static const uint64_t numbers[] = { 1,
					    2,
					    UINT8_MAX,
					    UINT16_MAX,
					    INT32_MAX,
					    UINT32_MAX,
					    1ULL << 40,
					    1ULL << 63,
					    INT64_MAX,
					    UINT64_MAX,
					    1ULL << 52,
					    0x3ffULL << 52,
					    (0x47fULL << 52) - 1 };
	uint64_t number = numbers[rand_r(seed) % COUNT_OF(numbers)] - rand_r(seed) % 2;
	uint8_t bytes[LONGEST_TEXT] = { 0 };
	size_t size = MIN(value.size, sizeof(bytes));

	if (rand_r(seed) % 2 && size <= sizeof(number)) {
		for (size = 0; number; number >>= 8)
			bytes[size++] = (uint8_t)number;
	} else {
		memcpy(bytes, value.at, size);
		size = LLVMFuzzerMutate(bytes, MAX(size, 1),
					size > sizeof(number) ? sizeof(bytes) : MAX(size, 1));
	}
	bytes_add(out, bytes, size);
}

static int compare_tags(const void *a, const void *b)
{
	return ((const struct piece *)a)->tag - ((const struct piece *)b)->tag;
}

/* Drops a piece, repeats an item or adds a field; or mostly, goes down into one. */
static void mutate_pieces(struct pieces *pieces, struct bytes *changed, unsigned int *seed)
{
	struct piece *piece = &pieces->items[rand_r(seed) % pieces->count], copy = *piece;
	int action = rand_r(seed) % 16;

	if (action == 0) {
		memmove(piece, piece + 1,
			(pieces->items + --pieces->count - piece) * sizeof(*piece));
		return;
	}
	if (action <= 2) {
		copy.tag = copy.tag ? 1 + rand_r(seed) % HIGHEST_TAG : 0;
		array_for_each(other, pieces)
			action = copy.tag && other->tag == copy.tag ? -1 : action;
		if (action > 0) {
			array_append(pieces, copy);
			piece = &pieces->items[pieces->count - 1];
		}
	}
	wire_mutate(changed, piece->value, seed);
	piece->value = (struct fuzz_input){ changed->items, changed->count };
	if (piece->tag)
		array_sort(pieces, compare_tags);
}

void wire_mutate(struct bytes *out, struct fuzz_input value, unsigned int *seed)
{
	struct pieces pieces = { 0 };
	struct bytes changed = { 0 };
	bool tries_list = rand_r(seed) % 2;

	if (split(&pieces, value, tries_list) || split(&pieces, value, !tries_list)) {
		bool is_list = !pieces.items->tag;

		mutate_pieces(&pieces, &changed, seed);
		if (is_list)
			wire_put_count(out, pieces.count);
		array_for_each(piece, &pieces) {
			bytes_add(out, &piece->tag, !is_list);
			wire_put_part(out, piece->value.at, piece->value.size);
		}
	} else {
		mutate_leaf(out, value, seed);
	}
	array_free(&pieces);
	array_free(&changed);
}
