/* The instruction decoders, and the search for a stalled access that is built on them. */
#include "fuzzer.h"

#include "platform/stall.h"

static bool is_register(const struct instruction_set *set, int number)
{
	return number >= NO_REGISTER && number < __builtin_popcountll(set->register_mask);
}

static void check_expression(const struct instruction_set *set, const struct expression *expression)
{
	REQUIRE(is_register(set, expression->left) && is_register(set, expression->right));
	REQUIRE(expression->shift >= 0 && expression->shift < 64);
}

static void check_instruction(const struct instruction_set *set, struct fuzz_input code)
{
	struct instruction full, outline;
	bool is_valid = set->decode(&full, code.at, code.size, false);

	if (!is_valid)
		return;
	REQUIRE(set->decode(&outline, code.at, code.size, true));
	REQUIRE(full.length > 0 && (size_t)full.length <= code.size);
	REQUIRE(outline.length == full.length && outline.flow == full.flow &&
		outline.distance == full.distance);
	REQUIRE(is_register(set, full.result) && full.operand_count <= MAX_OPERANDS);
	if (full.result != NO_REGISTER)
		check_expression(set, &full.value);
	for (int i = 0; i < full.operand_count; i++)
		check_expression(set, &full.operands[i].address);
}

static void search(const struct instruction_set *set, struct fuzz_input code, size_t ip, bool coin)
{
	struct code_window window = { .start = CODE_REACH - (int)ip };
	uint64_t registers[MAX_REGISTERS];
	struct stall_survey survey;
	struct stall stall;

	code = fuzz_take(&code, ip + CODE_REACH);
	window.end = window.start + (int)code.size;
	memcpy(window.bytes + window.start, code.at, code.size);
	/* Small, large and negative values. */
	for (int i = 0; i < MAX_REGISTERS; i++)
		registers[i] = i % 3 ? 0x9e3779b97f4a7c15 * (uint64_t)i : (uint64_t)i;
	survey = stall_survey(set, &window);
	REQUIRE(survey.run_length <= LONGEST_RUN && survey.culprit <= survey.run_length);
	stall = stall_resolve(set, &window, &survey, registers, coin);
	REQUIRE(stall.kind != STALL_ADDRESS || !(stall.address & ~set->address_mask));
}

/* The first byte has the set in bit 7, the coin in bit 6, and below them where the IP is. */
void fuzz_one(struct fuzz_input input)
{
	uint64_t choice = fuzz_number(&input, 1);
	const struct instruction_set *set = choice & 0x80 && x86_64_instructions.decode
						    ? &x86_64_instructions
						    : &arm64_instructions;
	size_t step = (size_t)set->alignment, ip = MIN((choice & 0x3f) * step, CODE_REACH);

	check_instruction(set, input);
	if (ip <= input.size)
		search(set, input, ip, choice & 0x40);
}

void fuzz_make_seeds(void)
{
	/* add x1,x0,x3,lsl #3; ldr x2,[x1,#8]; ldr x1,[x1]; | subs x3,x3,#1; b.ne back; ret */
	static const uint32_t arm64[] = { 0x8b030c01, 0xf9400422, 0xf9400021,
					  0xf1000463, 0x54ffff81, 0xd65f03c0 };
	/* lea rcx, [rax + rdx * 8]; mov rcx, [rcx]; | dec rdx; jne back; ret */
	static const char x86[] = "\x48\x8d\x0c\xd0\x48\x8b\x09\x48\xff\xca\x75\xf4\xc3";

	fuzz_seed(3, arm64, sizeof(arm64));
	fuzz_seed(0x80 | 7, x86, sizeof(x86) - 1);
}
