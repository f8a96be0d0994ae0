/* The patterns that need particular x86-64 instructions. It is a part of patterns.h. */
#ifndef NUMATOP_TEST_PATTERNS_X86_H
#define NUMATOP_TEST_PATTERNS_X86_H
#include <immintrin.h>
#include <time.h>

static void run_movsb(const struct buffer *buffer, struct cursor *cursor)
{
	uint64_t *from = next_stretch(buffer, cursor), *to = from + STREAM_WORDS / 2;
	size_t size = STREAM_WORDS / 2 * sizeof(*from);

	__asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(size) : : "memory");
}

static void point_at_hot_words(const struct buffer *buffer)
{
	const uint64_t *hot = hot_words();

	for (size_t at = 0; at < buffer->count; at++)
		buffer->words[at] = (uintptr_t)&hot[at % HOT_WORDS];
}

/* A slot's load overwrites its own address, and the next instruction uses the local object. */
AT_RANDOM(run_slot, __asm__ volatile("mov (%0), %0\n\tadd (%0), %1"
				     : "+r"(word), "+r"(sum)
				     :
				     : "memory"))
/* The same, with an address that cannot be worked out again from what is left. */
AT_RANDOM(run_hidden_slot, __asm__ volatile("bswap %0\n\tbswap %0\n\tmov (%0), %0\n\tadd (%0), %1"
					    : "+r"(word), "+r"(sum)
					    :
					    : "memory"))

__attribute__((target("avx2"))) static void run_gather(const struct buffer *buffer,
						       struct cursor *cursor)
{
	__m256i sum = _mm256_setzero_si256();

	for (int step = 0; step < STEPS; step++) {
		long long at = (long long)pick(next_random(&cursor->random), buffer->count / 2);

		sum += _mm256_i64gather_epi64(
			(const long long *)buffer->words,
			_mm256_set_epi64x(at, at + 4099, at + 70001, at + 500009), 8);
	}
	cursor->at += (uint64_t)sum[0];
}

/* A chase in generated code, rewritten every other second to keep its pointer elsewhere. */
static void run_jit(const struct buffer *buffer, struct cursor *cursor)
{
	/* mov %rdi, REG; 1: mov (REG), REG; dec %esi; jnz 1b; mov REG, %rax; ret */
	static const uint8_t versions[2][14] = {
		{ 0x48, 0x89, 0xf9, 0x48, 0x8b, 0x09, 0xff, 0xce, 0x75, 0xf9, 0x48, 0x89, 0xc8,
		  0xc3 },
		{ 0x48, 0x89, 0xfa, 0x48, 0x8b, 0x12, 0xff, 0xce, 0x75, 0xf9, 0x48, 0x89, 0xd0,
		  0xc3 },
	};
	static _Thread_local void *code;
	const uint8_t *version = versions[time(NULL) / 2 % 2];

	code = code
		       ?: mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memcmp(code, version, sizeof(*versions)) != 0)
		memcpy(code, version, sizeof(*versions));
	/* The registers that the other version would take for its pointer lead to the first
	 * mapping. */
	cursor->link = ((void **(*)(void **, int, uint64_t, uint64_t))code)(
		first_link(buffer, cursor), STEPS, 1UL << 32, 1UL << 32);
}
#endif
