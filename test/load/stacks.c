/*
 * stacks MODE: code whose names and callers are known.
 *   calls   main calls outer, which calls inner, into which chase_for is inlined
 *   kernel  it reads /dev/zero
 *   map     it runs generated code, which a perf map names
 *   dump    the same with a jitdump
 *   bare    the same with neither
 */
#include "chase.h"
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BYTES (4 << 20)
#define SECONDS 0.3
#define JIT_NAME "generated loop"

/* A function that follows so many links from the first. */
#ifdef __x86_64__
static const uint8_t chase_code[] = { 0x48, 0x8b, 0x3f, 0xff, 0xce, 0x75,
				      0xf9, 0x48, 0x89, 0xf8, 0xc3 };
#else
static const uint32_t chase_code[] = { 0xf9400000, 0x71000421, 0x54ffffc1, 0xd65f03c0 };
#endif

static NAMED void inner(void *block)
{
	chase_for(block, SECONDS);
}

static NAMED void outer(void *block)
{
	inner(block);
	STAY_ON_STACK;
}

static void read_zeros(void *block)
{
	int fd = open("/dev/zero", O_RDONLY);

	while (thread_seconds() < SECONDS && read(fd, block, BYTES) > 0)
		;
}

static FILE *create(bool is_map)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), is_map ? "/tmp/perf-%d.map" : "jit-%d.dump", getpid());
	file = fopen(path, "w+");
	if (!file)
		err(1, "%s", path);
	puts(path);
	return file;
}

/* As tools/perf/Documentation/jitdump-specification.txt of Linux has it. */
static void write_dump(FILE *file, const void *code)
{
	const struct {
		uint32_t magic, version, bytes, machine, padding, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), .pid = (uint32_t)getpid() };
	const struct {
		uint32_t kind, bytes;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t address, code_address, code_bytes, index;
	} load = { 0,
		   sizeof(load) + sizeof(JIT_NAME) + sizeof(chase_code),
		   0,
		   header.pid,
		   header.pid,
		   (uintptr_t)code,
		   (uintptr_t)code,
		   sizeof(chase_code),
		   0 };

	fwrite(&header, sizeof(header), 1, file);
	fwrite(&load, sizeof(load), 1, file);
	fwrite(JIT_NAME, sizeof(JIT_NAME), 1, file);
	fwrite(chase_code, sizeof(chase_code), 1, file);
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
		err(1, "cannot map the dump");
}

static void run_generated(void *link, const char *mode)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, chase_code, sizeof(chase_code));
	__builtin___clear_cache(code, code + sizeof(chase_code));
	if (!strcmp(mode, "map"))
		fprintf(create(true), "%lx %zx %s\n", (unsigned long)code, sizeof(chase_code),
			JIT_NAME);
	else if (!strcmp(mode, "dump"))
		write_dump(create(false), code);
	fflush(NULL);
	while (thread_seconds() < 2 * SECONDS)
		link = ((void *(*)(void *, int))code)(link, 20000);
}

int main(int argc, char **argv)
{
	static void *block[BYTES / sizeof(void *)];

	if (argc != 2)
		errx(2, "usage: stacks MODE");
	link_block(block, BYTES);
	if (!strcmp(argv[1], "calls"))
		outer(block);
	else if (!strcmp(argv[1], "kernel"))
		read_zeros(block);
	else
		run_generated(block, argv[1]);
	return 0;
}
