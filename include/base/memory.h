/*
 * Whether an allocation has failed, in any thread. Much is read on a best effort, where a failure
 * looks like absence and so would make a wrong figure. Once one has failed, nothing more is written
 * and the run ends with an error. The containers and the sysroot note their own failures.
 */
#ifndef NUMATOP_BASE_MEMORY_H
#define NUMATOP_BASE_MEMORY_H
#include <stdbool.h>

/* For an allocation whose failure no caller hears of. Returns @block, and notes if it is NULL. */
void *memory_noted(void *block);
/* Returns @code, and notes if it is -ENOMEM. */
int memory_noted_code(int code);
bool memory_has_run_out(void);
#endif
