/* The tables that powerpc_arch is made of. */
#ifndef NUMATOP_POWERPC_TABLES_H
#define NUMATOP_POWERPC_TABLES_H
#include "platform/arch.h"

extern const struct platform power_platforms[];
#endif
