/* The arm64 decoder against objdump's reading of every instruction in real libraries. */
#include "support/fixture.h"

#include "base/bytes.h"
#include "platform/instruction.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define LIBRARIES "/usr/aarch64-linux-gnu/lib/"
#define STACK_POINTER 31

struct line {
	uint64_t address;
	char mnemonic[32], operands[160];
	struct instruction ours;
};

static bool starts_with_one_of(const char *text, const char *prefixes)
{
	for (const char *at = prefixes; *at; at += strcspn(at, " "), at += *at == ' ')
		if (!strncmp(text, at, strcspn(at, " ")))
			return true;
	return false;
}

static int register_in(const char *text)
{
	text += strspn(text, " ,[");
	if (starts_with_one_of(text, "sp wsp"))
		return STACK_POINTER;
	return strchr("xw", *text) && isdigit(text[1]) ? (int)strtol(text + 1, NULL, 10)
						       : NO_REGISTER;
}

static uint32_t bit_for(int number)
{
	return number < 0 ? 0 : 1U << number;
}

static uint32_t bit_of_operand(const char *operands, int index)
{
	while (index-- && operands)
		operands = strchr(operands + 1, ',');
	return operands ? bit_for(register_in(operands)) : 0;
}

/* Such as "[x1, w2, sxtw #3]". */
static struct expression address_in(const char *memory)
{
	const char *end = strchr(memory, ']'), *second = strchr(memory, ','),
		   *number = strchr(memory, '#');
	struct expression address = { register_in(memory), NO_REGISTER };
	long value = number && number < end && !strstr(memory, "mul vl")
			     ? strtol(number + 1, NULL, 0)
			     : 0;

	if (second && second < end && second[2] != '#') {
		address.right = register_in(second);
		address.shift = (int)value;
		address.extension = strstr(memory, "sxtw")   ? EXTEND_SIGN
				    : strstr(memory, "uxtw") ? EXTEND_ZERO
							     : EXTEND_NONE;
	} else {
		address.constant = (uint64_t)value;
	}
	return address;
}

static bool is_same_sum(struct expression a, struct expression b)
{
	return a.left == b.left && a.right == b.right && a.constant == b.constant &&
	       a.shift == b.shift && a.extension == b.extension && a.operation == b.operation;
}

static uint32_t registers_loaded(const struct line *line)
{
	const char *name = line->mnemonic, *operands = line->operands;

	if (starts_with_one_of(name, "ldadd ldclr ldeor ldset ldsm ldum swp"))
		return bit_of_operand(operands, 1);
	if (starts_with_one_of(name, "ldp ldnp ldxp ldaxp casp"))
		return bit_of_operand(operands, 0) | bit_of_operand(operands, 1);
	return starts_with_one_of(name, "ld cas stx stlx") ? bit_of_operand(operands, 0) : 0;
}

static bool memory_agrees(const struct line *line, const char *memory)
{
	const struct instruction *ours = &line->ours;
	const char *after = strchr(memory, ']') + 1;
	struct expression address = address_in(memory), moved = address;
	bool writes_back = *after == '!' || *after == ',';
	bool is_store = starts_with_one_of(line->mnemonic, "st") &&
			!starts_with_one_of(line->mnemonic, "stadd stclr steor stset stsm stum");

	if (*after == ',' && after[2] == '#')
		moved.constant = (uint64_t)strtol(after + 3, NULL, 0);
	else if (*after == ',')
		moved.right = register_in(after);
	if (ours->written != (registers_loaded(line) | (writes_back ? bit_for(address.left) : 0)) ||
	    (writes_back ? ours->result != address.left || !is_same_sum(ours->value, moved)
			 : ours->result != NO_REGISTER))
		return false;
	if (address.left == STACK_POINTER)
		return ours->uses_other_memory && !ours->operand_count;
	return ours->operand_count == 1 && is_same_sum(ours->operands[0].address, address) &&
	       ours->operands[0].is_store == is_store;
}

static bool branch_agrees(const struct line *line)
{
	const char *last = strrchr(line->operands, ',');
	enum flow flow = !strcmp(line->mnemonic, "b")	 ? FLOW_JUMP
			 : !strcmp(line->mnemonic, "bl") ? FLOW_AWAY
							 : FLOW_BRANCH;

	return line->ours.flow == flow &&
	       line->address + (uint64_t)line->ours.distance ==
		       strtoull(last ? last + 1 : line->operands, NULL, 16);
}

/* Such as "x0, x1, #0x10, lsl #12" or "x0, x1, w2, sxtw #2". */
static bool sum_agrees(const struct line *line)
{
	const char *second = strchr(line->operands, ','), *third = strchr(second + 1, ',');
	const char *amount = strchr(third + 3, '#');
	int shift = amount ? (int)strtol(amount + 1, NULL, 10) : 0;
	struct expression sum = { register_in(second), register_in(third) };
	bool subtracts = *line->mnemonic == 's';

	if (third[2] == '#') {
		sum.constant = strtoull(third + 3, NULL, 0) << shift;
		sum.constant = subtracts ? -sum.constant : sum.constant;
	} else {
		sum.shift = shift;
		sum.extension = strstr(third, "sxtw")	? EXTEND_SIGN
				: strstr(third, "uxtw") ? EXTEND_ZERO
							: EXTEND_NONE;
		sum.operation = subtracts ? OPERATION_SUBTRACT : OPERATION_ADD;
	}
	return line->ours.value.is_32_bit == (*line->operands == 'w') &&
	       (is_same_sum(line->ours.value, sum) || line->ours.value.is_32_bit);
}

static bool agrees(const struct line *line, size_t *accesses)
{
	const char *name = line->mnemonic, *memory = strstr(line->operands, " [");
	const struct instruction *ours = &line->ours;
	uint32_t first = bit_of_operand(line->operands, 0);

	*accesses += memory != NULL;
	if (memory)
		return memory_agrees(line, memory + 1);
	if (!strcmp(name, "b") || !strcmp(name, "bl") ||
	    starts_with_one_of(name, "b. cbz cbnz tbz tbnz"))
		return branch_agrees(line);
	if (starts_with_one_of(name, "br blr ret svc"))
		return ours->flow == FLOW_AWAY;
	if (ours->flow != FLOW_ON ||
	    ours->operand_count != starts_with_one_of(line->operands, "zva"))
		return false;
	if (starts_with_one_of(name, "cmp cmn tst ccm"))
		return !first || !ours->written;
	if (starts_with_one_of(name, "add sub") && ours->result != NO_REGISTER && !sum_agrees(line))
		return false;
	return (ours->written & first) == first;
}

static void check_library(const char *name, size_t least_accesses)
{
	size_t accesses = 0, wrong = 0;
	char text[512];
	FILE *listing;

	snprintf(text, sizeof(text), "aarch64-linux-gnu-objdump -d " LIBRARIES "%s", name);
	listing = popen(text, "r");
	assert_non_null(listing);
	while (fgets(text, sizeof(text), listing)) {
		struct line line = { 0 };
		uint8_t bytes[4];
		uint32_t word;

		if (sscanf(text, " %" SCNx64 ":\t%8" SCNx32 " \t%31s%*[\t]%159[^<\t\n]",
			   &line.address, &word, line.mnemonic, line.operands) < 3 ||
		    starts_with_one_of(line.mnemonic, ". udf"))
			continue;
		if (strstr(line.operands, "//"))
			*strstr(line.operands, "//") = '\0';
		little_endian_put(bytes, sizeof(bytes), word);
		if (!(arm64_instructions.decode(&line.ours, bytes, sizeof(bytes), false) &&
		      agrees(&line, &accesses)) &&
		    wrong++ < 20)
			print_error("%s", text);
	}
	assert_int_equal(pclose(listing), 0);
	assert_int_equal(wrong, 0);
	assert_true(accesses >= least_accesses);
}

/* It has SVE, memory tagging and the LSE atomics in it. */
static void the_c_library(void **state)
{
	(void)state;
	check_library("libc.so.6", 50000);
}

static void other_libraries(void **state)
{
	(void)state;
	check_library("libm.so.6", 10000);
	check_library("libatomic.so.1", 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_c_library),
		cmocka_unit_test(other_libraries),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
