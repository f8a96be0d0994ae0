/* Runs numatop's own commands on a file, inside the fuzzer's process. */
#ifndef NUMATOP_TEST_FUZZ_COMMANDS_H
#define NUMATOP_TEST_FUZZ_COMMANDS_H
#include "fuzzer.h"

/* How many different things a choice can stand for. */
int fuzz_command_count(void);
/* The file may be refused, but not for lack of memory, and no output may steer a terminal. */
void fuzz_command(int choice, struct fuzz_input file);
#endif
