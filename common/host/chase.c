#include "host/chase.h"

#include "base/clock.h"
#include "base/util.h"
#include "host/topology.h"
#include <numaif.h>
#include <sys/mman.h>

#define LINK_BYTES 64
/* Modulo any power of two, these visit every link before they return to the first. */
#define MULTIPLIER 6364136223846793005ULL
#define INCREMENT 1442695040888963407ULL
/* About a millisecond, next to which a look at the clock is nothing. */
#define LOADS_PER_LOOK 8192

static int bind_to_node(void *memory, uint64_t bytes, int node)
{
	struct idset nodes = { 0 };
	int rc = idset_add(&nodes, node);

	/* The kernel ignores the last of the bits that it is told of. */
	if (!rc && mbind(memory, bytes, MPOL_BIND, (unsigned long *)nodes.items,
			 (unsigned long)node + 2, 0))
		rc = -errno;
	array_free(&nodes);
	return rc;
}

/* Written in the order of their addresses, which is many times faster than a shuffle. */
static void write_links(char *memory, uint64_t links)
{
	for (uint64_t link = 0; link < links; link++) {
		uint64_t next = (link * MULTIPLIER + INCREMENT) & (links - 1);

		*(void **)(memory + link * LINK_BYTES) = memory + next * LINK_BYTES;
	}
}

int chase_open(struct chase *chase, int node, uint64_t bytes, struct error *err)
{
	void *memory =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int rc;

	if (memory == MAP_FAILED)
		return error_errno(err, -errno, "cannot map %llu MiB", bytes / MIB);
	*chase = (struct chase){ memory, memory, bytes };
	rc = node == NO_NODE ? 0 : bind_to_node(memory, bytes, node);
	if (rc < 0) {
		chase_close(chase);
		return error_errno(err, rc, "cannot bind memory to it");
	}
	/* Where it is granted, walks of the page tables add little to the counts and the time. */
	madvise(memory, bytes, MADV_HUGEPAGE);
	write_links(memory, bytes / LINK_BYTES);
	return 0;
}

void chase_close(struct chase *chase)
{
	if (chase->memory)
		munmap(chase->memory, chase->bytes);
	*chase = (struct chase){ 0 };
}

/* In assembly, so that a step is one load and nothing else, whatever the compiler's flags. */
static void *follow(void *link, uint64_t step, uint64_t last_step)
{
#if defined(__x86_64__)
	__asm__ volatile("1: mov (%0), %0; inc %1; cmp %2, %1; jb 1b"
			 : "+&r"(link), "+&r"(step)
			 : "r"(last_step)
			 : "cc", "memory");
#elif defined(__aarch64__)
	__asm__ volatile("1: ldr %0, [%0]; add %1, %1, #1; cmp %1, %2; b.lo 1b"
			 : "+&r"(link), "+&r"(step)
			 : "r"(last_step)
			 : "cc", "memory");
#else
	for (; step < last_step; step++)
		link = *(void *volatile *)link;
#endif
	return link;
}

void chase_walk(struct chase *chase, uint64_t duration_ns, struct walk *walk)
{
	uint64_t end_ns = monotonic_ns() + duration_ns, cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	do {
		chase->position =
			follow(chase->position, walk->loads, walk->loads + LOADS_PER_LOOK);
		walk->loads += LOADS_PER_LOOK;
	} while (monotonic_ns() < end_ns);
	walk->cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
}
