#include "base/memory.h"

#include <errno.h>
#include <stdatomic.h>

static atomic_bool has_run_out;

void *memory_noted(void *block)
{
	if (!block)
		has_run_out = true;
	return block;
}

int memory_noted_code(int code)
{
	if (code == -ENOMEM)
		has_run_out = true;
	return code;
}

bool memory_has_run_out(void)
{
	return has_run_out;
}
