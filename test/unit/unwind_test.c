/* Unwinding of made-up stacks, by made-up rules. */
#include "support/fixture.h"

#include "base/util.h"
#include "engine/unwind.h"

#define STACK 0x7000
#define JIT 0x50000
#define DATA 0x60000
/* Each function is at a multiple of this. */
#define FUNCTION 0x1000

enum {
	LEAF = 1 * FUNCTION,   /* has two words above its stack pointer */
	FRAMED = 2 * FUNCTION, /* has a frame pointer, and a frame of any size */
	OUTERMOST = 3 * FUNCTION,
	LINKED = 4 * FUNCTION, /* a leaf whose return address is in a register */
	STUCK = 5 * FUNCTION,  /* its rule leads to itself */
};

static bool find_rule(void *context, pid_t pid, const struct maps_entry *mapping, uint64_t address,
		      struct unwind_rule *rule)
{
	static const struct unwind_rule rules[] = {
		[LEAF / FUNCTION] = { { 24, UNWIND_STACK_POINTER },
				      { 0, UNWIND_FRAME_POINTER },
				      { -8, UNWIND_CFA, true } },
		[FRAMED / FUNCTION] = { { 16, UNWIND_FRAME_POINTER },
					{ -16, UNWIND_CFA, true },
					{ -8, UNWIND_CFA, true } },
		[OUTERMOST / FUNCTION] = { { 8, UNWIND_STACK_POINTER },
					   .return_address = { 0, UNWIND_NOTHING } },
		[LINKED / FUNCTION] = { { 0, UNWIND_STACK_POINTER },
					{ 0, UNWIND_FRAME_POINTER },
					{ 0, UNWIND_LINK_REGISTER } },
		[STUCK / FUNCTION] = { { 0, UNWIND_STACK_POINTER },
				       .return_address = { 0, UNWIND_CFA, true } },
	};

	(void)context, (void)pid, (void)mapping;
	*rule = rules[address / FUNCTION];
	return true;
}

/* @expected ends with 0. */
static void expect_callers(struct user_stack stack, const uint64_t *words, size_t count,
			   const uint64_t *expected, bool is_whole)
{
	struct maps_memory memory = { 0 };
	struct address_space space = { &memory };
	uint64_t callers[8] = { 0 };
	bool reached_end;
	size_t found;

	address_space_map(&space, &(struct maps_entry){ LEAF, STUCK + FUNCTION, .inode = 1,
							.name = "/x", .is_executable = true });
	address_space_map(&space, &(struct maps_entry){ JIT, JIT + FUNCTION, .name = "",
							.is_executable = true });
	address_space_map(&space, &(struct maps_entry){ DATA, DATA + FUNCTION, .name = "" });
	stack.stack_pointer = STACK;
	stack.bytes = (const uint8_t *)words;
	stack.size = count * sizeof(*words);
	found = unwind(&(struct unwinder){ find_rule, NULL, UINT64_MAX >> 16 }, &stack, 1, &space,
		       callers, COUNT_OF(callers) - 1, &reached_end);
	for (size_t i = 0; i < found; i++)
		callers[i]++;
	assert_memory_equal(callers, expected, (found + 1) * sizeof(*callers));
	assert_int_equal(reached_end, is_whole);
	address_space_free(&space);
}

#define WORDS(...) (const uint64_t[]){ __VA_ARGS__ }, COUNT_OF(((const uint64_t[]){ __VA_ARGS__ }))
#define CALLERS(...) ((const uint64_t[]){ __VA_ARGS__, 0 })

static void a_frame_pointer_passes_through_a_function_without_one(void **state)
{
	(void)state;
	expect_callers((struct user_stack){ LEAF, .frame_pointer = STACK + 32 },
		       WORDS(LEAF + 1, 7, FRAMED + 5, LEAF + 2, 0, OUTERMOST + 9),
		       CALLERS(FRAMED + 5, OUTERMOST + 9), true);
}

static void generated_code_goes_by_its_frame_pointer(void **state)
{
	(void)state;
	expect_callers((struct user_stack){ JIT, .frame_pointer = STACK + 8 },
		       WORDS(7, 0, OUTERMOST + 9), CALLERS(OUTERMOST + 9), true);
}

static void a_signed_link_register_is_followed(void **state)
{
	(void)state;
	expect_callers((struct user_stack){ LINKED, .link = 0x2aULL << 48 | (LEAF + 4) },
		       WORDS(0, 0, OUTERMOST + 8), CALLERS(LEAF + 4, OUTERMOST + 8), true);
}

static void it_ends_with_the_copy_at_data_and_without_progress(void **state)
{
	(void)state;
	expect_callers((struct user_stack){ LEAF }, WORDS(0, 0, LEAF + 5, 0, 0), CALLERS(LEAF + 5),
		       false);
	expect_callers((struct user_stack){ LEAF }, WORDS(0, 0, DATA + 5, 0, 0, LEAF + 5),
		       CALLERS(0), false);
	expect_callers((struct user_stack){ STUCK }, WORDS(STUCK + 1), CALLERS(0), false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frame_pointer_passes_through_a_function_without_one),
		cmocka_unit_test(generated_code_goes_by_its_frame_pointer),
		cmocka_unit_test(a_signed_link_register_is_followed),
		cmocka_unit_test(it_ends_with_the_copy_at_data_and_without_progress),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
