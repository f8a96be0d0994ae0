/*
 * Makes a batch of accesses to one address and announces it to the modelled PMU, which reads these
 * registers on its tick (see ../module/batch.c). POWER has the numbers of arm64.
 *
 *   r15 or x28   a magic number that gives the kind of access
 *   r14 or x27   the address
 *   r13 or x26   the number of accesses, which the module zeroes
 *   r12 or x25   for HITM loads, the CPU that has modified the line
 */
#ifndef LAB_LOAD_BATCH_H
#define LAB_LOAD_BATCH_H
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_BATCH_SIZE 1000L
#define MAX_BATCH_SIZE 1000000L
#define MAGIC_LOADS 0x4e554d414c414221ULL
#define MAGIC_STORES (MAGIC_LOADS + 1)
#define MAGIC_HITM_LOADS (MAGIC_LOADS + 2)

/* Tests look for a PROFILED function by name: it is not inlined, cloned or merged with a twin. */
#if __has_attribute(noipa)
#define PROFILED __attribute__((noipa))
#else
#define PROFILED __attribute__((noinline))
#endif
/* An UNSEEN function has no frame of its own, so a call chain has it only as an inlined one. */
#define UNSEEN inline __attribute__((always_inline))

/*
 * The second loop waits until the module has zeroed the count. It keeps touching the page, to
 * fault it back in if NUMA balancing or a migration unmaps it. The spin hint makes QEMU go on to
 * the next CPU.
 */
#if defined(__x86_64__)
#define LOAD_INSTRUCTION "movzbl (%%r14), %%eax"
#define STORE_INSTRUCTION "movb %%r13b, (%%r14)"
#define BATCH_CLOBBERS "rax", "r12", "r13", "r14", "r15"
#define BATCH_CODE(access)                                                                         \
	"	mov %[address], %%r14\n"                                                                 \
	"	mov %[cpu], %%r12\n"                                                                     \
	"	xor %%r13d, %%r13d\n"                                                                    \
	"1:	" access "\n"                                                                      \
	"	inc %%r13\n"                                                                             \
	"	cmp %[size], %%r13\n"                                                                    \
	"	jne 1b\n"                                                                                \
	"	mov %[magic], %%r15\n"                                                                   \
	"2:	pause\n"                                                                               \
	"	" access "\n"                                                                      \
	"	test %%r13, %%r13\n"                                                                     \
	"	jnz 2b\n"                                                                                \
	"	xor %%r15d, %%r15d\n"
#elif defined(__aarch64__)
#define LOAD_INSTRUCTION "ldrb w9, [x27]"
#define STORE_INSTRUCTION "strb w26, [x27]"
#define BATCH_CLOBBERS "x9", "x25", "x26", "x27", "x28"
#define BATCH_CODE(access)                                                                         \
	"	mov x27, %[address]\n"                                                                   \
	"	mov x25, %[cpu]\n"                                                                       \
	"	mov x26, #0\n"                                                                           \
	"1:	" access "\n"                                                                      \
	"	add x26, x26, #1\n"                                                                      \
	"	cmp x26, %[size]\n"                                                                      \
	"	b.ne 1b\n"                                                                               \
	"	mov x28, %[magic]\n"                                                                     \
	"2:	yield\n"                                                                               \
	"	" access "\n"                                                                      \
	"	cbnz x26, 2b\n"                                                                          \
	"	mov x28, #0\n"
#elif defined(__powerpc64__)
#define LOAD_INSTRUCTION "lbz 9, 0(27)"
#define STORE_INSTRUCTION "stb 26, 0(27)"
#define BATCH_CLOBBERS "r9", "r25", "r26", "r27", "r28"
#define BATCH_CODE(access)                                                                         \
	"	mr 27, %[address]\n"                                                                     \
	"	mr 25, %[cpu]\n"                                                                         \
	"	li 26, 0\n"                                                                              \
	"1:	" access "\n"                                                                      \
	"	addi 26, 26, 1\n"                                                                        \
	"	cmpd 26, %[size]\n"                                                                      \
	"	bne 1b\n"                                                                                \
	"	mr 28, %[magic]\n"                                                                       \
	"2:	or 27, 27, 27\n"                                                                       \
	"	" access "\n"                                                                      \
	"	cmpdi 26, 0\n"                                                                           \
	"	bne 2b\n"                                                                                \
	"	li 28, 0\n"
#else
#error "the lab has x86-64, arm64 and ppc64le guests only"
#endif

/* Asking for the frame's address gives even a leaf function a frame, and so its caller a place. */
#define RUN_BATCH(access, magic_number, target, other_cpu, count)                                  \
	__asm__ volatile(BATCH_CODE(access)                                                        \
			 :                                                                         \
			 : [address] "r"(target), [cpu] "r"((long)(other_cpu)), [size] "r"(count), \
			   [magic] "r"(magic_number), "r"(__builtin_frame_address(0))              \
			 : BATCH_CLOBBERS, "cc", "memory")

static UNSEEN void batch_load(const void *address, long count)
{
	RUN_BATCH(LOAD_INSTRUCTION, MAGIC_LOADS, address, 0, count);
}

static UNSEEN void batch_store(void *address, long count)
{
	RUN_BATCH(STORE_INSTRUCTION, MAGIC_STORES, address, 0, count);
}

static UNSEEN void batch_load_modified(const void *address, int modifying_cpu, long count)
{
	RUN_BATCH(LOAD_INSTRUCTION, MAGIC_HITM_LOADS, address, modifying_cpu, count);
}

/* Without the module, a batch would never end. */
static inline void require_modelled_pmu(void)
{
	if (access("/sys/module/fakepmu", F_OK) < 0)
		errx(EXIT_FAILURE, "needs a lab guest with a modelled PMU");
}
#endif
