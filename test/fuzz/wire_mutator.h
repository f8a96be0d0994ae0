/*
 * Changes one field of an encoded frame, and mends the lengths around it. Changing bytes blindly
 * could hardly ever make a number longer or a list shorter.
 */
#ifndef NUMATOP_TEST_WIRE_MUTATOR_H
#define NUMATOP_TEST_WIRE_MUTATOR_H
#include "fuzzer.h"
#include "wire_parts.h"

/* Appends the changed @value to @out. It may be a record, a list or neither. */
void wire_mutate(struct bytes *out, struct fuzz_input value, unsigned int *seed);

/* False if the input ends inside the part. */
bool wire_take_part(struct fuzz_input *input, struct fuzz_input *part);
#endif
