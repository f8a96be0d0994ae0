/*
 * Changes one field of an encoded frame, and mends the lengths around it. Changing bytes blindly
 * could hardly ever make a number longer or a list shorter.
 */
#ifndef NUMATOP_TEST_WIRE_MUTATOR_H
#define NUMATOP_TEST_WIRE_MUTATOR_H
#include "base/bytes.h"
#include "fuzzer.h"

/* Appends the changed @value to @out. It may be a record, a list or neither. */
void wire_mutate(struct bytes *out, struct fuzz_input value, unsigned int *seed);

/* A part is a length, and that many bytes. Taking fails if there are fewer. */
bool wire_take_part(struct fuzz_input *input, struct fuzz_input *part);
void wire_put_part(struct bytes *out, struct fuzz_input part);
void bytes_add(struct bytes *out, const void *bytes, size_t size);
#endif
