/* file_reader FILE: threads on CPUs 0 and 1 read a mapping of it until they are killed. It prints
 * "ready". */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct reader {
	const volatile uint64_t *words;
	size_t count;
	int cpu;
};

static void *read_at_random(void *argument)
{
	const struct reader *reader = argument;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(reader->cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot run on CPU %d", reader->cpu);
	for (uint64_t state = (uint64_t)reader->cpu;;)
		state = state * 0x5851f42d4c957f2d + 1 +
			reader->words[(state >> 24) % reader->count];
	return NULL;
}

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	off_t size = lseek(fd, 0, SEEK_END);
	struct reader first = { mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd,
				     0),
				(size_t)size / sizeof(uint64_t), 0 },
		      second = { first.words, first.count, 1 };
	pthread_t thread;

	if (first.words == MAP_FAILED || pthread_create(&thread, NULL, read_at_random, &second) ||
	    puts("ready") < 0 || fflush(stdout))
		err(1, "cannot map the file and start");
	read_at_random(&first);
}
