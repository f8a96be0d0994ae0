/*
 * triad MIB [fixed]: two threads, on CPUs 0 and 1, compute a = b + 3c, each on its half of the
 * arrays, until they are killed. The second then spins at a barrier while the first does its half
 * again. The main thread touches a and b first, which is the fault, unless `fixed` is given.
 * It prints the start and the end of each part that the second thread touched first, and "ready".
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct arrays {
	double *a, *b, *c;
	long length;
	bool is_fixed;
	atomic_long arrivals;
};

static void meet(struct arrays *arrays)
{
	long all = (atomic_fetch_add(&arrays->arrivals, 1) | 1) + 1;

	while (atomic_load(&arrays->arrivals) < all)
		;
}

static void run_on(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot run on CPU %d", cpu);
}

static void tell_ready(const struct arrays *arrays, long first, long end)
{
	const double *touched[] = { arrays->c, arrays->a, arrays->b };

	for (int i = 0; i < (arrays->is_fixed ? 3 : 1); i++)
		printf("%p %p\n", (const void *)(touched[i] + first),
		       (const void *)(touched[i] + end));
	if (puts("ready") < 0 || fflush(stdout))
		err(1, "cannot write");
}

static void work(struct arrays *arrays, int half)
{
	double *a = arrays->a, *b = arrays->b, *c = arrays->c;
	long first = half * arrays->length / 2, end = first + arrays->length / 2;

	run_on(half);
	for (long i = first; i < end; i++) {
		c[i] = 0.5;
		if (arrays->is_fixed)
			a[i] = b[i] = 2;
	}
	meet(arrays);
	if (half)
		tell_ready(arrays, first, end);
	for (;; meet(arrays))
		for (int round = 0; round <= !half; round++)
			for (long i = first; i < end; i++)
				a[i] = b[i] + 3 * c[i];
}

static void *work_on_second_half(void *arrays)
{
	work(arrays, 1);
	return NULL;
}

int main(int argc, char **argv)
{
	static struct arrays arrays;
	pthread_t thread;

	if (argc < 2)
		errx(2, "usage: triad MIB [fixed]");
	arrays.length = strtol(argv[1], NULL, 10) << 17;
	arrays.is_fixed = argc > 2;
	arrays.a = calloc((size_t)arrays.length, sizeof(double));
	arrays.b = calloc((size_t)arrays.length, sizeof(double));
	arrays.c = calloc((size_t)arrays.length, sizeof(double));
	if (!arrays.a || !arrays.b || !arrays.c)
		err(1, "cannot allocate");
	run_on(0);
	for (long i = 0; !arrays.is_fixed && i < arrays.length; i++)
		arrays.a[i] = arrays.b[i] = 2;
	if (pthread_create(&thread, NULL, work_on_second_half, &arrays))
		errx(1, "cannot start a thread");
	work(&arrays, 0);
}
