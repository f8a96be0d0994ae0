/* From code and registers to the address of a stall. In the listings, | marks the IP. */
#include "support/fixture.h"

#include "platform/stall.h"
#include <string.h>

#define HIDDEN 1
#define NO_DATA 2
#define STACK 0x7ffc0000

/* rax, rbx, rcx, rdx, rsi, rdi, rbp and rsp; or x0 to x7, and sp. */
static const uint64_t registers[MAX_REGISTERS] = { 0xa0000,    0xb0000, 0xc0000,
						   5,	       0x50000, 0xd0000,
						   STACK + 64, STACK,	[31] = STACK };

/* @hex has bytes, or on arm64 words. The result is an address, HIDDEN or NO_DATA. */
static uint64_t resolve(const struct instruction_set *set, const char *hex, bool coin)
{
	struct code_window code = { 0 };
	struct stall_survey survey;
	struct stall stall;
	uint8_t bytes[CODE_REACH];
	int size = 0, ip = 0;

	for (char *at = (char *)hex; *(at += strspn(at, " "));) {
		unsigned long unit = *at == '|' ? 0 : strtoul(at, &at, 16);

		if (*at == '|') {
			ip = size;
			at++;
			continue;
		}
		for (int i = 0; i < set->alignment; i++)
			bytes[size++] = (uint8_t)(unit >> 8 * i);
	}
	code.start = CODE_REACH - ip;
	code.end = code.start + size;
	memcpy(code.bytes + code.start, bytes, (size_t)size);
	survey = stall_survey(set, &code);
	stall = stall_resolve(set, &code, &survey, registers, coin);
	return stall.kind == STALL_ADDRESS  ? stall.address
	       : stall.kind == STALL_HIDDEN ? HIDDEN
					    : NO_DATA;
}

#define X86(hex, expected) assert_int_equal(resolve(&x86_64_instructions, hex, false), expected)
#define ARM(hex, expected) assert_int_equal(resolve(&arm64_instructions, hex, false), expected)

static void a_loop_that_polls_one_address_waits_for_no_data(void **state)
{
	(void)state;
	/* 1: ldr w1,[x0] | cbz w1,1b */
	ARM("b9400001 | 34ffffe1", NO_DATA);
	if (!x86_64_instructions.decode)
		skip();
	/* 1: mov (%rbx),%edx; cmp %edx,%esi; jne +32; pause | jmp 1b */
	X86("8b 13 39 d6 75 20 f3 90 | eb f6", NO_DATA);
	/* 1: mov (%rbx),%edx | cmp %edx,%esi; je 1b */
	X86("8b 13 | 39 d6 74 fa", NO_DATA);
	/* The same with a pointer that moves on, and with a second access. */
	X86("8b 13 | 48 ff c3 39 d6 74 f7", 0xb0000);
	X86("8b 13 | 39 16 74 fa", 0xb0000);
	/* 1: lock cmpxchg %edx,(%rbx) | jne 1b */
	X86("f0 0f b1 13 | 75 fa", 0xb0000);
}

static void x86_takes_the_instruction_before_the_ip(void **state)
{
	(void)state;
	if (!x86_64_instructions.decode)
		skip();
	/* add 8(%rbx,%rdx,8),%rax | mov (%rsi),%rcx */
	X86("48 03 44 d3 08 | 48 8b 0e", 0xb0000 + 48);
	/* The same, after the tail of an instruction that would swallow it. */
	X86("48 b8 48 03 44 d3 08 | 48 8b 0e", 0xb0000 + 48);
	/* cmp %rax,(%rbx); jne +32 | nop */
	X86("48 39 03 75 20 | 90", 0xb0000);
	/* 1: | add $8,%rbx; cmp %rax,(%rbx); jne 1b */
	X86("48 8b 0e | 48 83 c3 08 48 39 03 75 f7", 0xb0000);
	/* mov (%rbx),%rax; add $8,%rbx | nop */
	X86("48 8b 03 48 83 c3 08 | 90", 0xb0000 - 8);
	/* lea (%rbx),%rax; nopl (%rax) | mov (%rsi),%rcx */
	X86("48 8d 03 0f 1f 00 | 48 8b 0e", 0x50000);
	/* mov (%rbx),%rax; call *%rdx | nop */
	X86("48 8b 03 ff d2 | 90", NO_DATA);
	/* je 1f; mov (%rbx),%rax | 1: mov (%rsi),%rcx */
	X86("74 03 48 8b 03 | 48 8b 0e", HIDDEN);
	/* ret; nop | mov (%rsi),%rcx, which a call through memory may have led to */
	X86("c3 90 | 48 8b 0e", NO_DATA);
	/* jmp 2f; nop; 1: mov (%rax),%rax | 2: test %rax,%rax; jne 1b */
	X86("eb 04 90 48 8b 00 | 48 85 c0 75 f8", 0xa0000);
	/* mov (%rbx),%rax | rep movsb */
	assert_int_equal(resolve(&x86_64_instructions, "48 8b 03 | f3 a4", false) +
				 resolve(&x86_64_instructions, "48 8b 03 | f3 a4", true),
			 0x50000 + 0xd0000);
}

static void x86_recovers_an_overwritten_address_or_says_that_it_cannot(void **state)
{
	(void)state;
	if (!x86_64_instructions.decode)
		skip();
	/* mov (%rax),%rax | add (%rax),%rcx */
	X86("48 8b 00 | 48 03 08", HIDDEN);
	/* Before it: mov %rdx,%rax; shl $3,%rax; add %rbx,%rax */
	X86("48 89 d0 48 c1 e0 03 48 01 d8 48 8b 00 | 48 03 08", 0xb0000 + 40);
	/* Before it: mov %rax,%rdi */
	X86("48 89 c7 48 8b 00 | 48 03 08", 0xd0000);
	/* Before it: mov %rax,%rdi; bswap %rax */
	X86("48 89 c7 48 0f c8 48 8b 00 | 48 03 08", HIDDEN);
	/* 1: mov 8(%rax),%rax | dec %ecx; jne 1b */
	X86("48 8b 40 08 | ff c9 75 f8", 0xa0008);
	/* 1: mov (%rax),%rax | mov (%rsi),%rax; jne 1b */
	X86("48 8b 00 | 48 8b 06 75 f8", HIDDEN);
}

static void x86_leaves_out_what_is_not_data_or_not_code(void **state)
{
	(void)state;
	if (!x86_64_instructions.decode)
		skip();
	/* By %rsp, %rbp, %rip and %fs. */
	X86("48 8b 04 24 | 48 8b 0e", NO_DATA);
	X86("48 8b 45 f8 | 48 8b 0e", NO_DATA);
	X86("48 8b 05 00 10 00 00 | 48 8b 0e", NO_DATA);
	X86("64 48 8b 03 | 48 8b 0e", NO_DATA);
	/* vpgatherqq */
	X86("c4 e2 ed 91 04 cb | 90", HIDDEN);
	X86("48 8b 03 | 06", HIDDEN);
	X86("48 8b 03 | 48 8b", HIDDEN);
}

static void arm64_undoes_writeback_and_follows_chases(void **state)
{
	(void)state;
	/* ldr x0, [x1], #8 and ldr x0, [x1, #8]! */
	ARM("f8408420 | d503201f", 0xb0000 - 8);
	ARM("f8408c20 | d503201f", 0xb0000);
	/* ldr x0, [x1, x3, lsl #3] */
	ARM("f8637820 | d503201f", 0xb0000 + 40);
	/* ldr x0, [x0]; and before it add x0, x1, x3, lsl #3, or mov x2, x0, or lsl x0, x1, #4 */
	ARM("f9400000 | d503201f", HIDDEN);
	ARM("8b030c20 f9400000 | d503201f", 0xb0000 + 40);
	ARM("aa0003e2 f9400000 | d503201f", 0xc0000);
	ARM("d37cec20 f9400000 | d503201f", 0xb00000);
	/* 1: ldr x0, [x0] | cbnz x0, 1b */
	ARM("f9400000 | b5ffffe0", 0xa0000);
	/* ldr x0, [sp]; ld1d {z0.d}, p0/z, [x1, z1.d]; ld1 {v0.16b, v1.16b}, [x1], #32 */
	ARM("f94003e0 | d503201f", NO_DATA);
	ARM("c5c1c020 | d503201f", HIDDEN);
	ARM("4cdfa020 | d503201f", 0xb0000 - 32);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loop_that_polls_one_address_waits_for_no_data),
		cmocka_unit_test(x86_takes_the_instruction_before_the_ip),
		cmocka_unit_test(x86_recovers_an_overwritten_address_or_says_that_it_cannot),
		cmocka_unit_test(x86_leaves_out_what_is_not_data_or_not_code),
		cmocka_unit_test(arm64_undoes_writeback_and_follows_chases),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
