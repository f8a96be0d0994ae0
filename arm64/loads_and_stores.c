/* The addresses of arm64's loads and stores, and the registers that they write. */
#include "encoding.h"

enum indexing {
	INDEX_OFFSET,
	INDEX_AFTER, /* the base is the address, and then moves by the offset */
	INDEX_BEFORE,
};

void add_access(struct instruction *instruction, struct expression address, bool is_store)
{
	if (address.left == REGISTER_31)
		instruction->uses_other_memory = true;
	else
		instruction->operands[instruction->operand_count++] =
			(struct memory_operand){ address, is_store };
}

static struct expression base_plus(uint32_t word, int64_t offset)
{
	return (struct expression){ (int)bits(word, 9, 5), NO_REGISTER, (uint64_t)offset };
}

static void add_indexed(struct instruction *instruction, struct expression sum,
			enum indexing indexing, bool is_store)
{
	add_access(instruction,
		   indexing == INDEX_AFTER ? (struct expression){ sum.left, NO_REGISTER } : sum,
		   is_store);
	if (indexing == INDEX_OFFSET)
		return;
	instruction->written |= 1U << sum.left;
	instruction->result = sum.left;
	instruction->value = sum;
}

/* By two bits that are 1 for after and 3 for before. */
static enum indexing indexing_at(uint32_t word, int low)
{
	if (!bit(word, low))
		return INDEX_OFFSET;
	return bit(word, low + 1) ? INDEX_BEFORE : INDEX_AFTER;
}

static void load_into(struct instruction *instruction, uint32_t registers, bool is_whole)
{
	instruction->written |= registers;
	instruction->loaded |= is_whole ? registers : 0;
}

/* Also the ordered accesses, and compare-and-swap. */
static void describe_exclusive(struct instruction *instruction, uint32_t word)
{
	bool is_ordered = bit(word, 23), is_load = bit(word, 22), is_pair = bit(word, 21);
	bool swaps = is_pair && (is_ordered || !bit(word, 31));
	uint32_t status = register_bit(word, 16);

	if (swaps)
		instruction->written =
			is_ordered ? status : (status | status << 1) & ~(1U << REGISTER_31);
	else if (is_load)
		load_into(instruction,
			  register_bit(word, 0) | (is_pair ? register_bit(word, 10) : 0),
			  bits(word, 31, 30) == 3);
	else if (!is_ordered)
		instruction->written = status;
	add_access(instruction, base_plus(word, 0), !is_load && !swaps);
}

static int structure_bytes(uint32_t word)
{
	static const int registers_by_opcode[16] = {
		[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2
	};
	int elements = (int)(bit(word, 13) << 1 | bit(word, 21)) + 1,
	    scale = (int)bits(word, 15, 14);

	if (!bit(word, 24))
		return registers_by_opcode[bits(word, 15, 12)] * (bit(word, 30) ? 16 : 8);
	if (scale == 3)
		return elements << bits(word, 11, 10);
	return elements << (scale + (scale == 2 && bit(word, 10)));
}

static void describe_structures(struct instruction *instruction, uint32_t word)
{
	struct expression sum = base_plus(word, 0);

	if (bit(word, 23) && register_at(word, 16) == NO_REGISTER)
		sum.constant = (uint64_t)structure_bytes(word);
	else if (bit(word, 23))
		sum.right = register_at(word, 16);
	add_indexed(instruction, sum, bit(word, 23) ? INDEX_AFTER : INDEX_OFFSET, !bit(word, 22));
}

static void describe_pair(struct instruction *instruction, uint32_t word)
{
	uint32_t opc = bits(word, 31, 30);
	bool is_vector = bit(word, 26), is_load = bit(word, 22);
	int scale = 2 + (int)(is_vector ? opc : opc >> 1);

	/* A store with opc 1 also sets a tag, and goes by granules of 16 bytes. */
	if (!is_vector && opc == 1 && !is_load)
		scale = 4;
	if (is_load && !is_vector)
		load_into(instruction, register_bit(word, 0) | register_bit(word, 10), opc == 2);
	add_indexed(instruction, base_plus(word, signed_bits(word, 21, 15) * (1 << scale)),
		    indexing_at(word, 23), !is_load);
}

/* Memory tags, and the ordered accesses with an offset. */
static void describe_extras(struct instruction *instruction, uint32_t word)
{
	bool has_opc = bits(word, 23, 22), is_tag_load = bit(word, 22) && !bits(word, 11, 10);

	if (bit(word, 21)) {
		instruction->written = is_tag_load ? register_bit(word, 0) : 0;
		add_indexed(instruction, base_plus(word, signed_bits(word, 20, 12) * 16),
			    indexing_at(word, 10), !is_tag_load);
	} else if (!bits(word, 11, 10)) {
		load_into(instruction, has_opc ? register_bit(word, 0) : 0,
			  bits(word, 31, 30) == 3);
		add_access(instruction, base_plus(word, signed_bits(word, 20, 12)), !has_opc);
	} else {
		/* Copy and set, whose registers mean what the CPU likes meanwhile. */
		instruction->written =
			register_bit(word, 0) | register_bit(word, 5) | register_bit(word, 16);
		instruction->has_hidden_address = true;
	}
}

static void describe_single(struct instruction *instruction, uint32_t word)
{
	uint32_t size = bits(word, 31, 30), opc = bits(word, 23, 22);
	bool is_vector = bit(word, 26), is_store = is_vector ? !(opc & 1) : !opc;
	int scale = is_vector && opc & 2 ? 4 : (int)size;
	struct expression sum = base_plus(word, 0);
	enum indexing indexing = INDEX_OFFSET;
	bool fills_register = !is_vector && !is_store && !(size == 3 && opc == 2);

	if (bit(word, 24)) {
		sum.constant = (uint64_t)bits(word, 21, 10) << scale;
	} else if (!bit(word, 21)) {
		sum.constant = (uint64_t)signed_bits(word, 20, 12);
		indexing = indexing_at(word, 10);
	} else if (bits(word, 11, 10) == 2) {
		sum.right = register_at(word, 16);
		sum.extension = extension_of(word);
		sum.shift = bit(word, 12) ? scale : 0;
	} else {
		/* An atomic or, with an offset, a load through a signed pointer. */
		fills_register = true;
		is_store = false;
		if (bit(word, 10)) {
			sum.constant = (uint64_t)((int64_t)bits(word, 20, 12) -
						  (bit(word, 22) ? 512 : 0)) *
				       8;
			indexing = bit(word, 11) ? INDEX_BEFORE : INDEX_OFFSET;
		}
	}
	load_into(instruction, fills_register ? register_bit(word, 0) : 0, size == 3);
	add_indexed(instruction, sum, indexing, is_store);
}

void describe_load_or_store(struct instruction *instruction, uint32_t word)
{
	switch (bits(word, 29, 28)) {
	case 0:
		(bit(word, 26) ? describe_structures : describe_exclusive)(instruction, word);
		break;
	case 1:
		if (bit(word, 24)) {
			describe_extras(instruction, word);
			break;
		}
		/* A literal, beside the code. */
		instruction->uses_other_memory = true;
		instruction->written =
			bit(word, 26) || bits(word, 31, 30) == 3 ? 0 : register_bit(word, 0);
		break;
	case 2:
		describe_pair(instruction, word);
		break;
	default:
		describe_single(instruction, word);
	}
}

/*
 * Of contiguous accesses. An offset in vectors, whose length we do not know, is left out: it is at
 * most 2 KiB for each register, and so seldom changes the page.
 */
void describe_sve_memory(struct instruction *instruction, uint32_t word)
{
	/* The size in memory, by the `dtype` of a load that may widen its elements. */
	static const int load_scales[16] = { 0, 0, 0, 0, 2, 1, 1, 1, 1, 1, 2, 2, 0, 0, 0, 3 };
	uint32_t group = bits(word, 31, 29), form = bits(word, 15, 13);
	bool is_store = group == 7,
	     is_whole_register = bits(word, 24, 22) == 6 && !(form & 5) && group != 5 && group != 6;
	bool is_broadcast = group == 4 && bit(word, 22) && bit(word, 15);
	bool is_indexed = group == 5 ? form != 1 && form != 5 && form != 7 : form == 2 || form == 3;
	struct expression sum = base_plus(word, 0);

	if (!is_whole_register && !is_broadcast && group != 5 &&
	    !(is_store && (is_indexed || form == 7))) {
		instruction->has_hidden_address = true;
		return;
	}
	if (is_indexed && !is_whole_register && !is_broadcast) {
		sum.right = register_at(word, 16);
		sum.shift = group == 5 && (form == 2 || form == 3) ? load_scales[bits(word, 24, 21)]
								   : (int)bits(word, 24, 23);
	}
	add_access(instruction, sum, is_store);
}
