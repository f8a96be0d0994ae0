/* What the fuzzers share. Each defines the two functions that come first. */
#ifndef NUMATOP_TEST_FUZZER_H
#define NUMATOP_TEST_FUZZER_H
#include "base/sysroot.h"
#include "base/util.h"
#include <string.h>

/* Bytes that are used up from the front. Past the end, numbers are zero. */
struct fuzz_input {
	const uint8_t *at;
	size_t size;
};

/* Runs one input, and aborts if something does not hold. */
void fuzz_one(struct fuzz_input input);
/* Calls fuzz_seed() for each first input. The top of the source tree is the working directory. */
void fuzz_make_seeds(void);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* A seed is a byte that chooses what the fuzzer does, and then the data. */
void fuzz_seed(uint8_t choice, const void *data, size_t size);
/* The caller frees the bytes. */
struct fuzz_input fuzz_read_file(const char *path);

uint64_t fuzz_number(struct fuzz_input *input, size_t size);
/* The next @size bytes, or as many as are left. */
struct fuzz_input fuzz_take(struct fuzz_input *input, size_t size);
/* In a block of exactly that size, so that a read past it is seen. The caller frees it. */
void *fuzz_copy(struct fuzz_input input);

struct fuzz_input fuzz_text(const char *text);
/* Makes standard input give these bytes, and then end. */
void fuzz_type(struct fuzz_input keys);

/* A directory that is removed at the end. */
const char *fuzz_directory(void);
const struct sysroot *fuzz_root(void);
/* Replaces a file in it, and makes the directories on the way. */
void fuzz_put(const char *path, struct fuzz_input content);
#endif
