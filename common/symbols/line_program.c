#include "line_program.h"

#include <stdbool.h>

/* As numbered in the DWARF standard. The others change nothing that a range has. */
enum opcode {
	OP_EXTENDED = 0,
	OP_COPY = 1,
	OP_ADVANCE_PC = 2,
	OP_ADVANCE_LINE = 3,
	OP_SET_FILE = 4,
	OP_CONST_ADD_PC = 8,
	OP_FIXED_ADVANCE_PC = 9,
};

enum extended_opcode {
	OP_END_SEQUENCE = 1,
	OP_SET_ADDRESS = 2,
};

/* Reading past the end gives zeros. */
struct line_bytes {
	const uint8_t *at;
	size_t left;
};

struct line_row {
	uint64_t address, file;
	uint32_t line;
};

struct program {
	struct line_bytes code, operand_counts;
	uint8_t instruction_bytes, line_range, opcode_base;
	int8_t line_base;
	struct line_row row;
	struct line_range range; /* begun by the last row, if in_sequence */
	bool in_sequence;
	line_range_fn visit;
	void *context;
};

static const struct line_row FIRST_ROW = { .file = 1, .line = 1 };

/* If there are fewer than @count, none are returned and none are left. */
static struct line_bytes take(struct line_bytes *bytes, uint64_t count)
{
	struct line_bytes taken = { bytes->at, count <= bytes->left ? count : 0 };

	bytes->at += taken.left;
	bytes->left = count <= bytes->left ? bytes->left - count : 0;
	return taken;
}

static uint64_t take_number(struct line_bytes *bytes, size_t size)
{
	struct line_bytes field = take(bytes, size);
	bool is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
	uint64_t value = 0;

	for (size_t i = 0; i < field.left; i++)
		value = value << 8 | field.at[is_little ? field.left - 1 - i : i];
	return value;
}

static uint64_t take_leb128(struct line_bytes *bytes, bool is_signed)
{
	uint64_t value = 0, weight = 1, byte;

	do {
		byte = take_number(bytes, 1);
		value += (byte & 0x7f) * weight;
		weight <<= 7;
	} while (byte & 0x80);
	return is_signed && byte & 0x40 ? value - weight : value;
}

static bool read_header(struct program *program, struct line_bytes unit)
{
	uint64_t length = take_number(&unit, 4), version;
	size_t offset_size = length == UINT32_MAX ? 8 : 4;
	struct line_bytes header;

	program->code = take(&unit, offset_size == 8 ? take_number(&unit, 8) : length);
	version = take_number(&program->code, 2);
	if (version >= 5)
		take(&program->code, 2); /* the sizes of an address and a segment selector */
	header = take(&program->code, take_number(&program->code, offset_size));
	program->instruction_bytes = (uint8_t)take_number(&header, 1);
	if (version >= 4)
		take(&header, 1); /* operations in an instruction: one, except on VLIW machines */
	take(&header, 1);	  /* whether rows are statements */
	program->line_base = (int8_t)take_number(&header, 1);
	program->line_range = (uint8_t)take_number(&header, 1);
	program->opcode_base = (uint8_t)take_number(&header, 1);
	program->operand_counts = header;
	return version >= 2 && version <= 5 && program->line_range && program->opcode_base;
}

static int emit_row(struct program *program)
{
	struct line_range *range = &program->range;
	const struct line_row *row = &program->row;
	int rc = 0;

	range->end = row->address;
	if (!program->in_sequence)
		range->sequence_start = row->address;
	else if (range->start < range->end)
		rc = program->visit(range, program->context);
	program->in_sequence = true;
	range->start = row->address;
	range->file = row->file;
	range->line = row->line;
	return rc;
}

static void advance(struct program *program, uint64_t instructions)
{
	program->row.address += instructions * program->instruction_bytes;
}

static int run_special(struct program *program, int opcode)
{
	int step = opcode - program->opcode_base;

	advance(program, (uint64_t)(step / program->line_range));
	program->row.line += (uint32_t)(program->line_base + step % program->line_range);
	return emit_row(program);
}

static int run_extended(struct program *program)
{
	struct line_bytes operands = take(&program->code, take_leb128(&program->code, false));
	uint64_t opcode = take_number(&operands, 1);
	int rc = 0;

	if (opcode == OP_SET_ADDRESS) {
		program->row.address = take_number(&operands, operands.left);
	} else if (opcode == OP_END_SEQUENCE) {
		rc = emit_row(program);
		program->row = FIRST_ROW;
		program->in_sequence = false;
	}
	return rc;
}

static void skip_operands(struct program *program, int opcode)
{
	struct line_bytes counts = program->operand_counts;

	take(&counts, (uint64_t)opcode - 1);
	for (uint64_t count = take_number(&counts, 1); count; count--)
		take_leb128(&program->code, false);
}

static int run_opcode(struct program *program, int opcode)
{
	if (opcode >= program->opcode_base)
		return run_special(program, opcode);
	switch (opcode) {
	case OP_EXTENDED:
		return run_extended(program);
	case OP_COPY:
		return emit_row(program);
	case OP_ADVANCE_PC:
		advance(program, take_leb128(&program->code, false));
		break;
	case OP_ADVANCE_LINE:
		program->row.line += (uint32_t)take_leb128(&program->code, true);
		break;
	case OP_SET_FILE:
		program->row.file = take_leb128(&program->code, false);
		break;
	case OP_CONST_ADD_PC:
		advance(program,
			(uint64_t)(UINT8_MAX - program->opcode_base) / program->line_range);
		break;
	case OP_FIXED_ADVANCE_PC:
		program->row.address += take_number(&program->code, 2);
		break;
	default:
		skip_operands(program, opcode);
	}
	return 0;
}

int line_program_run(const void *unit, size_t size, line_range_fn visit, void *context)
{
	struct program program = { .row = FIRST_ROW, .visit = visit, .context = context };
	int rc = 0;

	if (!read_header(&program, (struct line_bytes){ unit, size }))
		return 0;
	while (rc >= 0 && program.code.left)
		rc = run_opcode(&program, (int)take_number(&program.code, 1));
	return rc;
}
